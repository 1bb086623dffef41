import { deleteAll, listByLevel } from '../client/delete-tree.ts';
import { InterruptedError } from '../client/errors.ts';
import { Code, Failure, hasCode, Refusal, unless, ZkError } from '../protocol/errors.ts';
import { SYSTEM_ROOT } from '../protocol/paths.ts';
import { command, flag, required, valued } from '../shell/command.ts';
import * as kinds from '../shell/kinds.ts';
import { counted } from '../shell/result.ts';
import { confirmRemoval } from './confirm.ts';

const DEFAULT_BATCH = 1000;
/** A node that someone else deletes meanwhile fails its whole batch, so what is left is tried again. */
const ROUNDS = 5;

export const deleteall = command({
  name: 'deleteall',
  aliases: ['rmr'],
  summary: 'Delete a node and everything below it',
  details: "At the prompt it asks first if that is more than 100 nodes, or includes other sessions' ephemerals.",
  options: {
    b: valued(
      kinds.integer('size', ...kinds.INT_RANGE, '-b argument must be an int value'),
      'nodes in each transaction (1000)',
    ),
    force: flag('allow the root: delete everything but /zookeeper'),
  },
  args: { path: required(kinds.path) },
  examples: ['deleteall /app'],
  async *run({ path, b = DEFAULT_BATCH, force }, shell) {
    const { client } = shell;
    client.assertWritable();
    if (path === '/' && !force)
      throw new Refusal('Usage', 'deleteall / would delete every node; add --force if you mean it');
    const list = async (): Promise<string[]> =>
      path === '/'
        ? (await listByLevel(client, path, (each) => each === SYSTEM_ROOT)).slice(1)
        : listByLevel(client, path);
    let paths = await list();
    await confirmRemoval(shell, 'Delete', path, paths);
    const total = paths.length;
    let deleted = 0;
    for (let round = 1; ; round++) {
      try {
        await deleteAll(client, paths, b, (count) => {
          deleted += count;
        });
        break;
      } catch (error) {
        if (!hasCode(error, Code.NoNode) || round === ROUNDS) throw halfDone(error, b, deleted, total);
        const listed = new Set(paths);
        paths = ((await unless(Code.NoNode, list())) ?? []).filter((each) => listed.has(each));
      }
    }
    yield { text: [], json: { path, deleted } };
  },
});

function halfDone(error: unknown, batchSize: number, deleted: number, total: number): unknown {
  const progress = `${deleted} of ${counted(total, 'node')} were deleted`;
  if (error instanceof InterruptedError) error.message += `: ${progress}`;
  if (!(error instanceof ZkError) || batchSize <= 0) return error;
  return new Failure(error.kind, 'Failed to delete some node(s) in the subtree!', `${error.message}; ${progress}.`);
}
