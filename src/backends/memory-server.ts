import { Server } from '../server/server.ts';
import { HeapGauge } from '../storage/heap.ts';
import { DataTree } from '../tree/data-tree.ts';

/** The server behind `--memory`. Its journal stores nothing, and only refuses the writes that would fill the heap. */
export function memoryServer(secret?: Buffer): Server {
  const heap = new HeapGauge();
  return new Server(DataTree.fresh(), {
    secret,
    journal: { append: (txn) => heap.assertRoomToWrite(txn), sync: () => true },
  });
}
