import type { Stat } from '../protocol/stat.ts';
import { align, type Rows } from './formats/align.ts';
import { isAscii } from './values/for-terminal.ts';

export const COLOURS = ['red', 'green', 'yellow', 'blue', 'magenta', 'cyan'] as const;

export type Tone = 'good' | 'bad' | 'warn' | 'dim' | 'strong' | 'accent' | 'code' | (typeof COLOURS)[number];

export type Paint = (tone: Tone, text: string) => string;

export const plain: Paint = (_, text) => text;

/** A piece of text output. A bare string is a line on standard output. */
export type Piece =
  | string
  | {
      /** Text, or a node's value byte for byte. A newline follows unless `raw`. */
      line: string | Buffer;
      stderr?: boolean;
      /** Shown in this format alone. */
      only?: 'classic' | 'modern';
      tone?: Tone;
      raw?: boolean;
      /** The same line in parts, for a terminal to paint each in its own tone. */
      spans?: readonly { text: string; tone?: Tone }[];
      /** A terminal gets it in colours. */
      isJson?: boolean;
    }
  | { stat: Stat; stderr?: boolean; only?: 'classic' };

export type Fields = Record<string, unknown>;

/** What a command has to say, in both forms. The formats decide how it looks and where it goes. */
export interface Result {
  text: readonly Piece[];
  /** One JSON object, or several. Bigints and Buffers are encoded by the format. */
  json?: Fields | readonly Fields[];
  /** A better way to look at this, which only the prompt tells of. */
  hint?: string;
}

/** zkCli sends much that is not an error to standard error. */
export const notice = (line: string): Piece => ({ line, stderr: true });

/** A remark beside the result, which a terminal shows dimmed. */
export const aside = (line: string): Piece => ({ line, stderr: true, tone: 'dim' });

/** The Stat block: on standard output if asked for, else the one that `classic` adds on standard error. */
export const statBlock = (stat: Stat, asked: boolean | undefined): Piece =>
  asked ? { stat } : { stat, stderr: true, only: 'classic' };

export const bracketed = (names: readonly string[]): string => `[${names.join(', ')}]`;

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Such as "/a and 2 other nodes". */
export const andOthers = (paths: readonly string[]): string =>
  paths.length > 1 ? `${paths[0]} and ${counted(paths.length - 1, 'other node')}` : paths[0];

/** Columns and wrapping. What measures text is slow to load, and few commands need it. */
export const loadLayout = () => import('./formats/layout.ts');

/** Rows as aligned columns. A table in ASCII is spared the loading. */
export const table = async (rows: Rows): Promise<string[]> =>
  rows.every((row) => row.every(isAscii)) ? align(rows, (cell) => cell.length) : (await loadLayout()).columns(rows);
