import { causeOf } from '../base/failure.ts';
import type { Timer } from '../base/time.ts';
import { inBackground } from '../base/time.ts';
import { digestId, type Identity, SUPER_SCHEME } from '../protocol/acl.ts';
import { Code, ZkError } from '../protocol/errors.ts';
import { FrameSizeError } from '../protocol/frames.ts';
import { connectReply, connectRequest, NO_PASSWORD } from '../protocol/handshake.ts';
import { MalformedError, type Reader, Writer } from '../protocol/jute.ts';
import type { Link } from '../protocol/link.ts';
import type { Call } from '../protocol/ops.ts';
import { call, MAX_REQUEST, type Op, opByCode, ops, Xid } from '../protocol/ops.ts';
import { SUPER_USER } from '../protocol/permits.ts';
import { inFull } from '../protocol/subnet.ts';
import { eventBody, SYNC_CONNECTED } from '../protocol/watches.ts';
import { JournalFullError } from '../tree/journal.ts';
import { type Caller, withIdentity } from '../tree/permissions.ts';
import { dismissals } from './dismissals.ts';
import { answerWord } from './four-letter-words.ts';
import { handlers } from './handlers.ts';
import { Inbox } from './inbox.ts';
import type { Server } from './server.ts';
import { MAX_TIMEOUT, MIN_TIMEOUT, type ServerSession } from './sessions.ts';
import { Traffic } from './traffic.ts';
import { refuseMalformedMulti } from './writes.ts';

/** Who is at the other end, as the listener knows it. */
export interface Peer {
  address: string;
  port: number;
  /** An in-process link, or a socket that only the tree's owner can reach. */
  local: boolean;
  /** Hears why, if the server ends the link against the client's will. */
  onDismissal?(reason: string): void;
  /** It only looks, for a picture, so its session takes no zxid and is not drawn. */
  isOnlooker?: boolean;
  /** Hears which session the link has opened or resumed. */
  onSession?(id: bigint): void;
  guard?: Guard;
}

/** Keeps a client that is not trusted to its share of the server. */
export interface Guard {
  /** Throws the refusal, if the request may not be carried out. */
  admit(call: Call, connection: Connection): void;
  /** Counts a request, with its own bytes and those of its reply. */
  charge(bytes: number): void;
  /** Milliseconds until the next request may be answered. */
  wait(): number;
}

export const LOCAL_PEER: Peer = { address: '127.0.0.1', port: 0, local: true };

/** Past this many unread bytes of replies, a client's further requests wait. */
const BACKLOG_LIMIT = 1024 * 1024;
/** Waiting requests are still taken in up to here, since the pings that keep the session alive come behind them. */
const INBOX_LIMIT = 8 * 1024 * 1024;
const MAX_IDENTITIES = 256;
const TLS_HELLO = '\x16\x03';

/** A real server answers logins outside its queue: with no zxid, and not at all if they are malformed. */
const isLogin = (op: Op): boolean => op === ops.auth || op === ops.sasl;

/** The server's side of one link: the handshake, then requests in order. */
export class Connection implements Caller {
  readonly server: Server;
  readonly peer: Peer;
  readonly traffic = new Traffic();
  readonly openedAt = Date.now();
  /** What the four-letter word `cons` reports. It has no op until the first request after the handshake. */
  readonly lastAnswer = { op: undefined as Op | undefined, xid: 0, zxid: 0n };
  identities: readonly Identity[];
  /** This link's session. Undefined before the handshake, and after the session has ended or moved. */
  held: ServerSession | undefined;
  private readonly link: Link;
  private readonly inbox = new Inbox();
  private readonly outbox = new Writer();
  /** No more requests are read, and the link ends once the outbox is sent. */
  private finished = false;
  private stalled = false;
  private penalty: Timer | undefined;

  constructor(server: Server, link: Link, peer: Peer) {
    this.server = server;
    this.link = link;
    this.peer = { ...peer, address: inFull(peer.address) };
    this.identities = [{ scheme: 'ip', id: this.peer.address }];
    link.listen({
      data: (chunk) => this.receive(chunk),
      drained: () => this.resumeIfStalled(),
      closed: () => this.release(),
    });
  }

  get session(): bigint {
    return this.held?.id ?? 0n;
  }

  get backlog(): number {
    return this.link.backlog + this.outbox.length;
  }

  /** The memory that this client's slowness takes. */
  get burden(): number {
    return this.backlog + this.inbox.weight;
  }

  notify(type: number, path: string, zxid: bigint): void {
    this.server.census.noteEvent(this, type, path);
    const mark = this.beginReply(Xid.event, zxid, Code.Ok);
    eventBody.write(this.outbox, { type, state: SYNC_CONNECTED, path });
    this.endReply(mark);
  }

  authenticate(scheme: string, credentials: Buffer | null): boolean {
    if (scheme === 'ip') return true;
    if (scheme === SUPER_SCHEME && this.peer.local) {
      this.identities = withIdentity(this.identities, SUPER_USER);
      return true;
    }
    if (scheme !== 'digest' || !credentials || this.identities.length >= MAX_IDENTITIES) return false;
    this.identities = withIdentity(this.identities, { scheme, id: digestId(credentials) });
    return true;
  }

  closeSession(xid: number): void {
    if (this.held) this.server.endSession(this.held, xid);
  }

  /** Ends the link after what is already queued. */
  finish(dismissal?: string): void {
    if (dismissal) this.peer.onDismissal?.(dismissal);
    this.finished = true;
    this.detach();
    this.server.flushSoon(this);
  }

  drop(dismissal?: string): void {
    if (dismissal && !this.finished) this.peer.onDismissal?.(dismissal);
    this.release();
    this.link.destroy();
  }

  /** Sends what is queued. The server calls this only when everything that it reveals is on disk. */
  flush(): void {
    if (this.outbox.length > 0) this.link.send(this.outbox.take());
    this.traffic.answered(this.server.traffic);
    if (this.finished) this.link.end();
  }

  resumeIfStalled(): void {
    if (!this.stalled || this.backlog > BACKLOG_LIMIT) return;
    this.stalled = false;
    this.answerRequests();
    if (this.inbox.weight <= INBOX_LIMIT) this.link.resume();
  }

  private receive(chunk: Buffer): void {
    if (this.finished) return;
    this.inbox.push(chunk);
    if (!this.stalled) this.answerRequests();
    else if (this.held) this.server.sessions.touch(this.held);
    if (this.inbox.weight <= INBOX_LIMIT) return;
    this.link.pause();
    this.server.shedBacklog();
  }

  private detach(): void {
    this.server.watches.forget(this);
    if (!this.held) return;
    if (this.peer.local) this.server.sessions.touch(this.held);
    this.held.connection = undefined;
    this.held = undefined;
  }

  private release(): void {
    this.finished = true;
    this.detach();
    this.server.forget(this);
  }

  private answerRequests(): void {
    try {
      while (!this.finished) {
        if (this.backlog > BACKLOG_LIMIT) {
          this.stalled = true;
          if (this.outbox.length > 8 * BACKLOG_LIMIT) this.server.shedBacklog();
          break;
        }
        if (this.isOverItsRate()) break;
        const frame = this.inbox.nextFrame();
        if (!frame) break;
        const bytes = frame.remaining - this.outbox.length;
        this.traffic.asked();
        if (this.held) this.answer(frame);
        else this.shakeHands(frame);
        this.peer.guard?.charge(bytes + this.outbox.length);
      }
      if (this.held && this.traffic.waiting > 0) this.server.sessions.touch(this.held);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      if (!(error instanceof FrameSizeError)) this.finish(dismissals.foreign);
      else if (this.held) this.finish(dismissals.tooLarge);
      else this.answerLetters(error.letters);
    }
  }

  /** If so, its requests wait, as they do behind replies that it has not read. */
  private isOverItsRate(): boolean {
    const wait = this.peer.guard?.wait();
    if (!wait) return false;
    this.stalled = true;
    clearTimeout(this.penalty);
    this.penalty = inBackground(setTimeout(() => this.resumeIfStalled(), wait));
    return true;
  }

  /** For four bytes that are too large to be a handshake's length. */
  private answerLetters(letters: string): void {
    const answer = answerWord(this.server, letters);
    this.outbox.raw(Buffer.from(answer));
    if (answer) this.finish();
    else this.finish(letters.startsWith(TLS_HELLO) ? dismissals.tls : dismissals.foreign);
  }

  private shakeHands(frame: Reader): void {
    const asked = connectRequest.read(frame);
    // A client that has seen a later zxid must try another server. A local one has no other: its tree was reset, or
    // put back from a copy. That may hold its session, but not what it has done since, so it is told that it expired.
    const isAhead = asked.lastZxid > this.server.tree.lastZxid;
    if (isAhead && !this.peer.local) {
      this.finish(dismissals.ahead(asked.lastZxid));
      return;
    }
    const { sessions } = this.server;
    const timeout = Math.min(Math.max(asked.timeout, MIN_TIMEOUT), MAX_TIMEOUT);
    const resumed = isAhead ? undefined : sessions.resume(asked.sessionId, asked.password);
    const session = asked.sessionId === 0n ? this.server.openSession(timeout, this.peer) : resumed;
    const mark = this.outbox.beginFrame();
    connectReply.write(this.outbox, {
      protocol: 0,
      timeout: session ? timeout : 0,
      sessionId: session?.id ?? 0n,
      password: session ? sessions.passwordOf(session.id) : NO_PASSWORD,
      readOnly: asked.readOnly === undefined ? undefined : false,
    });
    this.endReply(mark);
    if (!session) {
      this.finish(dismissals.unknownSession(asked.sessionId));
      return;
    }
    session.connection?.drop();
    session.connection = this;
    session.timeout = timeout;
    this.held = session;
    this.peer.onSession?.(session.id);
    this.lastAnswer.zxid = this.server.tree.lastZxid;
    this.inbox.allowFramesOf(MAX_REQUEST);
  }

  private answer(frame: Reader): void {
    const xid = frame.int();
    const code = frame.int();
    const op = opByCode.get(code);
    const handler = op && handlers.get(op);
    if (!op || !handler) {
      this.endReply(this.beginReply(xid, -1n, Code.Unimplemented));
      this.finish(dismissals.unknownOp(code));
      return;
    }
    let reply: unknown;
    try {
      const request = this.decode(op, frame, xid);
      this.peer.guard?.admit(call(op, request), this);
      reply = handler(this, request, xid);
    } catch (error) {
      this.refuse(op, xid, error);
      return;
    }
    const mark = this.beginAnswer(op, xid, Code.Ok);
    op.reply.write(this.outbox, reply);
    this.endReply(mark);
  }

  private decode(op: Op, frame: Reader, xid: number): unknown {
    try {
      return op.request.read(frame);
    } catch (error) {
      if (op === ops.multi) refuseMalformedMulti(this, xid);
      throw error;
    }
  }

  private refuse(op: Op, xid: number, error: unknown): void {
    if (error instanceof MalformedError && isLogin(op)) throw error;
    const unexpected = error instanceof MalformedError ? Code.MarshallingError : Code.SystemError;
    const code = error instanceof ZkError || error instanceof JournalFullError ? error.code : unexpected;
    const mark = this.beginAnswer(op, xid, code);
    // Clients ignore an error's body, so it can carry a cause such as a full disk to the tree's own shells.
    if (code === Code.SystemError && this.peer.local) this.outbox.string(causeOf(error));
    this.endReply(mark);
    if (op === ops.auth) this.finish(dismissals.login);
  }

  private beginAnswer(op: Op, xid: number, code: number): number {
    if (isLogin(op)) return this.beginReply(xid, 0n, code);
    const { lastAnswer } = this;
    lastAnswer.op = op;
    lastAnswer.zxid = this.server.tree.lastZxid;
    if (xid >= 0) lastAnswer.xid = xid;
    return this.beginReply(op === ops.ping ? Xid.ping : xid, lastAnswer.zxid, code);
  }

  private beginReply(xid: number, zxid: bigint, code: number): number {
    const mark = this.outbox.beginFrame();
    this.outbox.int(xid);
    this.outbox.long(zxid);
    this.outbox.int(code);
    return mark;
  }

  private endReply(mark: number): void {
    this.outbox.endFrame(mark);
    this.traffic.queued++;
    this.server.flushSoon(this);
  }
}
