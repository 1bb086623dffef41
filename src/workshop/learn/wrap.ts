import stringWidth from 'string-width';

/** A word and the blanks after it. Chinese may break after any character, but not before its punctuation. */
const UNBREAKABLE =
  /(?:[（“]*\p{Script=Han}|[^\s\p{Script=Han}（“]+|[（“]+[^\s\p{Script=Han}]*)[，。；：、？！）”]* */gu;

/** Breaks paragraphs to `width` columns. An indented line, such as a command, is left as it is. */
export function wrap(text: string, width: number): string {
  const wrapLine = (paragraph: string): string[] => {
    const lines = [''];
    for (const piece of paragraph.match(UNBREAKABLE) ?? []) {
      if (lines.at(-1) && stringWidth(lines.at(-1) + piece.trimEnd()) > width) lines.push('');
      lines[lines.length - 1] += piece;
    }
    return lines.map((line) => line.trimEnd());
  };
  return text
    .split('\n')
    .flatMap((line) => (line.startsWith(' ') ? line : wrapLine(line)))
    .join('\n');
}
