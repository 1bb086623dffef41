import { causeOf } from '../../base/failure.ts';
import { inBackground, type Timer } from '../../base/time.ts';
import type { Credential } from '../../client/login.ts';
import type { Backend } from '../../shell/backend.ts';
import type { Sessions } from '../../shell/sessions.ts';
import { forTerminal } from '../../shell/values/for-terminal.ts';
import { ChangeList } from './change-list.ts';
import type { Status, ToPicture } from './messages.ts';
import { Onlooker } from './onlooker.ts';
import { isSameTree, SessionList } from './session-list.ts';
import { Viewer } from './viewer.ts';

/** What a picture is of. A `Shell` is one. */
export interface Subject {
  /** Read at the start, and again at each `follow`. */
  readonly backend: Backend;
  /** A shell's sessions. They are shown under their names, and the tree is read with the current one's identities. */
  readonly sessions?: Sessions;
  /** Names any other session of an embedded tree. */
  nameOf?(session: bigint): string | undefined;
}

/** One picture's line to the model. */
export interface Attachment {
  /** Takes a `ToModel`. It may come straight from the network. */
  receive(message: unknown): void;
  close(): void;
}

const BEAT_MS = 400;
/** Counted in beats too, so that a process that was suspended does not blame the server. */
const SILENCE = { ms: 1400, beats: 3 };
const RETRY_MS = { first: 500, longest: 4000 };
/** After reading a busy tree it rests several times as long, which leaves the server to its real work. */
const REST = { times: 3, longestMs: 1500, onRealServerMs: 100 };

/**
 * Keeps any number of pictures of one tree up to date. It works in rounds: catch up with the server, count the sessions,
 * read the nodes on screen if the zxid has moved, and send each picture what is new to it.
 */
export class PictureModel {
  private readonly viewers = new Set<Viewer>();
  private readonly changes = new ChangeList();
  private readonly beat = inBackground(setInterval(() => this.onBeat(), BEAT_MS));
  private backend: Backend;
  private sessionList: SessionList;
  private epoch = 0;
  private onlooker: Onlooker | undefined;
  /** An onlooker that is still opening its session. */
  private newcomer: Onlooker | undefined;
  /** Why there is no onlooker, and when to try again. */
  private outage: { cause: string; until: number } | undefined;
  private retryMs = 0;
  private isInRound = false;
  private unansweredBeats = 0;
  private isRoundDue = false;
  private rest: Timer | undefined;
  private readAtZxid: bigint | undefined;
  private latestZxid = 0n;
  private isClosed = false;

  constructor(private subject: Subject) {
    this.backend = subject.backend;
    this.sessionList = this.newSessionList();
  }

  /** Changes are listed from when this returns. If it fails, the model tries again once a picture is attached. */
  async open(): Promise<void> {
    await this.connect();
  }

  attach(send: (message: ToPicture) => void): Attachment {
    const viewer = new Viewer(send);
    this.viewers.add(viewer);
    void Promise.resolve().then(() => send({ type: 'hello' }));
    return {
      receive: (message) => {
        viewer.hear(message);
        if (viewer.isWaiting) this.refresh();
      },
      close: () => void this.viewers.delete(viewer),
    };
  }

  /** Looks now, not at the next beat. Changes to nodes are heard anyway; those to ACLs, sessions and watches are not. */
  refresh(): void {
    clearTimeout(this.rest);
    this.rest = undefined;
    this.wake();
  }

  /** Moves to the subject's present backend, or to another subject, unless it is there already. */
  async follow(subject = this.subject, next = subject.backend): Promise<void> {
    const old = this.backend;
    // Trees in memory all have one name, so only on a server does the same name mean the same tree.
    const isSame = next === old || (!next.embedded && isSameTree(next, old) && next.chroot === old.chroot);
    if (isSame && subject === this.subject) return;
    this.subject = subject;
    this.backend = next;
    this.sessionList = this.newSessionList();
    this.outage = undefined;
    this.startOver();
    await this.disconnect();
    await this.connect().catch(() => {});
    this.refresh();
  }

  close(): Promise<void> {
    this.isClosed = true;
    this.viewers.clear();
    clearInterval(this.beat);
    clearTimeout(this.rest);
    return this.disconnect();
  }

  private startOver(): void {
    this.epoch++;
    this.latestZxid = 0n;
    this.changes.startOver();
  }

  private newSessionList(): SessionList {
    return new SessionList(this.backend, this.subject.sessions, (id) => this.subject.nameOf?.(id));
  }

  private get credentials(): readonly Credential[] {
    const current = this.subject.sessions?.current;
    if (current && isSameTree(current.backend, this.backend)) return current.client.session.credentials;
    return this.onlooker?.credentials ?? this.backend.session.credentials ?? [];
  }

  /** The old onlooker stays until the new one is ready, so that no change goes unheard. */
  private async connect(): Promise<Onlooker> {
    const onlooker: Onlooker = new Onlooker(
      this.backend,
      [...this.credentials],
      (event) => {
        if (onlooker !== this.onlooker) return;
        this.changes.hear(event);
        this.wake();
      },
      () => onlooker === this.onlooker && this.lose(''),
    );
    this.newcomer = onlooker;
    try {
      await onlooker.open();
      if (this.newcomer !== onlooker) throw new Error('The picture has moved on');
    } catch (error) {
      void onlooker.close();
      if (this.newcomer === onlooker) this.lose(causeOf(error));
      throw error;
    }
    // A tree's zxid never goes back, so this server has been reset.
    if (onlooker.client.session.zxid < this.latestZxid) this.startOver();
    else if (this.outage) this.changes.markGap();
    void this.onlooker?.close();
    this.onlooker = onlooker;
    this.newcomer = this.outage = this.readAtZxid = undefined;
    return onlooker;
  }

  private async disconnect(): Promise<void> {
    const leaving = [this.onlooker, this.newcomer];
    this.onlooker = this.newcomer = undefined;
    await Promise.all(leaving.map((onlooker) => onlooker?.close()));
  }

  private lose(cause: string): void {
    this.outage = { cause: forTerminal(cause), until: Date.now() + this.retryMs };
    this.retryMs = Math.min(Math.max(this.retryMs * 2, RETRY_MS.first), RETRY_MS.longest);
    void this.disconnect();
    this.publish('lost');
  }

  private onBeat(): void {
    if (this.viewers.size === 0) return;
    if (this.outage) this.publish('lost');
    else if (this.isInRound || this.newcomer) {
      const silence = Date.now() - (this.onlooker?.client.session.lastHeardAt ?? 0);
      this.publish(++this.unansweredBeats >= SILENCE.beats && silence > SILENCE.ms ? 'silent' : 'live');
    }
    if (!this.isInRound) void this.runRound();
  }

  /** Something has changed: a round follows as soon as the present one, and the rest after it, are over. */
  private wake(): void {
    this.isRoundDue = true;
    if (!this.isInRound && !this.rest) void this.runRound();
  }

  private async runRound(): Promise<void> {
    if (this.isClosed || this.viewers.size === 0 || Date.now() < (this.outage?.until ?? 0)) return;
    this.isInRound = true;
    this.isRoundDue = false;
    let onlooker = this.onlooker;
    try {
      if (!this.newcomer && !onlooker?.hasCredentials(this.credentials)) onlooker = await this.connect();
      if (onlooker) await this.look(onlooker);
    } catch (error) {
      if (onlooker && onlooker === this.onlooker) this.lose(causeOf(error));
    }
    this.isInRound = false;
    if (this.isRoundDue) this.wake();
  }

  private async look(onlooker: Onlooker): Promise<void> {
    const { epoch, sessionList } = this;
    const [zxid, census] = await Promise.all([onlooker.catchUp(), onlooker.census()]);
    const viewers = [...this.viewers];
    const isStale = zxid !== this.readAtZxid && !this.rest;
    if (isStale || viewers.some(({ isWaiting }) => isWaiting)) {
      const startedAt = Date.now();
      onlooker.reader.startRound();
      await Promise.all(viewers.map((viewer) => viewer.read(onlooker, epoch)));
      if (onlooker !== this.onlooker) return;
      this.readAtZxid = zxid;
      this.restAfter(Date.now() - startedAt);
    }
    if (onlooker !== this.onlooker) return;
    this.isRoundDue ||= zxid !== this.readAtZxid;
    this.unansweredBeats = this.retryMs = 0;
    this.latestZxid = zxid;
    sessionList.update(census);
    this.publish('live');
  }

  private restAfter(workMs: number): void {
    const least = this.backend.session.endpoints[0].local ? 0 : REST.onRealServerMs;
    const ms = Math.min(Math.max(workMs * REST.times, least), REST.longestMs);
    clearTimeout(this.rest);
    this.rest = setTimeout(() => {
      this.rest = undefined;
      if (this.isRoundDue) this.wake();
    }, ms);
  }

  private publish(state: Status['state']): void {
    const { address, chroot } = this.backend;
    const hasFeed = this.onlooker?.hasFeed ?? true;
    const status: Status = { state, address, chroot, hasFeed, cause: this.outage?.cause || undefined };
    const frame = {
      status,
      sessions: this.sessionList.view(),
      changes: this.changes.all,
      events: this.sessionList.takeEvents(),
    };
    for (const viewer of this.viewers) viewer.show(frame);
  }
}
