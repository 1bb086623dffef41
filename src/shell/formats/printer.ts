import type { Failure } from '../../base/failure.ts';
import type { WatchEvent } from '../../client/watches.ts';
import type { Result } from '../result.ts';

export const FORMATS = ['classic', 'modern', 'json'] as const;

export type Format = (typeof FORMATS)[number];

/** One of the two streams that results go to. */
export interface Stream {
  readonly isTerminal: boolean;
  write(content: string | Buffer): void;
}

export interface Streams {
  stdout: Stream;
  stderr: Stream;
}

/** Which line something came from. */
export interface Origin {
  command?: string;
  /** Its number in a script. */
  line?: number;
}

/** Turns what happens into output, in one format. */
export interface Printer {
  readonly format?: Format;
  result(result: Result, origin: Origin): void;
  failure(error: Failure, origin: Origin): void;
  /** `session` is given once a shell has several. In text, an event that `isAside` is kept off standard output. */
  event(event: WatchEvent, session?: string, isAside?: boolean): void;
  /** `text` has had its passwords masked. */
  echo(prompt: string, text: string, origin: Origin): void;
  /** News that belongs to no line, and is no failure. */
  notice(message: string): void;
  /** Advice for a person, which only a terminal gets. It is translated here, unless it has blanks for `say` to fill. */
  hint(text: string): void;
}

/** The printer that this run, or a one-shot with its options, would use for these streams. */
export type PrinterFactory = (streams: Streams, isOneShot: boolean) => Printer;

export const SILENT: Printer = { result() {}, failure() {}, event() {}, echo() {}, notice() {}, hint() {} };
