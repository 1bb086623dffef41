import type { HistoryEntry } from '../protocol/history.ts';

// A subtree is deleted from its leaves up, in many transactions, and no log marks where that began. So deletions below
// a node count as one teardown for as long as nothing shows that the subtree lived on between them.

/** The longest pause in a teardown while nobody writes to the subtree. Going further back then loses nothing. */
const QUIET_PAUSE_MS = 3_600_000;
/** The longest pause in one while other clients go on writing to it. */
const BUSY_PAUSE_MS = 60_000;

/** The transaction that a step belongs to. `before` is the zxid just before it. */
interface Occasion {
  session: bigint;
  time: number;
  before: bigint;
}

/** A subtree as it was before its teardown. */
export interface Whole {
  before: bigint;
  nodesBelow: number;
  /** Writes that reached it during the teardown, and so are not in that moment. */
  laterWrites: number;
  /** The teardown may have begun before the logs do. */
  isUnsure: boolean;
  earlier: HistoryEntry['earlier'];
}

/** Where a teardown began, with its branch's counts at that point. */
type Start = Pick<Branch, 'growth' | 'writes'> & Pick<Whole, 'before' | 'isUnsure'>;

/** A teardown, and its latest deletion. `burst` is where that one's session began to delete without a long pause. */
type Run = Occasion & { start: Start; burst: Start };

/** A node that has lost a descendant. Its counts start at that point. */
class Branch {
  readonly branches = new Map<string, Branch>();
  growth = 0;
  writes = 0;
  /** Deletions by anyone, with no write between them. */
  quiet: Run | undefined;
  /** Each session's own deletions, which go on past what others write. */
  readonly bySession = new Map<bigint, Run>();
  /** The latest of those. A loop of one-shots hands it on from session to session. */
  latest: Run | undefined;
}

const goesOn = (run: Run | undefined, time: number, pause: number): run is Run =>
  run !== undefined && time - run.time <= pause;

function burstOf({ bySession }: Branch, { session, time }: Occasion): Start | undefined {
  const run = bySession.get(session);
  return goesOn(run, time, BUSY_PAUSE_MS) ? run.burst : undefined;
}

/** Follows a history, to tell when each deleted subtree was last whole. */
export class Teardowns {
  private readonly root = new Branch();
  /** The zxid before each open session's first transaction. */
  private readonly sessions = new Map<bigint, bigint>();
  /** The time at which the logs begin or resume, unless they go back to the very first transaction. */
  private blindUntil = Number.NEGATIVE_INFINITY;

  /** What came before `time` is not known. */
  resumeAt(time: number): void {
    this.blindUntil = time;
  }

  sawSession({ session, before }: Occasion): void {
    if (!this.sessions.has(session)) this.sessions.set(session, before);
  }

  closeSession(session: bigint): void {
    this.sessions.delete(session);
  }

  /** A `delete` is a write only where its transaction also made the node. */
  write(path: string, operation: string, { session }: Occasion): void {
    const openedAfter = this.sessions.get(session) ?? 0n;
    let branch: Branch | undefined = this.root;
    for (const name of this.root.branches.size > 0 ? path.slice(1).split('/') : []) {
      branch = branch.branches.get(name);
      if (!branch) return;
      branch.writes++;
      if (operation === 'create') branch.growth++;
      if (operation === 'delete') branch.growth--;
      branch.quiet = undefined;
      // Someone who is deleting a subtree may have to unlock it on the way, but would not put data into it.
      if (operation === 'setAcl') continue;
      branch.bySession.delete(session);
      if (branch.latest && (branch.latest.session === session || openedAfter > branch.latest.before))
        branch.latest = undefined;
    }
  }

  /** Returns the node's subtree as it last was whole, unless it had lost no descendant lately. */
  delete(path: string, occasion: Occasion): Whole | undefined {
    const names = path.slice(1).split('/');
    const own = names.pop() as string;
    let parent = this.root;
    for (const name of names) {
      const branch = parent.branches.get(name) ?? new Branch();
      parent.branches.set(name, branch);
      this.shrink(branch, occasion);
      parent = branch;
    }
    const branch = parent.branches.get(own);
    parent.branches.delete(own);
    const start = branch && this.startOf(branch, occasion);
    if (!start) return undefined;
    const { before, growth, writes, isUnsure } = start;
    const burst = burstOf(branch, occasion) ?? { before: occasion.before, growth: branch.growth };
    const earlier =
      burst.growth < growth && burst.before > before
        ? { nodes: growth - burst.growth, goneAt: burst.before }
        : undefined;
    return { before, nodesBelow: growth - branch.growth, laterWrites: branch.writes - writes, isUnsure, earlier };
  }

  private shrink(branch: Branch, occasion: Occasion): void {
    const { session, time, before } = occasion;
    const { growth, writes, quiet, bySession } = branch;
    const isUnsure = time - this.blindUntil <= BUSY_PAUSE_MS;
    const here = { before, growth, writes, isUnsure };
    const burst = burstOf(branch, occasion) ?? here;
    branch.latest = { session, time, before, burst, start: this.startOf(branch, occasion) ?? here };
    branch.quiet = { session, time, before, burst, start: goesOn(quiet, time, QUIET_PAUSE_MS) ? quiet.start : here };
    branch.growth--;
    // Kept in the order of their latest deletions, so that those that are over come first.
    bySession.delete(session);
    bySession.set(session, branch.latest);
    for (const [other, run] of bySession) {
      if (time - run.time <= BUSY_PAUSE_MS) break;
      bySession.delete(other);
    }
  }

  /** The start of the teardown that a deletion continues, if it continues one. */
  private startOf({ bySession, latest, quiet, growth }: Branch, { session, time }: Occasion): Start | undefined {
    const handedOn = latest && !this.sessions.has(latest.session) ? latest : undefined;
    const run = bySession.get(session) ?? handedOn;
    // A subtree that has grown back to its size, as a queue does, is whole again.
    if (goesOn(run, time, BUSY_PAUSE_MS) && growth < run.start.growth) return run.start;
    return goesOn(quiet, time, QUIET_PAUSE_MS) ? quiet.start : undefined;
  }
}
