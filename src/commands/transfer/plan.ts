import { sizeOf } from '../../client/batch-writer.ts';
import { missingParents } from '../../client/create-parents.ts';
import { TooLargeError } from '../../client/errors.ts';
import { identitiesOf } from '../../client/identities.ts';
import { type Acl, acl as aclCodec, type Identity, Perm } from '../../protocol/acl.ts';
import { bytes, int, record, text } from '../../protocol/codec.ts';
import { Failure } from '../../protocol/errors.ts';
import { ANY_VERSION, call, ops } from '../../protocol/ops.ts';
import { isWithin, lineage, parentOf, rebase, SYSTEM_ROOT } from '../../protocol/paths.ts';
import { isMasked, maskDigests, permits } from '../../protocol/permits.ts';
import type { Stat } from '../../protocol/stat.ts';
import { counted } from '../../shell/result.ts';
import type { Place } from './places.ts';
import { liveRecords, maskedAclFailure, type NodeRecord, pairUp, type Source, sameAcl, sameData } from './records.ts';
import { Spool } from './spool.ts';
import { isUnfinished, stagedAcl } from './staging.ts';

export interface Policy {
  /** What to do with a node that exists and differs. */
  onConflict: 'refuse' | 'overwrite' | 'skip';
  prune: boolean;
  /** 0 to look at the target's root alone. */
  maxDepth?: number;
}

export interface Write {
  /** `create`, `set`, `setAcl` or `delete`. */
  action: string;
  path: string;
  data: Buffer | null;
  acl: Acl;
  version: number;
}

const writeCodec = record<Write>({ action: text, path: text, data: bytes, acl: aclCodec, version: int });

/** What a setData request takes besides its path and data, less what `sizeOf` allows for. */
const SET_DATA_SLACK = 20;
/** For the entries that staging adds to an ACL. */
const STAGING_ROOM = 256;

/** Everything that a copy will write, worked out before any of it is. */
export class Plan {
  /** Creates and sets, parents first. */
  readonly writes = new Spool(writeCodec);
  /** Final ACLs, which come once the children exist. */
  readonly acls = new Spool(writeCodec);
  /** The highest number among each parent's sequential children. */
  readonly sequences = new Map<string, number>();
  readonly counts = { created: 0, updated: 0, unchanged: 0, skipped: 0, ephemerals: 0, unverified: 0 };
  /** Why the first node that could not be compared could not be. */
  firstUnreadable: Failure | undefined;
  private readonly target: Place;
  private readonly policy: Policy;
  private identities: Identity[] = [];
  private readonly conflicts = { first: '', count: 0 };
  private isFromServerRoot = false;
  private isResuming = false;
  /** Held back until the next node shows whether it has children. */
  private creating: Write | undefined;
  /** The subtree that is being passed over. */
  private passedOver: string | undefined;
  /** Nodes that the source lacks, and those of them that hold an ephemeral. */
  private readonly extras: { path: string; version: number }[] = [];
  private readonly kept = new Set<string>();
  private readonly implied = new Set<string>();

  constructor(target: Place, policy: Policy) {
    this.target = target;
    this.policy = policy;
  }

  async workOut(source: Source, onRead: (count: number) => void): Promise<void> {
    const { client, path } = this.target;
    if (isWithin(client.toServer(path), SYSTEM_ROOT))
      throw new Failure('Usage', `${SYSTEM_ROOT} is the server's own, and is left alone`);
    this.identities = await identitiesOf(client);
    const parents = await missingParents(client, path);
    for (const parent of parents.paths) this.create(parent, null, parents.acl);
    this.isFromServerRoot = source.root === '/' && source.chroot === undefined;
    const present = (await client.exists(path)) ? this.presentNodes() : [];
    let count = 0;
    for await (const pairs of pairUp(source.records, present)) {
      for (const [wanted, found] of pairs) this.decide(wanted, found);
      count += pairs.length;
      onRead(count);
    }
    this.release(undefined);
    if (this.firstUnreadable && !this.isResuming && this.policy.onConflict !== 'skip') throw this.firstUnreadable;
    if (this.conflicts.count === 0) return;
    const { first, count: all } = this.conflicts;
    const others = all > 1 ? `, as ${counted(all - 1, 'other node')} ${all > 2 ? 'do' : 'does'}` : '';
    throw new Failure('Conflict', `Nothing was written: ${first}${others}. Add --overwrite or --skip-existing`);
  }

  /** What `--prune` removes, children first. */
  get deletions(): { path: string; version: number }[] {
    return this.extras.filter(({ path }) => !this.kept.has(path)).reverse();
  }

  close(): void {
    this.writes.close();
    this.acls.close();
  }

  /** The walk fails at a root that may not be read, which here is just one more such node. */
  private async *presentNodes(): AsyncGenerator<NodeRecord[]> {
    const { client, path } = this.target;
    try {
      yield* liveRecords(client, path, this.policy.maxDepth);
    } catch (error) {
      if (!(error instanceof Failure) || error.kind !== 'NoAuth') throw error;
      yield [{ path: '/', data: null, acl: [], ephemeral: false, error }];
    }
  }

  private decide(wanted: NodeRecord | undefined, found: NodeRecord | undefined): void {
    const path = rebase((wanted ?? (found as NodeRecord)).path, '/', this.target.path);
    if (this.passedOver !== undefined && isWithin(path, this.passedOver)) return;
    if (!wanted) this.decideOnExtra(path, found as NodeRecord);
    else if (this.target.client.toServer(path) === SYSTEM_ROOT) this.decideOnSystemRoot(path);
    else if (wanted.ephemeral) this.counts.ephemerals++;
    else {
      if (wanted.implied) this.implied.add(path);
      this.noteSequence(path);
      if (!found) this.create(path, wanted.data, wanted.acl);
      else if (found.error) this.decideOnUnreadable(path, wanted, found.error);
      else if (!wanted.implied) this.decideOnPresent(path, wanted, found);
    }
  }

  /** Other tools' files hold the server's own /zookeeper. A user's node that would land on it must not vanish. */
  private decideOnSystemRoot(path: string): void {
    if (!this.isFromServerRoot)
      throw new Failure(
        'Usage',
        `Nothing was written: the source's zookeeper node would become the server's own ${SYSTEM_ROOT}`,
      );
    this.passedOver = path;
  }

  private decideOnExtra(path: string, found: NodeRecord): void {
    if (!this.policy.prune || this.implied.has(parentOf(path))) {
      this.passedOver = path;
    } else if (found.error) {
      throw found.error;
    } else if (!found.ephemeral) {
      this.extras.push({ path, version: (found.stat as Stat).version });
    } else {
      // An ephemeral stays, and so do the nodes that it hangs from.
      for (const above of lineage(parentOf(path))) this.kept.add(above);
    }
  }

  /** An interrupted run may have finished this node, which is what made it unreadable. Anything else is a failure. */
  private decideOnUnreadable(path: string, wanted: NodeRecord, error: Failure): void {
    const isPlausible = !wanted.implied && !permits(wanted.acl, Perm.read, this.identities);
    if (!isPlausible && this.policy.onConflict !== 'skip') throw error;
    this.noteUnverified(error);
    this.passedOver = path;
  }

  private noteUnverified(cause: Failure): void {
    this.firstUnreadable ??= cause;
    this.counts.unverified++;
  }

  private decideOnPresent(path: string, wanted: NodeRecord, found: NodeRecord): void {
    const unfinished = isUnfinished(found.acl);
    this.isResuming ||= unfinished;
    const dataDiffers = !sameData(wanted.data, found.data);
    const aclDiffers = !sameAcl(isMasked(found.acl) ? maskDigests(wanted.acl) : wanted.acl, found.acl);
    const conflict = found.ephemeral
      ? 'is ephemeral'
      : dataDiffers
        ? 'holds other data'
        : aclDiffers && !unfinished && 'has another ACL';
    const { onConflict } = this.policy;
    if (!aclDiffers && isMasked(found.acl)) this.noteUnverified(maskedAclFailure(path));
    if (conflict && onConflict === 'skip') {
      this.counts.skipped++;
      if (found.ephemeral) this.passedOver = path;
    } else if (found.ephemeral) {
      throw new Failure(
        'Conflict',
        `Nothing was written: ${path} is another session's ephemeral. --skip-existing leaves it`,
      );
    } else if (conflict && onConflict === 'refuse') {
      if (this.conflicts.count++ === 0) this.conflicts.first = `${path} exists and ${conflict}`;
    } else {
      const { version, aversion } = found.stat as Stat;
      this.release(undefined);
      if (dataDiffers) this.write({ action: 'set', path, data: wanted.data, acl: [], version });
      if (aclDiffers) this.acls.add({ action: 'setAcl', path, data: null, acl: wanted.acl, version: aversion });
      this.counts[dataDiffers || aclDiffers ? 'updated' : 'unchanged']++;
    }
  }

  private create(path: string, data: Buffer | null, acl: Acl): void {
    this.release(path);
    this.creating = { action: 'create', path, data, acl, version: ANY_VERSION };
    this.counts.created++;
  }

  /** `next` is the path of the node that comes after the one that was held back. */
  private release(next: string | undefined): void {
    const node = this.creating;
    if (!node) return;
    this.creating = undefined;
    // Its ACL can leave a full-size value no room in a create, so such a value follows in a set.
    const isTooLarge = this.sizeOf(node) + STAGING_ROOM > this.target.client.maxRequest;
    const hasChildren = next !== undefined && parentOf(next) === node.path;
    const needs = [Perm.read, ...(hasChildren ? [Perm.create, Perm.delete] : []), ...(isTooLarge ? [Perm.write] : [])];
    const staged = stagedAcl(node.acl, needs, this.identities);
    this.writes.add({ ...node, acl: staged, data: isTooLarge ? null : node.data });
    if (isTooLarge) this.write({ ...node, action: 'set', acl: [] });
    if (staged !== node.acl) this.acls.add({ ...node, action: 'setAcl', data: null });
  }

  private write(step: Write): void {
    const { maxRequest } = this.target.client;
    const size = this.sizeOf(step) - SET_DATA_SLACK;
    if (size > maxRequest)
      throw new Failure('TooLarge', `${step.path}: ${new TooLargeError(size, maxRequest).message}`);
    this.release(undefined);
    this.writes.add(step);
  }

  private sizeOf(step: Write): number {
    return sizeOf(call(ops.create, { ...step, flags: 0 }), this.target.client);
  }

  private noteSequence(path: string): void {
    if (path === this.target.path || !/\d{10}$/.test(path)) return;
    const [parent, number] = [parentOf(path), Number(path.slice(-10))];
    if (number < 2 ** 31) this.sequences.set(parent, Math.max(number, this.sequences.get(parent) ?? 0));
  }
}
