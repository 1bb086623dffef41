import { connect } from 'node:net';
import type { Endpoint } from '../protocol/link.ts';
import { type Host, hostName } from './address.ts';
import { socketLink } from './socket.ts';

export const tcpEndpoint = (host: Host): Endpoint => ({
  name: hostName(host),
  open: () => socketLink(connect(host)),
});
