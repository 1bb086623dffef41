import { formatAcl } from '../protocol/acl.ts';
import { codeName } from '../protocol/errors.ts';
import type { HistoryEntry } from '../protocol/history.ts';
import { maskDigests } from '../protocol/permits.ts';
import { counted } from '../shell/result.ts';
import { type Change, isFailed, stepsIn, type Txn } from '../tree/txn.ts';
import { type Gap, isGap } from './log-history.ts';
import { Teardowns, type Whole } from './teardowns.ts';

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
    case 'delete':
    case 'check':
      return { operation: change.type, path: change.path };
    default:
      return { operation: 'closeSession' };
  }
}

function describeWhole({ nodesBelow, laterWrites, isUnsure }: Whole): string {
  const writes = laterWrites > 0 ? `, but without ${counted(laterWrites, 'later write')}` : '';
  const doubt = isUnsure ? ', unless more went before these logs begin' : '';
  return `with ${counted(nodesBelow, 'node')} below it${writes}${doubt}`;
}

/** Turns transactions into steps, with the deletions that the end of a session implies. */
class Steps {
  // Logs before 3.6 do not list a closing session's ephemerals.
  private readonly owned = new Map<bigint, Set<string>>();
  private readonly owners = new Map<string, bigint>();

  of({ session, change }: Txn): Step[] {
    if (isFailed(change)) return stepsIn(change).filter(isFailed).slice(0, 1).map(describe);
    const changes = stepsIn(change);
    const steps = changes.map(describe);
    if (change.type === 'closeSession') {
      for (const path of new Set([...change.paths, ...(this.owned.get(session) ?? [])])) {
        steps.push({ operation: 'delete', path, detail: 'its session ended' });
        this.owners.delete(path);
      }
      this.owned.delete(session);
    }
    for (const step of changes) {
      if (step.type === 'create' && step.lifetime === 'ephemeral') {
        this.owners.set(step.path, session);
        this.owned.set(session, (this.owned.get(session) ?? new Set<string>()).add(step.path));
      } else if (step.type === 'delete') {
        this.owned.get(this.owners.get(step.path) ?? 0n)?.delete(step.path);
        this.owners.delete(step.path);
      }
    }
    return steps;
  }
}

/** A line for each gap and each step of a transaction, up to `limit`. */
export function* describeTxns(history: Iterable<Txn | Gap>, limit?: bigint): Generator<HistoryEntry> {
  const [steps, teardowns] = [new Steps(), new Teardowns()];
  let before: bigint | undefined;
  let lastTime = 0;
  for (const item of history) {
    if (isGap(item)) {
      if (limit !== undefined && item.from > limit) return;
      yield { zxid: item.from, time: lastTime, session: 0n, operation: 'missing', detail: item.summary };
      before = undefined;
      continue;
    }
    const { zxid, time, session } = item;
    lastTime = time;
    if (limit !== undefined && zxid > limit) return;
    // A history starts at the first transaction of the first epoch: 0 for a standalone server, 1 for an ensemble.
    if (before === undefined && zxid !== 1n && zxid !== 0x100000001n) teardowns.resumeAt(time);
    const occasion = { session, time, before: before ?? zxid - 1n };
    teardowns.sawSession(occasion);
    const created = new Set<string>();
    for (const step of steps.of(item)) {
      const { operation, path } = step;
      const entry: HistoryEntry = { zxid, time, session, ...step, before: undefined };
      // No zxid shows a node that came and went in one transaction.
      if (path !== undefined && operation === 'delete' && !created.has(path)) {
        const whole = teardowns.delete(path, occasion);
        entry.before = (whole ?? occasion).before;
        if (whole) {
          entry.detail = [step.detail, describeWhole(whole)].filter(Boolean).join('; ');
          entry.earlier = whole.earlier;
        }
      } else if (path !== undefined && operation !== 'check') {
        if (operation === 'create') created.add(path);
        teardowns.write(path, operation, occasion);
      }
      yield entry;
    }
    if (item.change.type === 'closeSession') teardowns.closeSession(session);
    before = zxid;
  }
}
