import type { Txn } from '../tree/txn.ts';
import { type DataFile, lastMissing } from './data-files.ts';
import { StorageError } from './errors.ts';
import { readLog } from './log-file.ts';

/** Transactions that happened, but that the logs do not give. */
export type Gap = { from: bigint; to: bigint } | { damage: StorageError };

export const isGap = (item: Txn | Gap): item is Gap => !('zxid' in item);

/** Every transaction that can still be read, oldest first, with the gaps between and after them. */
export function* readHistory(logs: readonly DataFile[], snapshots: readonly DataFile[]): Generator<Txn | Gap> {
  if (logs.length === 0) return;
  let last = logs[0].zxid - 1n;
  for (const log of logs) {
    try {
      for (const txn of readLog(log.path)) {
        if (txn.zxid <= last) continue;
        const to = lastMissing(last, txn.zxid, snapshots);
        if (to !== undefined) yield { from: last + 1n, to };
        last = txn.zxid;
        yield txn;
      }
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      yield { damage: error };
    }
  }
  const to = lastMissing(last, undefined, snapshots);
  if (to !== undefined) yield { from: last + 1n, to };
}
