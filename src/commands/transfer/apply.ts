import { DEFAULT_BATCH, writeAll } from '../../client/batch-writer.ts';
import type { Client } from '../../client/client.ts';
import { readQuotas } from '../../client/quotas.ts';
import { OPEN_ACL } from '../../protocol/acl.ts';
import { ZkError } from '../../protocol/errors.ts';
import { type Call, CreateMode, call, ops } from '../../protocol/ops.ts';
import { childOf, isWithin } from '../../protocol/paths.ts';
import type { Place } from './places.ts';
import type { Plan, Write } from './plan.ts';

const ACLS_IN_FLIGHT = 256;
/** The most sequence numbers that one copy uses up. Each costs a create and a delete. */
const MOST_SKIPPED_NUMBERS = 200_000;

const callFor = ({ action, path, data, acl, version }: Write): Call =>
  action === 'create'
    ? call(ops.create, { path, data, acl, flags: CreateMode.persistent })
    : call(ops.setData, { path, data, version });

async function hasQuota({ client, path }: Place): Promise<boolean> {
  await readQuotas(client);
  const root = client.toServer(path);
  return [...(client.quotas ?? [])].some((subject) => isWithin(subject, root) || isWithin(root, subject));
}

/**
 * A parent's counter cannot be set, only raised by creating children. So a child is created and deleted, within one
 * transaction, until the next number sorts after the copied ones. Returns the parents where that was not possible.
 */
async function advanceSequences(client: Client, sequences: Plan['sequences']): Promise<string[]> {
  const behind: string[] = [];
  let allowance = MOST_SKIPPED_NUMBERS;
  const advance = async (parent: string, highest: number): Promise<boolean> => {
    const { stat } = await client.send(ops.exists, { path: parent, watch: false });
    const gap = highest + 1 - (stat.cversion + stat.numChildren) / 2;
    if (gap > allowance) return false;
    allowance -= Math.max(0, gap);
    const path = childOf(parent, 'zksh-sequence');
    const pair = [
      call(ops.create, { path, data: null, acl: OPEN_ACL, flags: CreateMode.persistent }),
      call(ops.delete, { path, version: 0 }),
    ];
    const pairsEach = Math.max(
      1,
      Math.min(DEFAULT_BATCH / 2, Math.floor(client.maxRequest / 4 / (path.length * 6 + 200))),
    );
    for (let left = gap; left > 0; left -= pairsEach) {
      const { outcomes } = await client.send(ops.multi, {
        calls: Array.from({ length: Math.min(left, pairsEach) }, () => pair).flat(),
      });
      if (outcomes.some(({ op }) => !op)) return false;
    }
    return true;
  };
  const parents = [...sequences];
  for (let start = 0; start < parents.length; start += ACLS_IN_FLIGHT) {
    const attempts = parents.slice(start, start + ACLS_IN_FLIGHT).map(async ([parent, highest]) => {
      const isDone = await advance(parent, highest).catch((error: unknown) =>
        error instanceof ZkError ? false : Promise.reject(error),
      );
      if (!isDone) behind.push(parent);
    });
    await Promise.all(attempts);
  }
  return behind.sort();
}

/** Children first, so that whatever an interruption leaves unfinished can still be reached. */
async function finishAcls(client: Client, plan: Plan, onWritten: (count: number) => void): Promise<void> {
  const open: Write[] = [];
  let sent: Promise<unknown>[] = [];
  // A server checks a setAcl against the node's own ACL alone, so those of different nodes may overlap.
  const send = async ({ path, acl, version }: Write): Promise<void> => {
    const request = client.send(ops.setAcl, { path, acl, version });
    request.then(
      () => onWritten(1),
      () => {},
    );
    if (sent.push(request) < ACLS_IN_FLIGHT) return;
    await Promise.all(sent);
    sent = [];
  };
  for (const step of plan.acls) {
    while (open.length > 0 && !isWithin(step.path, open[open.length - 1].path)) await send(open.pop() as Write);
    open.push(step);
  }
  for (const step of open.reverse()) await send(step);
  await Promise.all(sent);
}

/** Carries a plan out. Returns the parents whose next sequential child will not sort after the copied ones. */
export async function applyPlan(plan: Plan, target: Place, onWritten: (count: number) => void): Promise<string[]> {
  const { client } = target;
  function* writes(): Generator<Call> {
    for (const step of plan.writes) yield callFor(step);
  }
  // A server counts a quota late, even within one transaction.
  await writeAll(client, writes(), onWritten, plan.writes.length > 0 && (await hasQuota(target)) ? 0 : DEFAULT_BATCH);
  await writeAll(
    client,
    plan.deletions.map((node) => call(ops.delete, node)),
    onWritten,
  );
  const behind = await advanceSequences(client, plan.sequences);
  await finishAcls(client, plan, onWritten);
  return behind;
}
