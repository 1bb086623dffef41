import { Failure } from '../base/failure.ts';
import { InterruptedError, UnansweredError } from '../client/errors.ts';
import { phrase } from '../language/language.ts';
import type { Context } from '../shell/context.ts';
import { andOthers, counted, notice, type Result } from '../shell/result.ts';
import { type Applied, type ApplyOptions, applyPlan, countWrites } from './apply.ts';
import { type PlannedStep, plannedSteps } from './dry-run.ts';
import { confirm, confirmRemoval } from './guard-rails.ts';
import type { Plan } from './plan.ts';

/** A plan, and the words in which its command speaks of it. */
export interface Stage extends ApplyOptions {
  plan: Plan;
  /** In the question before many nodes, or other sessions' ephemerals, are removed: `Delete` by default. */
  verb?: string;
  /** Asked at the prompt in place of that one, whatever the plan holds. False asks nothing. */
  question?: string | false;
  /** What the user is told once the plan has been carried out, even if not all of it could be. Whatever it leaves in `changed` and `refusals` fails the command. */
  report?(applied: Applied): AsyncIterable<Result> | Iterable<Result>;
  /** Words a failure that stopped it part of the way. */
  stopped?(error: Failure, written: number, total: number): Failure;
  /** What finishes the job after nodes have changed: `run it again` by default. */
  remedy?: string;
}

interface EnactOptions {
  isDryRun?: boolean;
  /** The last chance to refuse, after the questions. */
  beforeWriting?(): Promise<void>;
}

export function unfinished(error: Failure, progress: string): Failure {
  const isPassing = error instanceof InterruptedError || error instanceof UnansweredError;
  const sequel = `${progress}; run it again ${isPassing ? '' : 'once that is mended, '}to finish`;
  return error.reworded((message) => `${message}. ${sequel}`);
}

function* stepsOf(stages: readonly Stage[]): Generator<PlannedStep> {
  for (const { plan } of stages) yield* plan.steps();
}

function ask(context: Context, { plan, verb = phrase('Delete'), question }: Stage): Promise<void> | undefined {
  if (!context.terminal || question === false) return undefined;
  if (question) return confirm(context, question, plan.client);
  const paths = plan.deletions.map(({ path }) => path);
  return confirmRemoval(context, plan.client, verb, plan.root, paths);
}

async function* carryOutStage(context: Context, stage: Stage): AsyncGenerator<Result> {
  const { plan, remedy = 'run it again to finish' } = stage;
  const total = countWrites(plan);
  const isAll = (count: number): boolean => count >= total - plan.quotas.size;
  const label = isAll(plan.deletions.length) ? 'Deleting' : isAll(plan.acls.length) ? 'Setting ACLs' : 'Writing';
  let done = 0;
  const stopped = (error: Failure): Failure =>
    stage.stopped?.(error, done, total) ?? unfinished(error, `${done} of ${counted(total, 'write')} are done`);
  const applied = await applyPlan(plan, stage, (written) => {
    done = written;
    context.progress?.show(label, done, total);
  }).catch((error: unknown) => Promise.reject(error instanceof Failure ? stopped(error) : error));

  const { changed, refusals, wasAtomic } = applied;
  if (stage.report) yield* stage.report(applied);
  changed.sort();
  if (changed.length > 1) {
    yield {
      text: changed.map((path) => notice(`Changed meanwhile: ${path}`)),
      json: changed.map((path) => ({ path, changed: true })),
    };
  }
  if (refusals.length > 0) throw stopped(refusals[0]);
  if (changed.length === 0) return;
  const what = andOthers(changed);
  const fact = wasAtomic && done === 0 ? `Nothing was written: ${what}` : `Kept ${what}, which`;
  throw new Failure('Changed', `${fact} changed meanwhile; ${remedy}`);
}

/**
 * The one way in which a command writes many nodes. A dry run prints the plans; at the prompt the user is asked about
 * them; then each is carried out, and the next only if all of it could be. It fails unless the whole job is done.
 */
export async function* enact(
  context: Context,
  stages: readonly Stage[],
  { isDryRun, beforeWriting }: EnactOptions = {},
): AsyncGenerator<Result> {
  for (const { plan } of stages) plan.seal();
  if (isDryRun) return yield* plannedSteps(stepsOf(stages));
  for (const { plan } of stages) plan.client.assertWritable();
  for (const stage of stages) await ask(context, stage);
  await beforeWriting?.();
  for (const stage of stages) yield* carryOutStage(context, stage);
}
