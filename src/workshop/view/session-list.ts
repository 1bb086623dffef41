import type { Session } from '../../client/session.ts';
import { kindNames } from '../../client/watches.ts';
import { type Census, LISTED_WATCHES } from '../../protocol/census.ts';
import { isWithin, rebase } from '../../protocol/paths.ts';
import { hex } from '../../protocol/stat.ts';
import { eventName, Watch } from '../../protocol/watches.ts';
import type { Backend } from '../../shell/backend.ts';
import type { NamedSession, Sessions } from '../../shell/sessions.ts';
import { forTerminal } from '../../shell/values/for-terminal.ts';
import type { EventView, SessionsView, SessionView, WatchKind, WatchView } from './messages.ts';

const MOST_SESSIONS = 150;
/** How long another program's session stays in the picture once it has ended. */
const LINGER_MS = 4000;

type Counted = Census['sessions'][number];

const hostsOf = ({ session }: Backend): string => String(session.endpoints.map(({ name }) => name).sort());

/** By their hosts, since a profile can have any name, and credentials must go to no other hosts. */
export const isSameTree = (a: Backend, b: Backend): boolean => a === b || hostsOf(a) === hostsOf(b);

const byName = new Intl.Collator(undefined, { numeric: true });

/** The shell's first session, then the others that have names, then the rest. */
const compare = (a: SessionView, b: SessionView): number =>
  Number(b.name === 'main') - Number(a.name === 'main') ||
  Number(!a.name) - Number(!b.name) ||
  byName.compare(a.name ?? '', b.name ?? '') ||
  (a.id < b.id ? -1 : 1);

/** The sessions on one tree: all that its census counts, and the shell's own as their clients know them. */
export class SessionList {
  private census: Census | undefined;
  private readonly ended = new Map<bigint, { last: Counted; at: number }>();
  private readonly eventsSeen = new WeakMap<Session, number>();
  private events: EventView[] = [];

  constructor(
    private readonly backend: Backend,
    private readonly shellSessions: Sessions | undefined,
    private readonly nameOf: (session: bigint) => string | undefined,
  ) {
    for (const { client } of this.own) this.eventsSeen.set(client.session, client.session.events.count);
  }

  update(census: Census | undefined): void {
    const living = new Set(census?.sessions.map(({ id }) => id));
    for (const last of this.strangers) if (!living.has(last.id)) this.ended.set(last.id, { last, at: Date.now() });
    for (const [id, { at }] of this.ended) if (Date.now() - at > LINGER_MS) this.ended.delete(id);
    this.census = census;
    for (const { session, type, path } of census?.events ?? []) this.noteEvent(session, type, path);
    for (const { session } of census ? [] : this.own.map(({ client }) => client)) {
      for (const { type, path } of session.events.since(this.eventsSeen.get(session) ?? 0))
        this.noteEvent(session.id, type, path);
      this.eventsSeen.set(session, session.events.count);
    }
  }

  /** Those since the last call. */
  takeEvents(): EventView[] {
    return this.events.splice(0);
  }

  view(): SessionsView {
    const all = [
      ...this.own.map((named) => this.ownView(named)),
      ...this.strangers.map((counted) => this.countedView(counted)),
      ...[...this.ended.values()].map(({ last }) => ({
        ...this.countedView({ ...last, watches: [], watchCount: 0 }),
        state: 'CLOSED' as const,
        hasExpired: !last.isConnected || last.timeLeft < 1000,
      })),
    ].sort(compare);
    return { list: all.slice(0, MOST_SESSIONS), unlisted: Math.max(0, all.length - MOST_SESSIONS) };
  }

  private get own(): NamedSession[] {
    return this.shellSessions?.all.filter(({ backend }) => isSameTree(backend, this.backend)) ?? [];
  }

  /** A super user's session that holds nothing is a tool's, such as the one that checks a lesson's goals. */
  private get strangers(): Counted[] {
    const own = new Set(this.own.map(({ client }) => client.session.id));
    const isTool = (each: Counted): boolean => each.isSuperUser && each.ephemerals + each.watchCount === 0;
    return this.census?.sessions.filter((each) => !own.has(each.id) && !isTool(each)) ?? [];
  }

  private countedView(counted: Counted): SessionView {
    const name = this.nameOf(counted.id);
    return {
      id: hex(counted.id),
      name: name && forTerminal(name),
      address: counted.address || undefined,
      state: counted.isConnected ? 'CONNECTED' : 'CONNECTING',
      timeout: counted.timeout,
      timeLeft: counted.timeLeft,
      heartbeat: counted.isLocal ? undefined : counted.packets,
      watches: this.watchViews(counted.watches),
      watchCount: counted.watchCount,
    };
  }

  /** A client keeps its watches while it is cut off, and sets them again when it is back. */
  private ownView(named: NamedSession): SessionView {
    const { session } = named.client;
    const { id, timeout, isAlive } = session;
    const isConnected = session.state.startsWith('CONNECTED');
    const isLocal = session.options.endpoints[0].local;
    const counted = this.census?.sessions.find((each) => each.id === id);
    const byOwnClock = isLocal && isConnected ? timeout : Math.max(0, timeout - (Date.now() - session.lastHeardAt));
    const timeLeft = this.census && !isConnected ? (counted?.timeLeft ?? 0) : byOwnClock;
    const watches = isAlive ? [...session.watches] : [];
    const unconnected = id === 0n ? 'NOT_CONNECTED' : 'CONNECTING';
    return {
      id: hex(id),
      name: named.name,
      state: isAlive ? (isConnected ? 'CONNECTED' : unconnected) : 'CLOSED',
      isCurrent: named === this.shellSessions?.current,
      hasExpired: session.hasExpired || (isAlive && id !== 0n && !isConnected && timeLeft === 0),
      timeout,
      timeLeft: isAlive ? timeLeft : 0,
      heartbeat: isLocal ? undefined : session.lastHeardAt,
      watches: this.watchViews(watches.slice(0, LISTED_WATCHES)),
      watchCount: watches.length,
    };
  }

  private watchViews(watches: readonly { path: string; kinds: number }[]): WatchView[] {
    const { chroot } = this.backend;
    return watches.flatMap(({ path, kinds }) => {
      // Above the chroot, only a recursive watch hears of anything in the picture.
      const isAbove = path !== chroot && isWithin(chroot, path);
      const seen = this.seenAs(isAbove ? chroot : path);
      const names = kindNames(isAbove ? kinds & Watch.recursive : kinds) as WatchKind[];
      return seen ? names.map((kind) => ({ ...seen, kind })) : [];
    });
  }

  private noteEvent(session: bigint, type: number, path: string): void {
    const seen = this.seenAs(path);
    if (seen) this.events.push({ session: hex(session), type: eventName(type), ...seen });
  }

  private seenAs(serverPath: string): { path: string; label: string } | undefined {
    if (!isWithin(serverPath, this.backend.chroot)) return undefined;
    const path = rebase(serverPath, this.backend.chroot, '/');
    return { path, label: forTerminal(path) };
  }
}
