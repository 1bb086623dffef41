import { cannotRead, Failure } from '../base/failure.ts';
import { SUPER_CREDENTIAL } from '../client/login.ts';
import { Code } from '../protocol/errors.ts';
import type { HistoryEntry } from '../protocol/history.ts';
import { hex } from '../protocol/stat.ts';
import { Server } from '../server/server.ts';
import type { Backend, Tuning } from '../shell/backend.ts';
import { parseMoment } from '../shell/syntax/moment.ts';
import { Archive } from '../storage/archive.ts';
import { type Journal, JournalFullError } from '../tree/journal.ts';
import { memoryBackend } from './memory.ts';

interface OfflineSource {
  open: string;
  logDir?: string;
  at?: string;
}

const NEVER_WRITTEN = 'this tree is read offline, and never written';

/** With nothing recorded, nothing is applied: no session expires and no node is reaped. */
const FROZEN: Journal = {
  append() {
    throw new JournalFullError(NEVER_WRITTEN, Code.NotReadOnly);
  },
  sync: () => true,
};

async function readingFiles<T>(path: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof Failure ? error : cannotRead((error as NodeJS.ErrnoException).path ?? path, error);
  }
}

export const historyOf = (folder: string): Promise<Iterable<HistoryEntry>> =>
  readingFiles(folder, async () => new Archive(folder).history());

/** `secret` is for a server that other programs can reach. */
export async function offlineBackend(
  source: OfflineSource,
  tuning: Tuning,
  reason = NEVER_WRITTEN,
  secret?: Buffer,
): Promise<Backend & { server: Server }> {
  const moment = source.at === undefined ? undefined : parseMoment(source.at, 'zksh: --at');
  const archive = await readingFiles(source.open, async () => new Archive(source.open, source.logDir));
  const server = new Server(await (moment === undefined ? archive.latest() : archive.at(moment)), {
    journal: FROZEN,
    secret,
  });
  const { lastZxid } = server.tree;
  return {
    ...memoryBackend({ ...tuning, credentials: [SUPER_CREDENTIAL] }, server),
    description: `${source.open}, offline${lastZxid > 0n || source.at ? `, as of zxid ${hex(lastZxid)}` : ''}`,
    server,
    address: 'offline',
    isOffline: true,
    readOnly: reason,
    advanceClock: undefined,
    caveats: archive.caveats,
    history: async () => archive.history(lastZxid),
  };
}
