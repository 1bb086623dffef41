import type { Failure } from '../../base/failure.ts';
import type { Client } from '../../client/client.ts';
import type { Say } from '../../language/language.ts';
import { type Acl, formatAcl } from '../../protocol/acl.ts';
import { ZkError } from '../../protocol/errors.ts';
import { ops } from '../../protocol/ops.ts';
import { lineage, parentOf } from '../../protocol/paths.ts';
import { hex } from '../../protocol/stat.ts';
import type { Command } from '../../shell/command.ts';
import { maskAcls } from '../../shell/syntax/secrets.ts';
import { look } from './look.ts';

const showAcl = (acl: Acl): string => maskAcls(formatAcl(acl));

async function missingPermission(
  say: Say,
  client: Client,
  { name, permission = 'read' }: Command,
  path: string,
): Promise<string[]> {
  const onParent = permission === 'create' || permission === 'delete';
  const guard = onParent ? parentOf(path) : path;
  const seen = await client.send(ops.getAcl, { path: guard }).catch(() => undefined);
  const which = permission
    .split(' or ')
    .map((each) => `${each} (${each[0]})`)
    .join(say(' or '));
  const held = await client.send(ops.whoAmI, {}).catch(() => undefined);
  const identities = held?.identities.map(({ scheme, user }) => `${scheme}:${user}`).join(say(' and '));
  const rule = { name, which, path: guard };
  const acl = seen
    ? say('Its ACL is {acl}.', { acl: showAcl(seen.acl) })
    : say('This session may not see that ACL either.');
  return [
    onParent
      ? say(
          "{name} needs the {which} permission on the parent, {path}. Only that node's ACL counts: nothing is inherited.",
          rule,
        )
      : say("{name} needs the {which} permission on {path}. Only that node's ACL counts: nothing is inherited.", rule),
    identities ? say('{acl} This session is {identities}.', { acl, identities }) : acl,
  ];
}

async function missingNode(say: Say, client: Client, command: Command, path: string): Promise<string[]> {
  for (const above of lineage(parentOf(path))) {
    if ((await look(client, above))?.exists === false)
      return [say('{above} does not exist, and a node can only be under an existing parent.', { above })];
  }
  return command.permission === 'create'
    ? []
    : [say('{parent} has no child of that name. Names are case-sensitive.', { parent: parentOf(path) })];
}

/** The rule behind a refusal, with the facts that it rests on. */
export async function describeRefusal(say: Say, client: Client, command: Command, error: Failure): Promise<string[]> {
  if (!(error instanceof ZkError) || error.path === undefined) return error.hint ? [say(error.hint)] : [];
  const { path } = error;
  const stat = (await look(client, path))?.stat;
  switch (error.kind) {
    case 'NoAuth':
      return missingPermission(say, client, command, path);
    case 'NoNode':
      return missingNode(say, client, command, path);
    case 'NodeExists': {
      const taken = stat ? say(', and this one was taken by transaction {zxid}', { zxid: hex(stat.czxid) }) : '';
      return [say('A name is unique under its parent{taken}. That is what makes create usable as a lock.', { taken })];
    }
    case 'NotEmpty': {
      const count = stat?.numChildren ?? 0;
      const has =
        count === 1 ? say(', and this one has 1 child node') : say(', and this one has {count} child nodes', { count });
      return [
        say('Only a node without children can be deleted{has}. deleteall removes a subtree.', { has: stat ? has : '' }),
      ];
    }
    case 'BadVersion': {
      const [field, version] =
        command.permission === 'admin' ? ['aclVersion', stat?.aversion] : ['dataVersion', stat?.version];
      const now = version === undefined ? '' : say(', which is {version}', { version });
      return [
        say(
          "A conditional write goes through only if the version given is the node's {field}{now}. Read it again, then retry.",
          { field, now },
        ),
      ];
    }
    case 'NoChildrenForEphemerals':
      return [
        say('{parent} is ephemeral. It must be able to vanish with its session, so it can have no children.', {
          parent: parentOf(path),
        }),
      ];
    case 'InvalidACL':
      return [
        say(
          'An id must suit its scheme: world:anyone, ip:address[/bits] or digest:user:hash. auth: needs an addauth first.',
        ),
      ];
    case 'QuotaExceeded':
      return [say('A hard quota on this node or above it would be exceeded; listquota shows it.')];
    case 'BadArguments':
      return command.permission === 'delete'
        ? [say('The root and the nodes that a server starts with cannot be deleted.')]
        : [];
    case 'NoWatcher':
      return [say('This session has no such watch there. A one-shot watch is gone once it has fired.')];
    default:
      return [];
  }
}
