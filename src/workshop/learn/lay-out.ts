import { unbreakables } from '../../shell/formats/layout.ts';
import type { Piece, Tone } from '../../shell/result.ts';
import { widthOf } from '../../shell/values/width.ts';
import { type Prose, type Span, textOf } from './prose.ts';

const CLOSING = /^[.,;:!?)\uff0c\u3002\uff1b\uff1a\u3001\uff1f\uff01\uff09\u201d]+ */;

const STOP_AFTER_PATH = /( \/[!-~\u2026]*)[.\u3002]$/;

const paragraphsOf = (prose: Prose): Span[][] => {
  const paragraphs: Span[][] = [[]];
  for (const { text, isCode } of prose)
    for (const [i, part] of text.split('\n').entries()) {
      if (i > 0) paragraphs.push([]);
      if (part) paragraphs.at(-1)?.push({ text: part, isCode });
    }
  return paragraphs;
};

/** Whatever touches a command or a path gets typed with it. So a blank goes between, and a last full stop goes altogether. */
function setApart(spans: Span[]): Span[] {
  const isLastStop = spans.at(-2)?.isCode && /^[.\u3002]$/.test(spans.at(-1)?.text ?? '');
  return (isLastStop ? spans.slice(0, -1) : spans).map((span, i, all) => {
    if (span.isCode) return span;
    const text = i === all.length - 1 ? span.text.replace(STOP_AFTER_PATH, '$1') : span.text;
    const before = all[i - 1]?.isCode && !/^\s/.test(span.text) ? ' ' : '';
    const after = all[i + 1]?.isCode && !/\s$/.test(span.text) ? ' ' : '';
    return { text: before + text + after, isCode: false };
  });
}

/** The runs between which a line may break. */
function runsOf(spans: Span[]): Span[][] {
  const runs: Span[][] = [];
  for (const span of spans) {
    if (span.isCode) {
      runs.push([span]);
      continue;
    }
    // Blanks and closing punctuation stay with what they follow.
    const [blanks] = /^ */.exec(span.text) as RegExpExecArray;
    const tail = runs.length > 0 ? blanks + (CLOSING.exec(span.text.slice(blanks.length))?.[0] ?? '') : '';
    if (tail) runs.at(-1)?.push({ text: tail, isCode: false });
    for (const text of unbreakables(span.text.slice(tail.length))) runs.push([{ text, isCode: false }]);
  }
  return runs;
}

/** Neighbouring spans of text as one, so that a filled blank is no place to break. */
function merged(spans: Span[]): Span[] {
  const whole: Span[] = [];
  for (const span of spans) {
    const last = whole.at(-1);
    if (last?.isCode === span.isCode) last.text += span.text;
    else whole.push({ ...span });
  }
  return whole;
}

function broken(spans: Span[], width: number): Span[][] {
  // An indented line is one that the teacher has laid out.
  if (spans[0]?.text.startsWith(' ')) return [spans];
  const lines: Span[][] = [[]];
  let used = 0;
  for (const run of runsOf(spans)) {
    const text = textOf(run);
    const needed = widthOf(text.trimEnd());
    if (used > 0 && used + needed > width) {
      lines.push([]);
      used = 0;
    }
    lines[lines.length - 1].push(...run);
    used += needed + text.length - text.trimEnd().length;
  }
  return lines;
}

/** Prose as lines of at most `width` columns, with `lead` before the first and the others hanging under it. */
export function layOut(prose: Prose, width: number, tone?: Tone, lead = ''): Piece[] {
  if (prose.length === 0) return [];
  const indent = widthOf(lead);
  return paragraphsOf(prose)
    .flatMap((paragraph) => broken(setApart(merged(paragraph)), width - indent))
    .map((line, i) => {
      const spans = merged([{ text: i === 0 ? lead : ' '.repeat(indent), isCode: false }, ...line]);
      spans[spans.length - 1].text = spans[spans.length - 1].text.trimEnd();
      return { line: textOf(spans), spans: spans.map(({ text, isCode }) => ({ text, tone: isCode ? 'code' : tone })) };
    });
}
