import { Failure } from '../../base/failure.ts';
import { inBatches } from '../../base/lists.ts';
import { identitiesOf } from '../../client/identities.ts';
import { hex } from '../../protocol/stat.ts';
import type { Context } from '../../shell/context.ts';
import { andOthers, aside, notice, type Result } from '../../shell/result.ts';
import type { Policy } from '../comparison.ts';
import { tally } from '../conflicts.ts';
import { refuseCostlyCounters } from '../copy-tree.ts';
import { enact, type Stage } from '../enact.ts';
import type { Plan } from '../plan.ts';
import type { TreeChanges } from './changes.ts';
import { Reckoning } from './reckoning.ts';
import { Stages } from './stages.ts';
import { survey } from './survey.ts';
import type { Tree } from './trees.ts';
import type { Verdict } from './verdict.ts';

export interface UndoOptions {
  onConflict: Policy['onConflict'];
  isDryRun: boolean;
  raisesCounters: boolean;
  counterLimit: number;
}

/** A line or a run, and how to reach its trees. */
export interface Undoable {
  label: string;
  /** In the order in which they were first written to. */
  parts: { changes: TreeChanges; tree: Tree }[];
  /** Those of what undos have written or taken back, which is nobody else's change. */
  undoZxids: Set<string>;
  /** The last chance to refuse. */
  beforeWriting?(): Promise<void>;
}

interface Part {
  tree: Tree;
  verdicts: Verdict[];
  deletesOthers: boolean;
  plans: Plan[];
}

const REMARKS_A_RESULT = 1000;

/** A line for each node whose verdict has a `key`. */
function* remarks(parts: readonly Part[], key: 'conflict' | 'loss', heading: string): Generator<Result> {
  for (const { tree, verdicts } of parts) {
    const where = parts.length > 1 ? tree.backend.address : undefined;
    const all = verdicts
      .filter((each) => each[key])
      .map((each) => ({ path: tree.client.fromServer(each.path), why: each[key] }));
    for (const some of inBatches(all, REMARKS_A_RESULT)) {
      yield {
        text: some.map(({ path, why }) => notice(`${heading} ${path}${where ? ` on ${where}` : ''}: ${why}`)),
        json: some.map(({ path, why }) => ({ path, tree: where, [key]: why })),
      };
    }
  }
}

function summary(label: string, parts: readonly Part[], skips: boolean): Result {
  const verdicts = parts.flatMap((part) => part.verdicts);
  const count = (test: (verdict: Verdict) => unknown): number => verdicts.filter(test).length;
  const counts = {
    recreated: count(({ action }) => action === 'create' || action === 'replace'),
    reverted: count(({ action, value, acl }) => action === 'revert' && (value || acl)),
    deleted: count(({ action }) => action === 'delete'),
    skipped: skips ? count(({ conflict }) => conflict) : 0,
  };
  const hidesTypes = parts.some(
    ({ tree, verdicts: own }) => !tree.backend.embedded && own.some(({ action }) => action === 'create'),
  );
  const caveat = `ZooKeeper cannot give back zxids, times and versions${hidesTypes ? ', nor tell which nodes were containers or had a TTL' : ''}.`;
  const isAllSkipped = counts.skipped > 0 && counts.recreated + counts.reverted + counts.deleted === 0;
  return {
    text: [
      notice(`Took back ${isAllSkipped ? 'nothing of ' : ''}${label}: ${tally(counts) || 'no node needed a change'}`),
      ...(counts.recreated + counts.reverted > 0 ? [aside(caveat)] : []),
    ],
    json: { undone: label, ...counts, lost: count(({ loss }) => loss) },
  };
}

async function workOut(
  context: Context,
  { changes, tree }: Undoable['parts'][number],
  undoZxids: ReadonlySet<string>,
  stranded: Set<string>,
  { onConflict, raisesCounters, isDryRun }: UndoOptions,
): Promise<Part> {
  // The journal has the server's own paths.
  const client = tree.client.outside;
  if (!isDryRun) client.assertWritable();
  const identities = await identitiesOf(client);
  const nodes = await survey(client, changes, (count) => context.progress?.show('Comparing', count));
  const isOwn = (zxid: string): boolean => changes.zxids.has(zxid) || undoZxids.has(zxid);
  const reckoning = new Reckoning(client, onConflict, stranded);
  const verdicts = await reckoning.workOut(changes, nodes, { sessionId: hex(client.session.id), identities, isOwn });
  const { plans } = new Stages(verdicts, {
    client: tree.client,
    identities,
    files: context.files,
    numbersGiven: changes.numbersGiven,
    raisesCounters,
    overwrites: onConflict === 'overwrite',
  });
  return { tree, verdicts, deletesOthers: reckoning.deletesOthers, plans };
}

/** Nothing is written until every tree has been compared with how it was left. */
export async function* takeBack(context: Context, undoable: Undoable, options: UndoOptions): AsyncGenerator<Result> {
  const { onConflict, isDryRun } = options;
  const parts: Part[] = [];
  const stranded = new Set<string>();
  try {
    // Backwards, so that the source of a move is whole again before its copy goes.
    for (const part of undoable.parts.toReversed())
      parts.push(await workOut(context, part, undoable.undoZxids, stranded, options));
    const heading = { refuse: 'Conflict at', skip: 'Skipping', overwrite: 'Overwriting' }[onConflict];
    yield* remarks(parts, 'conflict', heading);
    const conflicts = parts.flatMap(({ tree, verdicts }) =>
      verdicts.flatMap(({ path, conflict }) => (conflict ? tree.client.fromServer(path) : [])),
    );
    if (onConflict === 'refuse' && conflicts.length > 0) {
      const cause = `taking back ${undoable.label} may lose another change to ${andOthers(conflicts)}`;
      throw new Failure('Conflict', `Nothing was written: ${cause}. Add --overwrite or --skip-existing`);
    }
    const stages = parts.flatMap(({ plans, deletesOthers }) =>
      plans.map(
        (plan): Stage => ({
          plan,
          isAtomic: true,
          question: deletesOthers ? undefined : false,
          remedy: 'run undo again',
        }),
      ),
    );
    for (const { plan } of stages) refuseCostlyCounters(plan, options.counterLimit);
    yield* enact(context, stages, { isDryRun, beforeWriting: undoable.beforeWriting });
    // A write that changed nothing needed no undoing, and so still shows in its node's zxid.
    for (const { changes } of isDryRun ? [] : undoable.parts)
      for (const zxid of changes.zxids) undoable.undoZxids.add(zxid);
    yield* remarks(parts, 'loss', 'Cannot give back');
    if (!isDryRun) yield summary(undoable.label, parts, onConflict === 'skip');
  } finally {
    for (const { plans } of parts) for (const plan of plans) plan.close();
  }
}
