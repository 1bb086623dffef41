import type { Terminal } from '../capabilities.ts';
import type { Environment } from '../context.ts';
import type { PrinterFactory, Streams } from '../formats/printer.ts';
import type { Paint } from '../result.ts';

/** At the prompt there is always someone to ask. */
export type PromptEnvironment = Environment & { terminal: Terminal };

/**
 * What a prompt runs on: a real terminal, or one in a page. Its owner also passes input to `Prompt.keyboard`, and
 * prints between `Prompt.hide` and `Prompt.show`.
 */
export interface Device {
  readonly screen: Screen;
  readonly paint: Paint;
  readonly history: HistoryStore;
  /** An editor with an empty line. `history` is for its arrow keys, newest first. */
  newEditor(history: readonly string[]): LineEditor;
  /** Resolves once all that has been printed is on the screen. */
  drained?(): Promise<void>;
  /** Lets another program have the screen and the keyboard. */
  lend?<T>(use: () => Promise<T>): Promise<T>;
  /** For pipes, files and the pager. */
  readonly printing?: Printing;
  /** For Ctrl-Z. */
  suspend?(): void;
}

/** Where output goes, and how to print it elsewhere. */
export interface Printing {
  streams: Streams;
  printerFor: PrinterFactory;
}

/** It takes ANSI sequences, starts a new row at `\n`, and wraps its lines anew when it is resized. */
export interface Screen {
  readonly columns: number;
  readonly rows: number;
  write(text: string): void;
}

/** Applies editing keys to a line, and draws nothing. It never gets Enter, Tab, Ctrl-C, Ctrl-L or Ctrl-R. */
export interface LineEditor {
  readonly line: string;
  /** An index into `line`. */
  readonly cursor: number;
  /** A few typed characters, or one control key as a terminal sends it. */
  press(keys: string): void;
  set(line: string, cursor: number): void;
}

/** Keeps the history between runs. */
export interface HistoryStore {
  /** Newest first. */
  readonly lines: readonly string[];
  /** `line` has had its passwords masked. */
  save(line: string): void;
}
