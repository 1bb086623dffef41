import type { Client } from '../client/client.ts';
import { createParents } from '../client/create-parents.ts';
import { walkAll } from '../client/walk.ts';
import { OPEN_ACL } from '../protocol/acl.ts';
import { Code, Failure, unless } from '../protocol/errors.ts';
import { ANY_VERSION, CreateMode, ops } from '../protocol/ops.ts';
import { childOf, lineage, parentOf, QUOTA_ROOT } from '../protocol/paths.ts';
import {
  formatQuota,
  LIMITS_NAME,
  limitsPath,
  parseQuota,
  type QuotaField,
  type QuotaFigures,
  quotaFolder,
  quotaSubject,
  USAGE_NAME,
  usagePath,
} from '../protocol/quota.ts';
import { command, type Family, flag, required, valued } from '../shell/command.ts';
import * as kinds from '../shell/kinds.ts';
import { type Fields, notice } from '../shell/result.ts';

const FIELDS = { n: 'count', b: 'bytes', N: 'countHardLimit', B: 'byteHardLimit' } as const;
const UNSET: QuotaFigures = { count: -1n, bytes: -1n, countHardLimit: -1n, byteHardLimit: -1n };

/** A node's quota, which is kept in ordinary nodes under /zookeeper/quota, outside any chroot. */
class QuotaNodes {
  readonly subject: string;
  private readonly client: Client;

  constructor(client: Client, path: string) {
    this.client = client.outside;
    this.subject = client.toServer(path);
  }

  async read(path: string): Promise<QuotaFigures | undefined> {
    const reply = await unless(Code.NoNode, this.client.send(ops.getData, { path, watch: false }));
    return reply && parseQuota(reply.data);
  }

  limits(): Promise<QuotaFigures | undefined> {
    return this.read(limitsPath(this.subject));
  }

  usage(): Promise<QuotaFigures | undefined> {
    return this.read(usagePath(this.subject));
  }

  async update(limits: QuotaFigures): Promise<void> {
    const data = Buffer.from(formatQuota(limits));
    await this.client.send(ops.setData, { path: limitsPath(this.subject), data, version: ANY_VERSION });
  }

  async create(limits: QuotaFigures): Promise<void> {
    const create = (path: string, figures: QuotaFigures): Promise<unknown> => {
      const data = Buffer.from(formatQuota(figures));
      return this.client.send(ops.create, { path, data, acl: OPEN_ACL, flags: CreateMode.persistent });
    };
    await createParents(this.client, limitsPath(this.subject));
    await create(limitsPath(this.subject), limits);
    await create(usagePath(this.subject), { count: 0n, bytes: 0n });
  }

  /** Also removes the folders that it leaves empty. */
  async remove(): Promise<void> {
    const remove = (path: string): Promise<unknown> => this.client.send(ops.delete, { path, version: ANY_VERSION });
    const childrenOf = async (path: string): Promise<readonly string[]> =>
      (await this.client.send(ops.getChildren, { path, watch: false })).children;
    const own = quotaFolder(this.subject);
    for (const name of await childrenOf(own))
      if (name === LIMITS_NAME || name === USAGE_NAME) await remove(childOf(own, name));
    for (
      let folder = own;
      folder !== QUOTA_ROOT && (await childrenOf(folder)).length === 0;
      folder = parentOf(folder)
    ) {
      await remove(folder);
    }
  }

  /** A server counts only the nearest quota, so quotas may not nest. */
  async refuseNesting(path: string): Promise<void> {
    const refuse = (relative: string, other: string): never => {
      throw new Failure('NestedQuota', `${path} has a ${relative} ${other} which has a quota`);
    };
    if (await this.client.exists(quotaFolder(this.subject))) {
      for await (const batch of walkAll(this.client, quotaFolder(this.subject))) {
        const below = batch.find(({ depth, children }) => depth > 0 && children.includes(LIMITS_NAME));
        if (below) refuse('child', quotaSubject(below.path));
      }
    }
    for (const above of lineage(parentOf(this.subject)))
      if (await this.client.exists(limitsPath(above))) refuse('parent', above);
  }
}

/** The one field that the options name. */
function chosenField(values: Partial<Record<keyof typeof FIELDS, unknown>>): [QuotaField, unknown] | undefined {
  const chosen = (['n', 'b', 'N', 'B'] as const).filter((letter) => values[letter] !== undefined);
  if (chosen.length > 1) throw kinds.usageError('Give only one of -n, -b, -N and -B');
  return chosen.length > 0 ? [FIELDS[chosen[0]], values[chosen[0]]] : undefined;
}

function parseLimit(field: QuotaField, spelled: string): bigint {
  const isCount = field.startsWith('count');
  const limit = kinds.INTEGER.test(spelled) ? BigInt(spelled) : undefined;
  if (limit === undefined || limit !== BigInt.asIntN(isCount ? 32 : 64, limit)) {
    throw kinds.usageError('NumberFormatException happens when parsing the option value');
  }
  if (isCount && limit <= 0n) throw kinds.usageError('the num quota must be greater than zero');
  if (limit < 0n) throw kinds.usageError('the bytes quota must be greater than or equal to zero');
  return limit;
}

function warnings(limits: QuotaFigures, usage: QuotaFigures): string[] {
  const warn = (what: 'count' | 'bytes', hard: QuotaField): string[] =>
    [limits[what], limits[hard]].some((limit = -1n) => limit > -1n && limit < (usage[what] ?? -1n))
      ? [`[Warning]: the ${what} quota you create is less than the existing ${what}:${usage[what]}`]
      : [];
  return [...warn('count', 'countHardLimit'), ...warn('bytes', 'byteHardLimit')];
}

const asNumbers = (figures: QuotaFigures): Fields =>
  Object.fromEntries(Object.entries(figures).map(([field, value]) => [field, value < 0n ? null : Number(value)]));

const limit = kinds.text('limit');

const setquota = command({
  name: 'setquota',
  summary: "Limit a subtree's nodes or bytes",
  details: 'A server only logs a soft limit. It enforces a hard one from 3.7 on, if enforceQuota is set.',
  options: {
    n: valued(limit, 'soft limit on nodes, this one included'),
    b: valued(limit, 'soft limit on bytes of data'),
    N: valued(limit, 'hard limit on nodes'),
    B: valued(limit, 'hard limit on bytes'),
  },
  args: { path: required(kinds.path) },
  examples: ['setquota -N 1000 /app'],
  async *run(values, { client }) {
    const { path } = values;
    const [field, spelled] = chosenField(values) ?? [];
    if (!field) throw kinds.usageError('Give one of -n, -b, -N and -B');
    const nodes = new QuotaNodes(client, path);
    if (nodes.subject.startsWith(QUOTA_ROOT))
      throw kinds.usageError(`cannot set a quota under the path: ${QUOTA_ROOT}`);
    if (nodes.subject === '/') throw kinds.usageError('A quota on / has no effect');
    const change = { [field]: parseLimit(field, spelled as string) };
    client.assertWritable();
    if (!(await client.exists(path))) throw new Failure('NoNode', `${path} does not exist.`);
    await nodes.refuseNesting(path);
    client.quotas = undefined;
    const before = await nodes.limits();
    const limits = { ...(before ?? UNSET), ...change };
    await (before ? nodes.update(limits) : nodes.create(limits));
    yield { text: warnings(limits, (await nodes.usage()) ?? {}), json: { path, limits: asNumbers(limits) } };
  },
});

const listquota = command({
  name: 'listquota',
  summary: "Show a subtree's quota and what it uses",
  args: { path: required(kinds.path) },
  examples: ['listquota /app'],
  async *run({ path }, { client }) {
    const nodes = new QuotaNodes(client, path);
    yield { text: [notice(`absolute path is ${limitsPath(nodes.subject)}`)] };
    const [limits, usage] = await Promise.all([nodes.limits(), nodes.usage()]);
    if (!limits || !usage)
      return yield { text: [notice(`quota for ${path} does not exist.`)], json: { path, limits: null } };
    yield {
      text: [`Output quota for ${path} ${formatQuota(limits)}`, `Output stat for ${path} ${formatQuota(usage)}`],
      json: { path, limits: asNumbers(limits), usage: asNumbers(usage) },
    };
  },
});

const delquota = command({
  name: 'delquota',
  summary: "Remove a subtree's quota, or one of its limits",
  options: {
    n: flag('only the soft limit on nodes'),
    b: flag('only the soft limit on bytes'),
    N: flag('only the hard limit on nodes'),
    B: flag('only the hard limit on bytes'),
  },
  args: { path: required(kinds.path) },
  examples: ['delquota /app'],
  async *run(values, { client }) {
    const { path } = values;
    const [field] = chosenField(values) ?? [];
    client.assertWritable();
    const nodes = new QuotaNodes(client, path);
    const limits = await nodes.limits();
    if (limits) await (field ? nodes.update({ ...limits, [field]: -1n }) : nodes.remove());
    yield { text: limits ? [] : [`Quota does not exist for ${path}`], json: { path, existed: limits !== undefined } };
  },
});

export const quotas: Family = { title: 'Quotas', commands: [setquota, listquota, delquota] };
