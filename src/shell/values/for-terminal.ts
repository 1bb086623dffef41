import { isUtf8 } from '../../base/utf8.ts';

const hexEscapes = (bytes: Buffer): string => bytes.toString('hex').replace(/../g, '\\x$&');

// Controls other than newline and tab, and the marks that reorder text.
const UNSAFE = /[^\n\t -~\xa0-\u061b\u061d-\u200d\u2010-\u2029\u202f-\u2065\u206a-\uffff]/g;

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

/** The same for a name, whose line ends and tabs would break up the row that it stands in. */
export const forOneLine = (text: string): string =>
  forTerminal(text).replace(/[\n\t]/g, (character) => hexEscapes(Buffer.from(character)));

/** Such text takes one column for each character. */
export const isAscii = (text: string): boolean => !/[^ -~]/.test(text);
