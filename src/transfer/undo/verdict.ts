import { type Acl, type Identity, Perm, sameAcl } from '../../protocol/acl.ts';
import { isMasked, maskDigests, permits } from '../../protocol/permits.ts';
import { hex } from '../../protocol/stat.ts';
import { isUnfinished, selfIn, withLogins } from '../staging.ts';
import { type Change, isUsageNode, type Left } from './changes.ts';
import type { Lifetime } from './format.ts';
import type { OldNode } from './reader.ts';
import { hasAclOf, type Now } from './survey.ts';

/** What taking a change back means for its node. */
export interface Verdict {
  path: string;
  /** `replace` deletes the node and creates the old one, which is of another type. */
  action?: 'create' | 'revert' | 'replace' | 'delete';
  /** Why the action might overwrite what someone else did. */
  conflict?: string;
  /** What cannot be given back, and why. */
  loss?: string;
  /** Absent for a node that the writes did not touch. */
  change?: Change;
  now?: Now;
  /** What the node is to hold again. */
  value?: () => Buffer | null;
  acl?: Acl;
}

/** The session that takes the changes back. */
export interface Undoer {
  sessionId: string;
  identities: readonly Identity[];
  /** Whether a zxid is that of one of the writes, or of an `undo` since. */
  isOwn(zxid: string): boolean;
}

const UNREADABLE = 'this session was not allowed to read it';
const DELETED = 'it has been deleted since';

function showsAcl({ acl }: Now, wanted: Acl, { identities }: Undoer): boolean {
  if (!acl) return false;
  const stored = withLogins(wanted, identities);
  return sameAcl(isMasked(acl) ? maskDigests(stored) : stored, withLogins(acl, identities));
}

/** How a node differs from the way it was left, if it does. */
function difference({ since }: Change, left: Left | undefined, now: Now, undoer: Undoer): string | undefined {
  if (!left) return 'it has been created again since';
  const { stat } = now;
  if (!stat) {
    // A node that was made for others to read is still guarded, by the version that its delete asks for.
    const isAsMade = left.acl && left.sum !== undefined;
    const wasHidden =
      isAsMade && !permits(withLogins(left.acl as Acl, undoer.identities), Perm.read, undoer.identities);
    return wasHidden ? undefined : 'this session may not read it';
  }
  const isOwn = (zxid: bigint): boolean => undoer.isOwn(hex(zxid)) || (since !== undefined && zxid > since);
  if (left.czxid !== hex(stat.czxid) && !isOwn(stat.czxid) && left.czxid !== undefined)
    return 'it has been deleted and created again since';
  const hasOtherData = now.sum !== undefined && now.sum !== left.sum;
  if (left.sum !== undefined && (hasOtherData || !isOwn(stat.mzxid))) return 'its data has been set since';
  const hasAcl = !left.acl || hasAclOf(left, stat) || showsAcl(now, left.acl, undoer) || isUnfinished(now.acl ?? []);
  return hasAcl ? undefined : 'its ACL has been set since';
}

function conflictOf(change: Change, now: Now | undefined, undoer: Undoer): string | undefined {
  // Any node but a persistent one can end by itself.
  if (!now) return change.left.some((left) => !left || left.lifetime) ? change.doubt : DELETED;
  const differences = change.left.map((left) => difference(change, left, now, undoer));
  return differences.includes(undefined) ? change.doubt : differences.at(-1);
}

/** A real server tells only ephemerals from the rest. */
function lifetimeNow({ left }: Change, { stat }: Now, old: OldNode): Lifetime | undefined {
  if (stat && stat.ephemeralOwner !== 0n) return 'ephemeral';
  const made = left.find((each) => stat && each?.czxid === hex(stat.czxid) && each.czxid !== old.czxid);
  return made ? made.lifetime : old.lifetime === 'ephemeral' ? undefined : old.lifetime;
}

/** Nobody could log in to a masked digest, so the session that restores the node is left a way to mend that. */
function restorableAcl({ acl }: OldNode, { identities }: Undoer): Acl {
  const self = isMasked(acl) && selfIn(identities);
  return self ? [...acl, { ...self, perms: Perm.read | Perm.admin }] : acl;
}

function judgeExisting(change: Change, old: OldNode, now: Now | undefined, undoer: Undoer): Partial<Verdict> {
  const { path, wroteData, wroteAcl, wasDeleted } = change;
  const conflict = conflictOf(change, now, undoer);
  const isAnother = now && wasDeleted && (!now.stat || hex(now.stat.czxid) !== old.czxid);
  if ((!now || isAnother) && old.lifetime === 'ephemeral' && old.owner !== undoer.sessionId)
    return { action: now && !conflict ? 'delete' : undefined, loss: "it was another session's ephemeral" };
  const acl = restorableAcl(old, undoer);
  const maskLoss = isMasked(old.acl) ? 'the server hid the digests in its ACL; set them again with setAcl' : undefined;
  if (!now || (isAnother && lifetimeNow(change, now, old) !== old.lifetime)) {
    if (!old.value) return wroteData ? { loss: UNREADABLE } : { conflict };
    return { action: now ? 'replace' : 'create', conflict, loss: maskLoss, value: old.value, acl };
  }
  const value = wroteData && !now.hasOldData && !isUsageNode(path) ? old.value : undefined;
  const setsAcl = wroteAcl && !showsAcl(now, acl, undoer) && !showsAcl(now, old.acl, undoer);
  const loss = wroteData && !old.value ? UNREADABLE : setsAcl ? maskLoss : undefined;
  // An undo that was cut short has put it back, all but its ACL.
  const isBack = !value && (!setsAcl || isUnfinished(now.acl ?? []));
  const revert = { action: 'revert' as const, value, acl: setsAcl ? acl : undefined };
  return isBack ? { ...revert, loss: loss ?? change.doubt } : { ...revert, conflict, loss };
}

function judgeNew(change: Change, now: Now | undefined, undoer: Undoer): Partial<Verdict> {
  const { left, since } = change;
  // A create of unknown outcome has failed, if the node is older than it.
  const wasThere = since !== undefined && !left[0] && now?.stat && now.stat.czxid <= since;
  return !now || wasThere ? {} : { action: 'delete', conflict: conflictOf(change, now, undoer) };
}

/** `now` is undefined for a node that is missing. */
export function judge(change: Change, now: Now | undefined, undoer: Undoer): Verdict {
  const { path, old } = change;
  if (old === 'unreadable') return { path, change, now, loss: UNREADABLE };
  const { action, conflict, loss, value, acl } = old
    ? judgeExisting(change, old, now, undoer)
    : judgeNew(change, now, undoer);
  return { path, change, now, action, conflict, loss, value, acl };
}
