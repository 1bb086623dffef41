import type { SessionOptions } from '../client/session.ts';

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
  /** Releases what it holds, once its sessions are closed. */
  close?(): void;
}
