import { formatAcl } from '../protocol/acl.ts';
import { codeName } from '../protocol/errors.ts';
import type { HistoryEntry } from '../protocol/history.ts';
import { maskDigests } from '../protocol/permits.ts';
import { type Change, isFailed, stepsIn, type Txn } from '../tree/txn.ts';
import { type Gap, isGap } from './log-history.ts';

type Step = Pick<HistoryEntry, 'operation' | 'path' | 'detail'>;

const size = (data: Buffer | null): string => (data ? `${data.length} bytes` : 'null');

function describe(change: Change): Step {
  switch (change.type) {
    case 'create':
      return { operation: 'create', path: change.path, detail: `${change.lifetime}, ${size(change.data)}` };
    case 'setData':
      return { operation: 'set', path: change.path, detail: `version ${change.version}, ${size(change.data)}` };
    case 'setAcl':
      return { operation: 'setAcl', path: change.path, detail: formatAcl(maskDigests(change.acl)) };
    case 'reap':
      return { operation: 'delete', path: change.path, detail: 'an empty container or lapsed TTL node' };
    case 'createSession':
      return { operation: change.type, detail: `timeout ${change.timeout}` };
    case 'error':
      return { operation: 'refused', detail: codeName(change.code) };
    default:
      return { operation: change.type, path: 'path' in change ? change.path : undefined };
  }
}

/** A line for each gap and each step of a transaction up to `limit`, with the deletions that the end of a session implies. */
export function* describeTxns(history: Iterable<Txn | Gap>, limit?: bigint): Generator<HistoryEntry> {
  // Logs before 3.6 do not list a closing session's ephemerals.
  const owned = new Map<bigint, Set<string>>();
  const owners = new Map<string, bigint>();
  let before: bigint | undefined;
  let lastTime = 0;
  for (const item of history) {
    if (isGap(item)) {
      if (limit !== undefined && item.from > limit) return;
      yield { zxid: item.from, time: lastTime, session: 0n, operation: 'missing', detail: item.summary };
      before = item.to;
      continue;
    }
    const { zxid, time, session, change } = item;
    lastTime = time;
    if (limit !== undefined && zxid > limit) return;
    let changes = stepsIn(change);
    if (isFailed(change)) changes = changes.filter(isFailed).slice(0, 1);
    const steps = changes.map(describe);
    if (change.type === 'closeSession') {
      const paths = new Set([...change.paths, ...(owned.get(session) ?? [])]);
      for (const path of paths) steps.push({ operation: 'delete', path, detail: 'its session ended' });
    }
    for (const step of changes) {
      if (step.type !== 'create' || step.lifetime !== 'ephemeral') continue;
      owners.set(step.path, session);
      owned.set(session, (owned.get(session) ?? new Set<string>()).add(step.path));
    }
    const created = new Set<string | undefined>();
    for (const step of steps) {
      if (step.operation === 'create') created.add(step.path);
      const deleted = step.operation === 'delete' ? step.path : undefined;
      if (deleted !== undefined) {
        owned.get(owners.get(deleted) ?? 0n)?.delete(deleted);
        owners.delete(deleted);
      }
      // No zxid shows a node that came and went in one transaction.
      const wasThere = deleted !== undefined && !created.has(deleted);
      yield { zxid, time, session, ...step, before: wasThere ? (before ?? zxid - 1n) : undefined };
    }
    if (change.type === 'closeSession') owned.delete(session);
    before = zxid;
  }
}
