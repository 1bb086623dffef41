import type { SessionOptions } from '../client/session-options.ts';
import type { Host } from '../protocol/address.ts';
import type { HistoryEntry } from '../protocol/history.ts';
import type { Endpoint } from '../protocol/link.ts';
import type { Tone } from './result.ts';

/** The session options that do not depend on where the tree is. */
export type Tuning = Omit<SessionOptions, 'endpoints'>;

export const DEFAULT_TIMEOUT = 30000;

/** Where the tree is. It is built above the shell, which need not know of servers or sockets. */
export interface Backend {
  /** How the greeting describes it. */
  description: string;
  /** What the long prompt calls it. */
  address: string;
  /** The connect string or `@profile` that leads to it. An embedded tree has none. */
  via?: string;
  embedded: boolean;
  /** It was read from files, so no session in it has a client. */
  isOffline?: boolean;
  chroot: string;
  /** Nobody chose this tree: it is the local one only because no option or variable named any. */
  isUnchosen?: boolean;
  session: SessionOptions;
  /** For a picture's session, where the server can keep that from changing what others see. */
  onlookerEndpoints?: readonly Endpoint[];
  /** Why it takes no writes, if it takes none. */
  readOnly?: string;
  /** The prompt asks before each line that writes to it. */
  confirmsWrites?: boolean;
  /** Where scripts and one-shots save what they replace on it. */
  undoFolder?: string;
  /** The colour of its prompt. */
  colour?: Tone;
  /** It is reached through TLS. */
  isSecure?: boolean;
  /** Another member of the same ensemble. */
  endpointAt?(host: Host, isSecure: boolean): Promise<Endpoint>;
  /** Something that the user is told at start-up, such as a gap in what it shows. */
  caveats?: readonly string[];
  /** The transactions that are still on disk, oldest first. */
  history?(): Promise<Iterable<HistoryEntry>>;
  /** The same tree, read from its files, for when a full disk keeps its host from starting. */
  offline?(reason: string): Promise<Backend>;
  /** Moves the tree's clock forward, and returns its new time once what fell due has happened. */
  advanceClock?(ms: number): Promise<number>;
  /** Releases what it holds, once its sessions are closed. */
  close?(): void;
}

/** The time by the tree's own clock, which `clock` may have moved. */
export const timeOn = async (backend: Backend): Promise<number> => (await backend.advanceClock?.(0)) ?? Date.now();

export const underChroot = (backend: Backend, chroot: string): Backend => ({
  ...backend,
  chroot,
  address: backend.address.replace(/\/.*|$/, chroot === '/' ? '' : chroot),
});
