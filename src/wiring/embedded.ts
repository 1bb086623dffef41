import type { Endpoint } from '../protocol/link.ts';
import { LOCAL_PEER } from '../server/connection.ts';
import { Server } from '../server/server.ts';
import type { Backend } from '../shell/backend.ts';
import { linkPair } from '../transport/in-process.ts';
import { DataTree } from '../tree/data-tree.ts';
import type { Tuning } from './backends.ts';

export const inProcessEndpoint = (server: Server): Endpoint => ({
  name: 'the embedded tree',
  local: true,
  open() {
    const [near, far] = linkPair();
    server.accept(far, LOCAL_PEER);
    return near;
  },
});

export function memoryBackend(tuning: Tuning): Backend {
  const server = new Server(DataTree.fresh());
  return {
    description: 'an in-memory tree, gone at exit',
    address: 'memory',
    embedded: true,
    chroot: '/',
    session: { ...tuning, maxRequest: undefined, endpoints: [inProcessEndpoint(server)] },
    close: () => server.stop(),
  };
}
