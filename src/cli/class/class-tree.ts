import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { askHolder, sendMessage } from '../../backends/control.ts';
import { TreeHost } from '../../backends/host.ts';
import { memoryBackend } from '../../backends/memory.ts';
import { Failure } from '../../base/failure.ts';
import { SUPER_CREDENTIAL } from '../../client/login.ts';
import { Server } from '../../server/server.ts';
import { DEFAULT_TIMEOUT } from '../../shell/backend.ts';
import { connectToHolder } from '../../transport/local-socket.ts';
import { DataTree } from '../../tree/data-tree.ts';
import { CLASS } from '../../workshop/class/messages.ts';
import { SharedTree } from '../../workshop/class/shared-tree.ts';

const TAKE_OVER_ATTEMPTS = 20;

export interface ClassTree {
  tree: SharedTree;
  /** Only for a tree in a folder. */
  host?: TreeHost;
}

/** A class has to be its folder's host, to know who is behind each session. `serve` and shells then go through it. */
async function takeOver(folder: string): Promise<TreeHost> {
  for (let attempt = 0; attempt < TAKE_OVER_ATTEMPTS; attempt++) {
    const host = await TreeHost.start(folder, { stopsWhenIdle: false });
    if (host) return Object.assign(host, { staysHost: true });
    const socket = await connectToHolder(folder);
    if (!socket) continue;
    const closed = once(socket, 'close').catch(() => {});
    const answer = await askHolder<{ refuses: boolean }>(socket, { handOver: true }, folder);
    if (answer?.refuses) throw new Failure('Storage', `Another class is using the tree in ${folder}`);
    sendMessage(socket, {});
    await closed;
  }
  throw new Failure('Storage', `Another process keeps the tree in ${folder}. Stop it, and start the class first`);
}

/** In memory, unless there is a folder. */
export async function openClassTree(folder: string | undefined): Promise<ClassTree> {
  const host = folder === undefined ? undefined : await takeOver(folder);
  const server = host?.server ?? new Server(DataTree.fresh(), { secret: randomBytes(32) });
  const backend = memoryBackend({ timeout: DEFAULT_TIMEOUT, credentials: [SUPER_CREDENTIAL] }, server);
  return { tree: new SharedTree(server, { ...backend, address: CLASS }), host };
}
