import type { SessionOptions } from '../client/session.ts';
import type { HistoryEntry } from '../protocol/history.ts';

/** Where the tree is. The wiring builds it, so that the shell need not know of servers or sockets. */
export interface Backend {
  /** How the greeting describes it. */
  description: string;
  /** What the long prompt calls it. */
  address: string;
  embedded: boolean;
  chroot: string;
  session: SessionOptions;
  /** Why it takes no writes, if it takes none. */
  readOnly?: string;
  /** The backend at another connect string. */
  dial?(address: string): Promise<Backend>;
  /** Something that the user must know before trusting what it shows. */
  caveats?: readonly string[];
  /** The transactions that are still on disk, oldest first. */
  history?(): Promise<Iterable<HistoryEntry>>;
  /** The same tree, read from its files, for when a full disk keeps its host from starting. */
  offline?(reason: string): Promise<Backend>;
  /** Releases what it holds, once its sessions are closed. */
  close?(): void;
}
