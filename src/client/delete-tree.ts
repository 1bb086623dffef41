import { Code, ZkError } from '../protocol/errors.ts';
import { ANY_VERSION, type Call, call, MAX_REQUEST, ops, pathOf } from '../protocol/ops.ts';
import type { Client } from './client.ts';
import { type WalkOptions, walkAll } from './walk.ts';

/** The subtree level by level, each in the server's order, which is how zkCli lists what it deletes. */
export async function listByLevel(client: Client, root: string, skip?: WalkOptions['skip']): Promise<string[]> {
  const levels: string[][] = [];
  for await (const batch of walkAll(client, root, { unsorted: true, skip })) {
    for (const { path, depth } of batch) {
      levels[depth] ??= [];
      levels[depth].push(path);
    }
  }
  return ([] as string[]).concat(...levels);
}

const BATCHES_IN_FLIGHT = 4;

/** Cuts writes into multis of at most `size` steps that fit in a request. */
export function* inBatches(client: Client, steps: Iterable<Call>, size: number): Generator<Call[]> {
  const { maxRequest = MAX_REQUEST, rate } = client.session.options;
  const most = Math.min(size, rate?.batch ?? size);
  const overhead = Buffer.byteLength(client.options.chroot) + 32;
  let batch: Call[] = [];
  let bytes = 0;
  for (const step of steps) {
    const cost = overhead + (pathOf(step) as string).length * 3;
    if (batch.length === most || (batch.length > 0 && bytes + cost > maxRequest - 32)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(step);
    bytes += cost;
  }
  if (batch.length > 0) yield batch;
}

/** Runs one multi, and throws the error of the step that failed it. */
export async function runMulti(client: Client, calls: readonly Call[]): Promise<void> {
  const { outcomes } = await client.send(ops.multi, { calls });
  const culprit = outcomes.findIndex(({ code }) => code !== Code.Ok);
  if (culprit !== -1) throw new ZkError(outcomes[culprit].code, pathOf(calls[culprit]));
}

function* deletions(paths: readonly string[]): Generator<Call> {
  for (let i = paths.length - 1; i >= 0; i--) yield call(ops.delete, { path: paths[i], version: ANY_VERSION });
}

/**
 * Deletes `paths`, last first, in multis of `batchSize`, or singly if that is not positive. It stops at the first
 * failure, once what is in flight has finished. `onDeleted` hears each batch's size.
 */
export async function deleteAll(
  client: Client,
  paths: readonly string[],
  batchSize: number,
  onDeleted: (count: number) => void,
): Promise<void> {
  const inFlight: Promise<void>[] = [];
  const failures: unknown[] = [];
  for (const batch of inBatches(client, deletions(paths), Math.max(1, batchSize))) {
    if (inFlight.length === (batchSize > 0 ? BATCHES_IN_FLIGHT : 1)) await inFlight.shift();
    if (failures.length > 0) break;
    const request = batchSize > 0 ? runMulti(client, batch) : client.run(batch[0]);
    inFlight.push(
      request.then(
        () => onDeleted(batch.length),
        (error: unknown) => void failures.push(error),
      ),
    );
  }
  await Promise.all(inFlight);
  if (failures.length > 0) throw failures[0];
}
