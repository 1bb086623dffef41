import stringWidth from 'string-width';
import { isAscii } from './for-terminal.ts';

const characterWidths = new Map<string, number>();

/** How many columns text takes. The library is slow, so it is not asked about ASCII, nor twice about a character. */
export function widthOf(text: string): number {
  if (isAscii(text)) return text.length;
  if (text.length > 2) return stringWidth(text);
  const width = characterWidths.get(text) ?? stringWidth(text);
  characterWidths.set(text, width);
  return width;
}

/** How many cells the rows hold up to the end of `text`. A wide character does not fit into a row's last cell. */
export function cellsOf(text: string, columns: number): number {
  let cells = 0;
  for (const character of text) {
    const width = character <= '~' ? 1 : widthOf(character);
    cells += width === 2 && (cells + 1) % columns === 0 ? 3 : width;
  }
  return cells;
}

/** As many of the first characters as fit into `columns`. */
export function fitting(characters: string[], columns: number): string[] {
  let used = 0;
  const end = characters.findIndex((character) => {
    used += widthOf(character);
    return used > columns;
  });
  return end === -1 ? characters : characters.slice(0, end);
}
