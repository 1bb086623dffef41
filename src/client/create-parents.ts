import { OPEN_ACL } from '../protocol/acl.ts';
import { Code, unless } from '../protocol/errors.ts';
import { CreateMode, ops } from '../protocol/ops.ts';
import { lineage, parentOf } from '../protocol/paths.ts';
import type { Client } from './client.ts';

/** The nodes above `path` that do not exist, from the top down. */
export async function missingParents(client: Client, path: string): Promise<string[]> {
  const above = lineage(parentOf(path));
  const found = await Promise.all(above.map((each) => client.exists(each)));
  return above.filter((_, i) => !found[i]);
}

/** Creates them empty and open to all, as `create` with only a path would. */
export async function createParents(client: Client, path: string): Promise<void> {
  for (const each of await missingParents(client, path)) {
    await unless(
      Code.NodeExists,
      client.send(ops.create, { path: each, data: null, acl: OPEN_ACL, flags: CreateMode.persistent }),
    );
  }
}
