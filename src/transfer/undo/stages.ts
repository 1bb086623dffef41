import type { Client } from '../../client/client.ts';
import { type Revision, revisionOf } from '../../client/revision.ts';
import { type Acl, type Identity, Perm } from '../../protocol/acl.ts';
import { isWithin, parentOf, QUOTA_ROOT } from '../../protocol/paths.ts';
import { permits } from '../../protocol/permits.ts';
import { counterOf } from '../../protocol/stat.ts';
import type { Files } from '../../shell/capabilities.ts';
import { type NodeType, Plan } from '../plan.ts';
import { stagedAcl, withLogins } from '../staging.ts';
import type { OldNode } from './reader.ts';
import type { Verdict } from './verdict.ts';

interface Restoring {
  client: Client;
  identities: readonly Identity[];
  files: Files | undefined;
  /** For each parent, one more than the highest sequence number that the writes were given. */
  numbersGiven: ReadonlyMap<string, number>;
  raisesCounters: boolean;
  overwrites: boolean;
}

const oldOf = ({ change }: Verdict): OldNode | undefined => (typeof change?.old === 'object' ? change.old : undefined);

function typeOf(old: OldNode | undefined): NodeType | undefined {
  if (old?.lifetime === 'ttl') return { name: 'ttl', ttl: old.ttl as number };
  return old?.lifetime && { name: old.lifetime };
}

function commonRoot(verdicts: readonly Verdict[]): string {
  let root = verdicts[0]?.path ?? '/';
  for (const { path } of verdicts) while (!isWithin(path, root)) root = parentOf(root);
  return root;
}

const isQuota = ({ path }: Verdict): boolean => isWithin(path, QUOTA_ROOT);

/** The user's own, so that the plans spell paths as the user does, unless they have to leave its chroot. */
function clientFor(verdicts: readonly Verdict[], client: Client): Client {
  const { chroot } = client.options;
  const fits = ({ path, action }: Verdict): boolean => (path === chroot ? action === 'revert' : isWithin(path, chroot));
  return verdicts.every(fits) ? client : client.outside;
}

/** Turns one tree's verdicts, depth first, into the plans that carry them out. They must be closed. */
export class Stages {
  /** Lets this session at nodes that the writes closed to it, as a copy does with the ones that it has yet to finish. */
  private readonly opening: Plan;
  /** Quotas go first and come back last, since a subtree may well hold more than its quota allows. */
  private readonly quotasGoing: Plan;
  /** Deletes the nodes that are to be replaced. */
  private readonly clearing: Plan;
  private readonly main: Plan;
  private readonly quotasComing: Plan;

  constructor(
    verdicts: readonly Verdict[],
    private readonly restoring: Restoring,
  ) {
    const { identities, files } = restoring;
    const acting = verdicts.filter(({ action }) => action);
    const ordinary = acting.filter((each) => !isQuota(each));
    const client = clientFor(ordinary, restoring.client);
    const place = {
      client,
      path: client.fromServer(ordinary.length > 0 ? commonRoot(ordinary) : client.toServer('/')),
    };
    const quotas = { client: client.outside, path: QUOTA_ROOT };
    [this.opening, this.clearing, this.main] = [place, place, place].map((at) => new Plan(at, identities, files));
    [this.quotasGoing, this.quotasComing] = [quotas, quotas].map((at) => new Plan(at, identities, files));
    const needs = this.needsOf(ordinary);
    let replaced: string | undefined;
    for (const verdict of acting) {
      if (replaced !== undefined && !isWithin(verdict.path, replaced)) replaced = undefined;
      if (verdict.action === 'replace') replaced ??= verdict.path;
      if (isQuota(verdict))
        this.add(verdict, this.quotasGoing, verdict.action === 'revert' ? this.quotasGoing : this.quotasComing);
      else this.add(verdict, replaced === undefined ? this.main : this.clearing, this.main, needs.get(verdict.path));
    }
  }

  /** In the order in which they are carried out. */
  get plans(): Plan[] {
    return [this.opening, this.quotasGoing, this.clearing, this.main, this.quotasComing];
  }

  /** The permissions that the undo needs on each node that is there. */
  private needsOf(verdicts: readonly Verdict[]): Map<string, Set<number>> {
    const needs = new Map<string, Set<number>>();
    const need = (path: string, ...perms: number[]): void => {
      const set = needs.get(path) ?? new Set();
      for (const perm of perms) set.add(perm);
      needs.set(path, set);
    };
    for (const verdict of verdicts) {
      const { path, action, value, now } = verdict;
      if (action === 'create' || action === 'replace') need(parentOf(path), Perm.create);
      if (action === 'delete' || action === 'replace') need(parentOf(path), Perm.delete);
      if (action === 'revert' && value) need(path, Perm.write, Perm.read);
      if (action === 'revert' && now?.stat && this.counterFor(verdict) > counterOf(now.stat))
        need(path, Perm.create, Perm.delete);
    }
    return needs;
  }

  private counterFor(verdict: Verdict): number {
    const { raisesCounters, numbersGiven } = this.restoring;
    if (!raisesCounters || (verdict.action === 'revert' && !verdict.change?.wasDeleted)) return 0;
    return Math.max(oldOf(verdict)?.counter ?? 0, numbersGiven.get(verdict.path) ?? 0);
  }

  /** Returns whether it had to. Only an ACL that the writes themselves set is touched. */
  private open({ path, change, now }: Verdict, needs: Set<number> | undefined, seen: Revision | undefined): boolean {
    if (!needs || !seen || !now?.acl || !change?.wroteAcl) return false;
    const { identities } = this.restoring;
    const acl = withLogins(now.acl, identities);
    const staged = stagedAcl(acl, [...needs, Perm.read], identities);
    if (staged === acl || !permits(acl, Perm.admin, identities)) return false;
    this.opening.setAcl(this.opening.client.fromServer(path), staged, seen, 'until the undo is done');
    return true;
  }

  private add(verdict: Verdict, deleting: Plan, writing: Plan, needs?: Set<number>): void {
    const { action, now, value, change } = verdict;
    const path = writing.client.fromServer(verdict.path);
    const read = now?.stat && revisionOf(now.stat);
    const isOpened = this.open(verdict, needs, read);
    const seen = read && isOpened ? { ...read, aversion: read.aversion + 1 } : read;
    if (action === 'delete' || action === 'replace') {
      // The writer cannot look at a node that may not be read, but the server can still check its version.
      const isHidden = change && now?.sum === undefined && !isOpened;
      const version = this.restoring.overwrites ? undefined : (seen?.version ?? 0);
      deleting.delete(isHidden ? { path, version } : { path, seen });
    }
    const counter = this.counterFor(verdict);
    if (action === 'create' || action === 'replace')
      writing.create({ path, data: value?.() ?? null, acl: verdict.acl as Acl, type: typeOf(oldOf(verdict)), counter });
    if (action !== 'revert') return;
    const acl = verdict.acl ?? (isOpened ? now?.acl : undefined);
    if (value) writing.set(path, value(), seen);
    if (acl) writing.setAcl(path, acl, seen);
    if (seen) writing.raiseCounter(path, seen.counter, counter);
  }
}
