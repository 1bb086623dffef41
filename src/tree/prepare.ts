import { Perm } from '../protocol/acl.ts';
import type { CreateRequest } from '../protocol/bodies.ts';
import { Code, ZkError } from '../protocol/errors.ts';
import {
  ANY_VERSION,
  type Call,
  CreateMode,
  isCall,
  isCreate,
  isEphemeral,
  isSequential,
  MAX_REQUEST,
  MAX_TTL,
  type Op,
  ops,
  type RequestOf,
} from '../protocol/ops.ts';
import { CONFIG_NODE, parentOf, pathFault, QUOTA_ROOT, SYSTEM_ROOT } from '../protocol/paths.ts';
import type { DataTree } from './data-tree.ts';
import { lifetimeOf } from './owner.ts';
import { type Caller, demand, resolveAcl } from './permissions.ts';
import { refuse } from './refuse.ts';
import type { Change, Lifetime } from './txn.ts';
import type { Znode } from './znode.ts';

/** What the checks need to know of a node. */
type Facts = Pick<Znode, 'acl' | 'version' | 'aversion' | 'counter' | 'owner' | 'numChildren' | 'dataLength'>;

const BUILT_IN = new Set(['/', SYSTEM_ROOT, QUOTA_ROOT, CONFIG_NODE]);

/**
 * Turns a write request into the change that it makes, or into an error: a refusal takes a zxid too.
 * The tree is not touched. Checks run in a real server's order, since the first failure is the one reported.
 */
export function prepare(tree: DataTree, caller: Caller, write: Call): Change {
  const draft = new Draft(tree, caller, write.op === ops.multi);
  if (!isCall(write, ops.multi)) return draft.attempt(write);
  let failed = false;
  const changes = write.request.calls.map((step): Change => {
    const change: Change = failed ? { type: 'error', code: Code.RuntimeInconsistency } : draft.attempt(step);
    failed ||= change.type === 'error';
    return change;
  });
  return { type: 'multi', changes };
}

/** The tree as it would be after the steps prepared so far. */
class Draft {
  /** The nodes that earlier steps of a multi have changed. Null marks a deleted one. */
  private readonly pending: Map<string, Facts | null> | undefined;
  /** Bounds what `auth` entries expand to: a real server cannot read a log record much longer than a request. */
  private readonly aclRoom = { bytes: MAX_REQUEST };

  constructor(
    private readonly tree: DataTree,
    private readonly caller: Caller,
    isMulti: boolean,
  ) {
    this.pending = isMulti ? new Map() : undefined;
  }

  attempt(step: Call): Change {
    try {
      if (isCreate(step)) return this.create(step.op, step.request);
      if (isCall(step, ops.delete)) return this.delete(step.request);
      if (isCall(step, ops.setData)) return this.setData(step.request);
      if (isCall(step, ops.setAcl)) return this.setAcl(step.request);
      if (isCall(step, ops.check)) return this.check(step.request);
      return refuse(Code.ReconfigDisabled);
    } catch (error) {
      if (error instanceof ZkError) return { type: 'error', code: error.code };
      throw error;
    }
  }

  private create(op: Op, { path: prefix, data, acl: asked, flags, ttl = -1 }: CreateRequest): Change {
    if (flags < CreateMode.persistent || flags > CreateMode.ttlSequential) refuse(Code.BadArguments);
    if (flags >= CreateMode.ttl ? ttl <= 0 || ttl > MAX_TTL : op === ops.createTtl) refuse(Code.BadArguments);
    const parentPath = parentToChange(prefix);
    const acl = resolveAcl(asked, this.caller, this.aclRoom);
    const parent = this.existing(parentPath, Perm.create);
    const path = valid(isSequential(flags) ? prefix + String(parent.counter).padStart(10, '0') : prefix);
    if (this.find(path)) refuse(Code.NodeExists);
    if (lifetimeOf(parent.owner) === 'ephemeral') refuse(Code.NoChildrenForEphemerals);
    const dataLength = data?.length ?? 0;
    this.tree.quotas.check(path, 1, dataLength);
    const parentCounter = (parent.counter + 1) | 0;
    if (this.pending) {
      const owner = isEphemeral(flags) ? this.caller.session : 0n;
      this.revise(parentPath, parent, { counter: parentCounter, numChildren: parent.numChildren + 1 });
      this.pending.set(path, { acl, version: 0, aversion: 0, counter: 0, owner, numChildren: 0, dataLength });
    }
    return { type: 'create', path, data, acl, lifetime: lifetimeFor(op, flags), ttl, parentCounter };
  }

  private delete({ path, version }: RequestOf<typeof ops.delete>): Change {
    if (BUILT_IN.has(path)) refuse(Code.BadArguments);
    const parentPath = parentToChange(path);
    const parent = this.existing(parentPath, Perm.delete);
    const node = this.find(path) ?? refuse(Code.NoNode);
    nextVersion(node.version, version);
    if (node.numChildren > 0) refuse(Code.NotEmpty);
    this.revise(parentPath, parent, { numChildren: parent.numChildren - 1 });
    this.pending?.set(path, null);
    return { type: 'delete', path };
  }

  private setData({ path, data, version: expected }: RequestOf<typeof ops.setData>): Change {
    const node = this.existing(valid(path), Perm.write);
    const dataLength = data?.length ?? 0;
    this.tree.quotas.check(path, 0, dataLength - node.dataLength);
    const version = nextVersion(node.version, expected);
    this.revise(path, node, { version, dataLength });
    return { type: 'setData', path, data, version };
  }

  private setAcl({ path, acl: asked, version }: RequestOf<typeof ops.setAcl>): Change {
    valid(path);
    const acl = resolveAcl(asked, this.caller, this.aclRoom);
    return { type: 'setAcl', path, acl, version: nextVersion(this.existing(path, Perm.admin).aversion, version) };
  }

  private check({ path, version }: RequestOf<typeof ops.check>): Change {
    return { type: 'check', path, version: nextVersion(this.existing(valid(path), Perm.read).version, version) };
  }

  private find(path: string): Facts | undefined {
    const drafted = this.pending?.get(path);
    return drafted === undefined ? this.tree.find(path) : (drafted ?? undefined);
  }

  private existing(path: string, perms: number): Facts {
    const node = this.find(path) ?? refuse(Code.NoNode);
    demand(node.acl, perms, this.caller);
    return node;
  }

  private revise(path: string, node: Facts, changes: Partial<Facts>): void {
    if (!this.pending) return;
    const { acl, version, aversion, counter, owner, numChildren, dataLength } = node;
    this.pending.set(path, { acl, version, aversion, counter, owner, numChildren, dataLength, ...changes });
  }
}

/** The container flag counts only with its own opcode. */
function lifetimeFor(op: Op, flags: number): Lifetime {
  if (op === ops.createTtl) return 'ttl';
  if (op === ops.createContainer) return 'container';
  return isEphemeral(flags) ? 'ephemeral' : 'persistent';
}

const valid = (path: string): string => (pathFault(path) ? refuse(Code.BadArguments) : path);

const parentToChange = (path: string): string =>
  path.includes('/') && !path.includes('\0') ? parentOf(path) : refuse(Code.BadArguments);

const nextVersion = (current: number, expected: number): number =>
  expected === ANY_VERSION || expected === current ? (current + 1) | 0 : refuse(Code.BadVersion);
