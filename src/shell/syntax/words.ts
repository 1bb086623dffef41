import { describeLookAlike } from '../../base/look-alikes.ts';
import { forOneLine } from '../values/for-terminal.ts';

export interface Word {
  text: string;
  /** A quoted word is never an option or a comment. */
  quoted: boolean;
  /** The exact bytes of a `$'…'` word, which need not be text. */
  bytes?: Buffer;
  /** What is wrong with it. Reported only if the word turns out not to be in a comment. */
  fault?: string;
  /** The line ends before its closing quote. */
  isOpen?: boolean;
  /** The user's own shell has split it off, as it does zksh's options. */
  isFromShell?: boolean;
  /** Where it starts in the line. */
  start: number;
}

/** `zkcli` is zkCli's rule alone: no comments, no `$'…'`, no pasted prompts. */
export type Dialect = 'zksh' | 'zkcli';

const PASTED_PROMPT =
  /^\s{0,80}(?:zk(?:\([^\s)]{1,80}\))?(?::\/[^>]{0,1024})?>|\[zk(?:shell)?[:\uff1a].{0,1024}?\d\](?![:,(]))\s?/;

export const withoutPrompt = (line: string): string => line.replace(PASTED_PROMPT, '');

const BARE_WORD = /[^ \t-\r]+/y;

const isBlank = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

/** Blanks separate; a word that starts with a quote runs to the same quote; nothing else is special. */
export function splitWords(line: string, dialect: Dialect = 'zksh'): Word[] {
  const words: Word[] = [];
  for (let at = 0; at < line.length; ) {
    const first = line[at];
    if (isBlank(line.charCodeAt(at))) {
      at++;
    } else if (first === '"' || first === "'" || (first === '$' && line[at + 1] === "'" && dialect === 'zksh')) {
      at = takeQuoted(line, at, dialect, words);
    } else {
      BARE_WORD.lastIndex = at;
      BARE_WORD.test(line);
      const end = BARE_WORD.lastIndex;
      words.push({ text: line.slice(at, end), quoted: false, start: at });
      at = end;
    }
  }
  return words;
}

/** Adds the quoted word that starts at `at`, and returns where it ends. */
function takeQuoted(line: string, at: number, dialect: Dialect, words: Word[]): number {
  const [word, end] = line[at] === '$' ? escapedWord(line, at) : quotedWord(line, at);
  const quote = line[at] === '"' ? '"' : "'";
  if (end === -1) {
    const slip = describeLookAlike(word.text, quote);
    word.fault = `The ${quote} quote at column ${at + 1} is never closed${slip ? `. ${slip}` : ''}`;
  } else if (end < line.length && !isBlank(line.charCodeAt(end)) && !(dialect === 'zkcli' && line[end - 2] !== '\\')) {
    word.fault ??=
      describeLookAlike(line[end], ' ') ??
      `Text follows the closing ${quote} quote at column ${end}. A backslash does not escape a quote: ` +
        `use the other kind of quote around the word, or $'…'`;
  }
  word.quoted = dialect === 'zksh';
  word.isOpen = end === -1;
  words.push(word);
  return end === -1 ? line.length : end;
}

/** Returns the word and where it ends, or -1 if it is left open. */
function quotedWord(line: string, start: number): [Word, number] {
  const close = line.indexOf(line[start], start + 1);
  const text = line.slice(start + 1, close === -1 ? undefined : close);
  return [{ text, quoted: true, start }, close === -1 ? -1 : close + 1];
}

const ESCAPES: Record<string, number> = { n: 10, t: 9, r: 13, "'": 39, '\\': 92 };

/** Runs of text and single bytes, joined. */
function bytesOf(pieces: (string | number)[]): Buffer {
  let size = 0;
  for (const piece of pieces) size += typeof piece === 'string' ? Buffer.byteLength(piece) : 1;
  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  for (const piece of pieces) {
    if (typeof piece === 'string') at += bytes.write(piece, at);
    else bytes[at++] = piece;
  }
  return bytes;
}

function escapedWord(line: string, start: number): [Word, number] {
  const special = /\\x[0-9a-fA-F]{2}|\\.?|'|$/gs;
  const pieces: (string | number)[] = [];
  let fault: string | undefined;
  for (let at = start + 2; ; at = special.lastIndex) {
    special.lastIndex = at;
    const { 0: found, index } = special.exec(line) as RegExpExecArray;
    if (index > at) pieces.push(line.slice(at, index));
    if (found === "'" || found === '') {
      const bytes = bytesOf(pieces);
      return [{ text: bytes.toString(), quoted: true, bytes, fault, start }, found ? index + 1 : -1];
    }
    const byte = found.length === 4 ? Number.parseInt(found.slice(2), 16) : ESCAPES[found[1]];
    if (byte === undefined)
      fault ??= `Unknown escape at column ${index + 1}; $'…' knows \\n \\t \\r \\xNN \\' and \\\\`;
    pieces.push(byte ?? 0);
  }
}

/** How to type `text` so that it is read as one word, and shows all that it holds. */
export function quoteWord(text: string): string {
  const isVisible = forOneLine(text) === text;
  if (isVisible && /^(?!\$'|["'#|>])\S+$/.test(text)) return text;
  const quote = isVisible && ['"', "'"].find((each) => !text.includes(each));
  return quote ? quote + text + quote : `$'${forOneLine(text.replace(/['\\]/g, '\\$&'))}'`;
}

/** A one-shot's arguments, which are never split again. */
export const asWords = (args: readonly string[]): Word[] =>
  args.map((text) => ({
    text,
    quoted: false,
    isFromShell: true,
    start: 0,
    // Node has already replaced the bytes, so storing the argument would store something else.
    fault: text.includes('\ufffd') ? 'An argument is not valid UTF-8; give such data with --file or set -b' : undefined,
  }));

/** A typed line without its pasted prompt, and its words. Blank lines and comments have none. */
export function readLine(typed: string, dialect: Dialect): { text: string; words: Word[] } {
  const text = dialect === 'zksh' ? withoutPrompt(typed) : typed;
  const first = text.trimStart()[0];
  return { text, words: first === undefined || (first === '#' && dialect === 'zksh') ? [] : splitWords(text, dialect) };
}

export const isYes = (answer: string): boolean => /^\s*y(es)?\s*$/i.test(answer);
