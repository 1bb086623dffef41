import { isUtf8 } from 'node:buffer';
import type { Tone } from '../result.ts';

const hexEscapes = (bytes: Buffer): string => bytes.toString('hex').replace(/../g, '\\x$&');

// Controls other than newline and tab, and the marks that reorder text.
const UNSAFE = /[^\n\t -~\xa0-\u2029\u202f-\u2065\u206a-\uffff]/g;

/** One well-formed multi-byte character, or else one stray byte, in text read as Latin-1. */
const HIGH_BYTES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Content as a terminal may get it: what it would act on, and bytes that are not text, become `\xNN`. */
export function forTerminal(content: string | Buffer): string {
  const decode = (run: string): string => {
    const bytes = Buffer.from(run, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : hexEscapes(bytes);
  };
  const text =
    typeof content === 'string' || isUtf8(content)
      ? content.toString()
      : content.toString('latin1').replace(HIGH_BYTES, decode);
  return text.replace(UNSAFE, (character) => hexEscapes(Buffer.from(character)));
}

export type Paint = (tone: Tone, text: string) => string;

export const plain: Paint = (_, text) => text;

/** Colours, unless `NO_COLOR` or the terminal says otherwise. Chalk is loaded only for a terminal. */
export async function loadPaint(): Promise<Paint> {
  if (process.env.NO_COLOR || process.env.TERM === 'dumb') return plain;
  const { Chalk } = await import('chalk');
  const { red, green, yellow, blue, magenta, cyan, dim, bold } = new Chalk({ level: 1 });
  const styles = {
    good: green,
    bad: red,
    warn: yellow,
    dim,
    strong: bold,
    accent: cyan,
    red,
    green,
    yellow,
    blue,
    magenta,
    cyan,
  };
  return (tone, text) => styles[tone](text);
}
