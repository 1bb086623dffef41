import { type Acl, OPEN_ACL, Perm } from '../protocol/acl.ts';
import { Code, ifReadable, unless } from '../protocol/errors.ts';
import { CreateMode, ops } from '../protocol/ops.ts';
import { lineage, parentOf } from '../protocol/paths.ts';
import { isLoggedIn, isMasked } from '../protocol/permits.ts';
import { afterCatchingUp } from './catch-up.ts';
import type { Client } from './client.ts';
import { identitiesOf } from './identities.ts';
import { isUnderQuota, readQuotas } from './quotas.ts';

/** A node's ACL or, where the server hides it, one that admits whoever this session has logged in as. */
export async function aclLike(client: Client, path: string): Promise<Acl> {
  const reply = await ifReadable(client.send(ops.getAcl, { path }));
  if (reply?.acl.length && !isMasked(reply.acl)) return reply.acl;
  return isLoggedIn(await identitiesOf(client)) ? [{ scheme: 'auth', id: '', perms: Perm.all }] : OPEN_ACL;
}

/** How many nodes of a line of descent are asked about at once. */
const PROBES = 16;

/** Below a node that is missing all are, so a long line is narrowed down in a few rounds. */
async function missingAmong(client: Client, line: string[]): Promise<string[]> {
  const stride = Math.ceil(line.length / PROBES);
  const probes = line.flatMap((_, i) => ((i + 1) % stride === 0 || i === line.length - 1 ? i : []));
  const found = await Promise.all(probes.map((i) => client.exists(line[i])));
  const first = found.indexOf(false);
  if (first === -1) return [];
  const unknown = line.slice((probes[first - 1] ?? -1) + 1, probes[first]);
  return (await missingAmong(client, unknown)).concat(line.slice(probes[first]));
}

/**
 * The nodes above `path` that do not exist, from the top down. They are to have the ACL of the node that they hang
 * from, since an open one would let anyone delete what is put below it.
 */
export async function missingParents(client: Client, path: string): Promise<{ paths: string[]; acl: Acl }> {
  const paths = await afterCatchingUp(client, () => missingAmong(client, lineage(parentOf(path))));
  return { paths, acl: paths.length > 0 ? await aclLike(client, parentOf(paths[0])) : OPEN_ACL };
}

/** Up to so many are not worth reading the quotas for. */
const CREATED_ONE_BY_ONE = 4;

export async function createParents(client: Client, path: string): Promise<void> {
  const { paths, acl } = await missingParents(client, path);
  const create = (each: string): Promise<unknown> =>
    unless(Code.NodeExists, client.send(ops.create, { path: each, data: null, acl, flags: CreateMode.persistent }));
  const areMany = paths.length > CREATED_ONE_BY_ONE;
  if (areMany && !client.quotas) await readQuotas(client);
  // A server counts a quota late, so writes that overlap could pass it.
  if (areMany && !isUnderQuota(client, path)) await Promise.all(paths.map(create));
  else for (const each of paths) await create(each);
}
