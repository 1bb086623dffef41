import type { Failure } from '../../base/failure.ts';
import type { Client } from '../../client/client.ts';
import type { Say } from '../../language/language.ts';
import { type Call, isCreate, isSequential, ops, pathOf } from '../../protocol/ops.ts';
import { childOf, isNumberedFrom, isWithin, parentOf } from '../../protocol/paths.ts';
import { hex } from '../../protocol/stat.ts';
import type { Command } from '../../shell/command.ts';
import type { Transaction } from '../../shell/transaction.ts';
import type { Sight } from './look.ts';
import { describeRefusal } from './refusals.ts';

type Steps = Transaction['steps'];

const pathIn = ({ exchange }: Steps[number]): string => pathOf(exchange.call) ?? '/';
const takesNumber = (call: Call): boolean => isCreate(call) && isSequential(call.request.flags);

async function childrenOf(client: Client, parent: string): Promise<string[]> {
  const listing = await client.send(ops.getChildren, { path: parent, watch: false }).catch(() => undefined);
  return (listing?.children ?? []).map((name) => childOf(parent, name));
}

/** The nodes that the steps made, each with its call. Sequential ones are the newest children with their prefix. */
export async function createdBy(client: Client, steps: Steps): Promise<Map<string, Call>> {
  const created = new Map<string, Call>();
  const listings = new Map<string, readonly string[]>();
  for (const step of [...steps].reverse()) {
    const { call } = step.exchange;
    const path = pathIn(step);
    if (takesNumber(call)) {
      const parent = parentOf(path);
      const children = listings.get(parent) ?? (await childrenOf(client, parent));
      listings.set(parent, children);
      const newest = children
        .filter((child) => isNumberedFrom(child, path) && !created.has(child))
        .sort()
        .at(-1);
      if (newest) created.set(newest, call);
    } else if (isCreate(call)) created.set(path, call);
  }
  return new Map([...created].reverse());
}

/** Names the transaction's zxid, if this session can see a node that bears it. */
export function describeCommit(say: Say, steps: Steps, before: Sight, after: Sight): string {
  if (steps.every(({ exchange }) => exchange.call.op === ops.check))
    return say('No step wrote, so no Stat field changed.');
  const [zxid] = [...after.values()].flatMap(({ path, stat }) => {
    const was = before.get(path)?.stat;
    return (['mzxid', 'pzxid'] as const).flatMap((key) => (stat && stat[key] !== was?.[key] ? [stat[key]] : []));
  });
  return zxid
    ? say('The steps were applied as one transaction, so their changes share one zxid, {zxid}.', { zxid: hex(zxid) })
    : say('The steps were applied as one transaction, so their changes share one zxid.');
}

/** The rule that the step at fault broke. */
export async function describeFailedCommit(
  say: Say,
  client: Client,
  commit: Command,
  { steps, culprit: index }: Transaction,
  error: Failure,
): Promise<string[]> {
  if (index === undefined) return describeRefusal(say, client, commit, error);
  const culprit = steps[index];
  const path = pathIn(culprit);
  const followsOthers = steps
    .slice(0, index)
    .some((step) => step.exchange.call.op.writes && (isWithin(path, pathIn(step)) || parentOf(pathIn(step)) === path));
  return [
    ...(await describeRefusal(say, client, culprit.command, error)),
    ...(followsOthers
      ? [
          say(
            'That is the tree without the transaction. Step {number} saw it as the steps before it would have left it.',
            { number: index + 1 },
          ),
        ]
      : []),
  ];
}
