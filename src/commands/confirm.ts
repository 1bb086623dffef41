import type { Client } from '../client/client.ts';
import { Code, Failure, unless } from '../protocol/errors.ts';
import { ops } from '../protocol/ops.ts';
import { counted } from '../shell/result.ts';
import type { Shell } from '../shell/shell.ts';

const UNASKED_NODES = 100;
/** Beyond this the question is asked anyway, and finding the ephemerals would only delay it. */
const INSPECTED_NODES = 5000;

async function countForeignEphemerals(client: Client, paths: readonly string[]): Promise<number> {
  const replies = await Promise.all(
    paths.map((path) => unless(Code.NoNode, client.send(ops.exists, { path, watch: false }))),
  );
  const owners = replies.map((reply) => reply?.stat.ephemeralOwner ?? 0n);
  return owners.filter((owner) => owner !== 0n && owner !== client.session.id).length;
}

/** At the prompt, goes on only after a yes. */
export async function confirm(shell: Shell, question: string): Promise<void> {
  if (shell.confirm && !(await shell.confirm(question))) throw new Failure('Declined', 'Nothing was changed');
}

/** At the prompt, asks before many nodes, or other sessions' ephemerals, are removed. */
export async function confirmRemoval(
  shell: Shell,
  verb: string,
  root: string,
  paths: readonly string[],
): Promise<void> {
  if (!shell.confirm) return;
  const foreign = paths.length <= INSPECTED_NODES ? await countForeignEphemerals(shell.client, paths) : 0;
  if (paths.length <= UNASKED_NODES && foreign === 0) return;
  const among = foreign > 0 ? `, including ${counted(foreign, 'ephemeral node')} of other sessions` : '';
  await confirm(shell, `${verb} ${counted(paths.length, 'node')} at ${root}${among}?`);
}
