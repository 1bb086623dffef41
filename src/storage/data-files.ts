import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hex } from '../protocol/stat.ts';
import type { DataTree } from '../tree/data-tree.ts';
import type { Txn } from '../tree/txn.ts';
import { damaged, StorageError } from './errors.ts';
import { type LogEnd, readLog } from './log-file.ts';

/** ZooKeeper keeps its files in a subfolder of this name. */
export const VERSION_FOLDER = 'version-2';

export interface DataFile {
  path: string;
  /** A log's first zxid, or the last that a snapshot is sure to hold. */
  zxid: bigint;
}

export const fileName = (kind: 'log' | 'snapshot', zxid: bigint): string => `${kind}.${zxid.toString(16)}`;

export function zxidInName(kind: 'log' | 'snapshot', name: string): bigint | undefined {
  const digits = new RegExp(`^${kind}\\.([0-9a-f]{1,16})${kind === 'log' ? '' : '(?:\\.gz|\\.snappy)?'}$`).exec(
    name,
  )?.[1];
  return digits === undefined ? undefined : BigInt(`0x${digits}`);
}

/** Oldest first. */
export function listFiles(folder: string, kind: 'log' | 'snapshot'): DataFile[] {
  return readdirSync(folder)
    .flatMap((name) => {
      const zxid = zxidInName(kind, name);
      return zxid === undefined ? [] : { path: join(folder, name), zxid };
    })
    .sort((a, b) => Number(a.zxid - b.zxid));
}

/** The logs that may hold anything after `zxid`. */
export const logsAfter = (logs: readonly DataFile[], zxid: bigint): DataFile[] =>
  logs.slice(
    Math.max(
      0,
      logs.findLastIndex((log) => log.zxid <= zxid + 1n),
    ),
  );

/** A new leader starts a new epoch in the high half of the zxid. No transaction has zero in the low half. */
export const isEpochStart = (zxid: bigint): boolean => BigInt.asUintN(32, zxid) === 0n;

/**
 * The last of the transactions that are missing between two that were read, or after the final one. Zxids are
 * consecutive within an epoch, but only a snapshot's name can tell that an epoch went on for longer than its logs.
 */
export function lastMissing(
  last: bigint,
  next: bigint | undefined,
  snapshots: readonly DataFile[],
): bigint | undefined {
  if (next === last + 1n) return undefined;
  if (next !== undefined && (next >> 32n === last >> 32n || BigInt.asUintN(32, next) > 1n)) return next - 1n;
  return snapshots.findLast(({ zxid }) => zxid > last && (next === undefined || zxid < next) && !isEpochStart(zxid))
    ?.zxid;
}

export const describeGap = (first: bigint, last: bigint): string => `transactions ${hex(first)} to ${hex(last)}`;

/** Yields every transaction after `zxid`, in order, and returns how the last log ends. Throws if any is missing. */
export function* txnsAfter(
  logs: readonly DataFile[],
  zxid: bigint,
  snapshots: readonly DataFile[] = [],
): Generator<Txn, LogEnd | undefined> {
  let last = zxid;
  let previous: (LogEnd & DataFile) | undefined;
  for (const log of logsAfter(logs, zxid)) {
    const records = readLog(log.path);
    try {
      let next = records.next();
      for (; !next.done; next = records.next()) {
        const txn = next.value;
        if (txn.zxid <= last) continue;
        const missing = lastMissing(last, txn.zxid, snapshots);
        if (missing !== undefined) {
          const gap = `${describeGap(last + 1n, missing)} are missing`;
          throw previous?.torn
            ? damaged(previous.path, previous.offset, gap)
            : new StorageError(`${log.path} cannot be used: ${gap}`);
        }
        last = txn.zxid;
        yield txn;
      }
      previous = { ...log, ...next.value };
    } finally {
      records.return(undefined as never);
    }
  }
  return previous;
}

/** Applies the logs to a tree that was read from a snapshot, up to `limit`. Returns how the last log ends, if it got there. */
export function replay(
  tree: DataTree,
  logs: readonly DataFile[],
  snapshots: readonly DataFile[] = [],
  limit?: bigint,
): LogEnd | undefined {
  const txns = txnsAfter(logs, tree.lastZxid, snapshots);
  let next = limit === tree.lastZxid ? txns.return(undefined) : txns.next();
  while (!next.done) {
    if (limit === undefined || next.value.zxid <= limit) tree.apply(next.value);
    next = limit !== undefined && next.value.zxid >= limit ? txns.return(undefined) : txns.next();
  }
  for (const owner of tree.ephemerals.owners()) if (!tree.sessions.has(owner)) tree.endSession(owner, tree.lastZxid);
  return next.value;
}
