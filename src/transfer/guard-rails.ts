// What is refused, or asked about at the prompt, before nodes are changed.

import { Failure, usageError } from '../base/failure.ts';
import type { Client } from '../client/client.ts';
import type { Say } from '../language/language.ts';
import type { Identity } from '../protocol/acl.ts';
import { type Acl, OPEN_ACL, Perm } from '../protocol/acl.ts';
import { Code, unless } from '../protocol/errors.ts';
import { isWithin, SYSTEM_ROOT } from '../protocol/paths.ts';
import { permits } from '../protocol/permits.ts';
import type { Context } from '../shell/context.ts';

export const UNASKED_NODES = 100;
/** Beyond this the question is asked anyway, and finding the ephemerals would only delay it. */
const INSPECTED_NODES = 5000;

async function countForeignEphemerals(client: Client, paths: readonly string[]): Promise<number> {
  const stats = await Promise.all(paths.map((path) => unless(Code.NoAuth, client.statOf(path))));
  const owners = stats.map((stat) => stat?.ephemeralOwner ?? 0n);
  return owners.filter((owner) => owner !== 0n && owner !== client.session.id).length;
}

export function refuseSystemNode(client: Client, path: string): void {
  if (isWithin(client.toServer(path), SYSTEM_ROOT))
    throw usageError(`${SYSTEM_ROOT} is the server's own, and is left alone`);
}

export const sayNodes = (count: number, say: Say): string =>
  count === 1 ? say('1 node') : say('{count} nodes', { count });

/** At the prompt, goes on only after a yes. */
export async function confirm(context: Context, question: string, client = context.client): Promise<void> {
  if (!context.terminal) return;
  if (!(await context.terminal.confirm(question))) throw new Failure('Declined', 'Nothing was changed');
  context.shell.sessions.recording?.noteConsent(client);
}

/** At the prompt, asks before many nodes, or other sessions' ephemerals, are removed. */
export async function confirmRemoval(
  context: Context,
  client: Client,
  verb: string,
  root: string,
  paths: readonly string[],
): Promise<void> {
  if (!context.terminal) return;
  const foreign = paths.length <= INSPECTED_NODES ? await countForeignEphemerals(client, paths) : 0;
  if (paths.length <= UNASKED_NODES && foreign === 0) return;
  const { say } = context.language;
  const nodes = sayNodes(paths.length, say);
  const theirs = foreign === 1 ? say('1 ephemeral node') : say('{count} ephemeral nodes', { count: foreign });
  const among = foreign > 0 ? say(', including {theirs} of other sessions', { theirs }) : '';
  const warning = await context.shell.sessions.recording?.warningFor(client, paths);
  const question = say('{verb} {nodes} at {root}{among}?', { verb: say(verb), nodes, root, among });
  await confirm(context, warning ? say('{warning}. {question}', { warning, question }) : question, client);
}

/** What the prompt asks before an ACL that this session could not change again, if this is one. */
export function lockOutQuestion(
  { language: { say } }: Context,
  path: string,
  acl: Acl,
  identities: readonly Identity[],
): string | undefined {
  // `auth` stands for this session, or else the server refuses the ACL.
  const resolved = acl.map((entry) => (entry.scheme === 'auth' ? { ...OPEN_ACL[0], perms: entry.perms } : entry));
  if (permits(resolved, Perm.admin, identities)) return undefined;
  return permits(resolved, Perm.read, identities)
    ? say('This session would not be able to change that ACL again. Set it on {path}?', { path })
    : say('This session would not be able to read it, or to change that ACL again. Set it on {path}?', { path });
}
