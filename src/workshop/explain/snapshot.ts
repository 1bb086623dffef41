import type { Client } from '../../client/client.ts';
import type { Acl } from '../../protocol/acl.ts';
import { Code, hasCode } from '../../protocol/errors.ts';
import { ops } from '../../protocol/ops.ts';
import type { Stat } from '../../protocol/stat.ts';

/** What a session can see of a node. Looking sets no watch and takes no zxid. */
export interface Seen {
  path: string;
  exists: boolean;
  /** Missing where the node is absent, or may not be read. */
  stat?: Stat;
  acl?: Acl;
}

export async function look(client: Client, path: string): Promise<Seen> {
  const [plain, withAcl] = await Promise.allSettled([
    client.send(ops.exists, { path, watch: false }),
    client.send(ops.getAcl, { path }),
  ]);
  if (withAcl.status === 'fulfilled') return { path, exists: true, ...withAcl.value };
  if (plain.status === 'fulfilled') return { path, exists: true, stat: plain.value.stat };
  return { path, exists: hasCode(plain.reason, Code.NoAuth) };
}
