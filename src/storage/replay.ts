import type { DataTree } from '../tree/data-tree.ts';
import type { DataFile } from './data-files.ts';
import type { LogEnd } from './log-file.ts';
import { isGap, txnsAfter } from './log-history.ts';

/**
 * Applies the logs to a tree that was read from a snapshot, up to `limit`, and throws at a gap.
 * Returns how the last log ends, if it got there.
 */
export function replay(
  tree: DataTree,
  logs: readonly DataFile[],
  snapshots: readonly DataFile[] = [],
  limit?: bigint,
): LogEnd | undefined {
  const items = txnsAfter(logs, tree.lastZxid, snapshots);
  let end: LogEnd | undefined;
  try {
    while (tree.lastZxid !== limit) {
      const { done, value } = items.next();
      if (done) {
        end = value;
        break;
      }
      if (isGap(value)) throw value.error;
      if (limit !== undefined && value.zxid > limit) break;
      tree.apply(value);
    }
  } finally {
    items.return(undefined);
  }
  for (const owner of tree.ephemerals.owners()) if (!tree.sessions.has(owner)) tree.endSession(owner, tree.lastZxid);
  return end;
}
