import { asFailure, type Failure } from '../../base/failure.ts';
import { nextTurn } from '../../base/time.ts';
import { Writer } from '../../protocol/jute.ts';
import type { Stream } from '../formats/printer.ts';

/** Past this many bytes that the reader has not taken, the command waits for it. */
const BACKLOG_LIMIT = 256 * 1024;

/** Takes pieces until they end, or until it has had enough. */
export type Reader = (pieces: AsyncIterable<Buffer>) => Promise<void>;

/** Carries output to a program or a file. The reader starts with the first byte, so a command that fails starts none. */
export class Conduit implements Stream {
  readonly isTerminal = false;
  private readonly held = new Writer();
  private reading: Promise<Failure | undefined> | undefined;
  private isReaderGone = false;
  private isClosed = false;
  private abandoned: Failure | undefined;
  private readonly waiters: (() => void)[] = [];

  /** `onGone` is called if the reader ends before the output does. */
  constructor(
    private readonly reader: Reader,
    private readonly onGone: () => void,
  ) {}

  get hasStarted(): boolean {
    return this.reading !== undefined;
  }

  write(content: string | Buffer): void {
    if (this.isReaderGone || content.length === 0) return;
    if (typeof content === 'string') this.held.rawText(content);
    else this.held.raw(content);
    void this.start();
    this.wake();
  }

  /** A promise to wait for, but only while the reader is behind. */
  whenBlocked(): Promise<void> | undefined {
    const hasRoom = (): boolean => this.isReaderGone || this.held.length < BACKLOG_LIMIT;
    return hasRoom() ? undefined : this.until(hasRoom);
  }

  /** Waits for the reader, and returns how it failed. With `why`, its pieces end in that failure. */
  close(why?: Failure): Promise<Failure | undefined> {
    this.isClosed = true;
    this.abandoned = why;
    this.wake();
    return this.start();
  }

  start(): Promise<Failure | undefined> {
    this.reading ??= this.reader(this.pieces())
      .then(() => undefined, asFailure)
      .finally(() => {
        this.isReaderGone = true;
        this.held.take();
        this.wake();
        if (!this.isClosed) this.onGone();
      });
    return this.reading;
  }

  private async *pieces(): AsyncGenerator<Buffer> {
    for (;;) {
      await this.until(() => this.held.length > 0 || this.isClosed || this.isReaderGone);
      // Results come in runs, and a write for each would take longer than reading them.
      await nextTurn();
      if (this.abandoned) throw this.abandoned;
      if (this.held.length === 0) return;
      const piece = this.held.take();
      this.wake();
      yield piece;
    }
  }

  private async until(condition: () => boolean): Promise<void> {
    while (!condition()) await new Promise<void>((resolve) => this.waiters.push(resolve));
  }

  private wake(): void {
    for (const resolve of this.waiters.splice(0)) resolve();
  }
}
