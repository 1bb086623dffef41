import type { Endpoint } from '../protocol/link.ts';
import { LOCAL_PEER } from '../server/connection.ts';
import { Server } from '../server/server.ts';
import type { Backend } from '../shell/backend.ts';
import { linkPair } from '../transport/in-process.ts';
import { DataTree } from '../tree/data-tree.ts';
import type { Tuning } from './backends.ts';

const inProcessEndpoint = (server: Server): Endpoint => ({
  name: 'the embedded tree',
  local: true,
  open() {
    const [near, far] = linkPair();
    server.accept(far, LOCAL_PEER);
    return near;
  },
});

/** A backend on a server in this process. */
export function memoryBackend(tuning: Tuning, server = new Server(DataTree.fresh())): Backend {
  return {
    description: 'an in-memory tree, gone at exit',
    address: 'memory',
    embedded: true,
    chroot: '/',
    session: { ...tuning, endpoints: [inProcessEndpoint(server)] },
    close: () => server.stop(),
  };
}
