import type { Failure } from '../base/failure.ts';
import { InterruptedError } from '../client/errors.ts';
import { walkAll } from '../client/walk.ts';
import { Code, ZkError } from '../protocol/errors.ts';
import { SYSTEM_ROOT } from '../protocol/paths.ts';
import type { Context } from '../shell/context.ts';
import type { Result } from '../shell/result.ts';
import { counted } from '../shell/result.ts';
import type { Applied } from './apply.ts';
import { enact } from './enact.ts';
import { Plan } from './plan.ts';

/** The subtree level by level, each in the server's order, as zkCli lists it. The root and /zookeeper are spared. */
async function listByLevel(context: Context, root: string, branches?: string[]): Promise<string[][]> {
  const levels: string[][] = [];
  const skip = root === '/' && !branches ? (path: string): boolean => path === SYSTEM_ROOT : undefined;
  let count = 0;
  for await (const batch of walkAll(context.client, root, { unsorted: true, skip, branches })) {
    for (const { path, depth } of batch) {
      levels[depth] ??= [];
      if (path !== '/') levels[depth].push(path);
    }
    count += batch.length;
    context.progress?.show('Listing', count);
  }
  return levels;
}

/** zkCli's line, which scripts look for, and then what it leaves unsaid. */
function halfDone(error: Failure, batchSize: number | undefined, deleted: number, total: number): Failure {
  const progress = `${deleted} of ${counted(total, 'node')} were deleted`;
  if (error instanceof InterruptedError) return error.reworded((message) => `${message}: ${progress}`);
  if (!(error instanceof ZkError) || (batchSize !== undefined && batchSize <= 0)) return error;
  return error.reworded((message) => `Failed to delete some node(s) in the subtree!\n${message}; ${progress}`);
}

/**
 * Deletes the nodes that it lists, whatever they hold by then, and none that come later.
 * With `matches`, `path` is a pattern, and their subtrees are one plan.
 */
export async function* deleteTree(
  context: Context,
  path: string,
  { batchSize, isDryRun, matches }: { batchSize?: number; isDryRun?: boolean; matches?: readonly string[] },
): AsyncGenerator<Result> {
  const branches = matches?.map((match) => match.slice(1));
  const levels = await listByLevel(context, branches ? '/' : path, branches);
  const plan = new Plan({ client: context.client, path }, [], undefined);
  for (const level of levels) for (const each of level) plan.delete({ path: each });
  const stopped = (error: Failure, deleted: number): Failure =>
    halfDone(error, batchSize, deleted, plan.deletions.length);
  function* report({ written: deleted, changed }: Applied): Generator<Result> {
    if (changed.length === 0) return yield { text: [], json: { path, deleted } };
    throw stopped(new ZkError(Code.NotEmpty, changed[0]).noting('it got a child meanwhile'), deleted);
  }
  yield* enact(context, [{ plan, batchSize, stopped, report }], { isDryRun });
}
