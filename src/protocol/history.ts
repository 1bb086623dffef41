/** A point in a tree's history: just after a zxid, or at a time in milliseconds. */
export type Moment = bigint | number;

/** What a step can be. `refused` is a write that failed, which takes a zxid too. */
export const OPERATIONS = [
  'create',
  'set',
  'setAcl',
  'delete',
  'check',
  'refused',
  'createSession',
  'closeSession',
] as const;

/** One step of a past transaction. */
export interface HistoryEntry {
  zxid: bigint;
  time: number;
  session: bigint;
  /** Transactions that the logs lack are `missing`, and a log from elsewhere is `ignored`. */
  operation: (typeof OPERATIONS)[number] | 'missing' | 'ignored';
  path?: string;
  detail?: string;
  /** For a deletion, the last zxid at which the node was there with all that was below it. */
  before?: bigint;
  /** Those of its nodes that went before its last session set to work. They may have been meant to go. */
  earlier?: { nodes: number; goneAt: bigint };
}
