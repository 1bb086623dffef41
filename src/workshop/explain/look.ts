import type { Client } from '../../client/client.ts';
import { Code, hasCode } from '../../protocol/errors.ts';
import { ops } from '../../protocol/ops.ts';
import type { Stat } from '../../protocol/stat.ts';
import type { Shell } from '../../shell/shell.ts';

/** What a session can see of a node. Looking sets no watch and takes no zxid. */
export interface Seen {
  path: string;
  exists: boolean;
  /** Missing where the node is absent, or may not be read. */
  stat?: Stat;
}

/** Nodes by their paths. */
export type Sight = Map<string, Seen>;

/** Undefined if the server gave no answer, which says nothing about the node. */
export async function look(client: Client, path: string): Promise<Seen | undefined> {
  try {
    return { path, exists: true, stat: (await client.send(ops.exists, { path, watch: false })).stat };
  } catch (error) {
    if (hasCode(error, Code.NoNode)) return { path, exists: false };
    if (!hasCode(error, Code.NoAuth)) return undefined;
    // Whoever may change a node's ACL gets its Stat with that.
    const reply = await client.send(ops.getAcl, { path }).catch(() => undefined);
    return { path, exists: true, stat: reply?.stat };
  }
}

/** A session that can look at the tree: the current one if it is connected. */
export function witnessIn({ sessions: { current, all } }: Shell): Client | undefined {
  const peers = all.filter(({ backend }) => backend.address === current.backend.address);
  return [current, ...peers].find(({ client }) => client.session.state.startsWith('CONNECTED'))?.client;
}

export async function lookAt(shell: Shell, paths: string[]): Promise<Sight> {
  const client = witnessIn(shell);
  const seen = client ? await Promise.all([...new Set(paths)].map((path) => look(client, path))) : [];
  return new Map(seen.filter((node) => node !== undefined).map((node) => [node.path, node]));
}
