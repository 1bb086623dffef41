import type { Paint, Tone } from '../result.ts';
import { forOneLine } from '../values/for-terminal.ts';
import { cellsOf, fitting } from '../values/width.ts';
import type { Screen } from './device.ts';

/** What stands before the line. */
export interface Label {
  text: string;
  tone: Tone;
}

export interface Frame {
  label: Label;
  line: string;
  cursor: number;
  /** Shown in grey after the line, as far as its row has room. */
  hint?: string;
}

export const CLEAR_SCREEN = '\x1b[H\x1b[2J';
const CLEAR_BELOW = '\x1b[J';
/** How much of an entered line stays on the screen. */
const KEPT_CELLS = 10_000;

const visible = (text: string): string => forOneLine(text.replaceAll('\t', '    '));

/** As much of one end of `text` as fits, with … for the rest. The time that it takes follows the room alone. */
function clipped(text: string, room: number, end: 'start' | 'end'): string {
  const most = 2 * Math.max(room, 1);
  const part = visible(end === 'start' ? text.slice(0, most) : text.slice(-most));
  if (text.length <= most && part.length * 2 <= room) return part;
  const characters = end === 'start' ? [...part] : [...part].reverse();
  if (text.length <= most && fitting(characters, room).length === characters.length) return part;
  const kept = [...fitting(characters.slice(0, -1), room - 1), '…'];
  return (end === 'start' ? kept : kept.reverse()).join('');
}

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '');

/** Lines as they stay on the screen once they have been entered. */
export function asEntered({ text, tone }: Label, lines: readonly string[], paint: Paint): string {
  const lead = paint(tone, text);
  return lines.map((line) => `${lead}${clipped(line, KEPT_CELLS, 'start')}\n`).join('');
}

/** Draws the line that is being edited. Never more than a screenful, since the cursor cannot go above the screen. */
export class LineView {
  /** The text on either side of the cursor. Rows are worked out from it when needed, so a resize does no harm. */
  private drawn: { before: string; after: string } | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly paint: Paint,
  ) {}

  draw({ label, line, cursor, hint = '' }: Frame, room = this.screenful(label)): void {
    const { drawn, screen, paint } = this;
    const { columns } = screen;
    const lead = visible(label.text);
    const [head, tail] = [line.slice(0, cursor), line.slice(cursor)];
    const shownHead = clipped(head, room - Math.min(Math.floor(room / 2), tail.length * 2), 'end');
    const before = lead + shownHead;
    const after = clipped(tail, room - cellsOf(shownHead, columns), 'start');
    const [at, end] = [cellsOf(before, columns), cellsOf(before + after, columns)];
    const rest = columns - 1 - (end % columns);
    const shownHint = rest > 1 ? clipped(hint, rest, 'start') : '';
    const hasOnlyGrown = drawn?.after === '' && before.startsWith(drawn.before) && drawn.before.length >= lead.length;
    let output = hasOnlyGrown
      ? before.slice(drawn.before.length)
      : this.erasure() + paint(label.tone, lead.trimEnd()) + before.slice(lead.trimEnd().length);
    // After a full row, the cursor moves to the next one only when something is written there.
    const beyond = shownHint ? paint('dim', shownHint) : end % columns === 0 ? ' ' : '';
    output += after + beyond + CLEAR_BELOW;
    if (after || beyond)
      output += `${up(Math.floor(end / columns) - Math.floor(at / columns))}\x1b[${(at % columns) + 1}G`;
    screen.write(output);
    this.drawn = { before, after };
  }

  /** Leaves the line on the screen, from its start and without a hint, and goes below it. */
  leave({ label, line }: Frame, mark = ''): void {
    const kept = clipped(line, KEPT_CELLS, 'start') + mark;
    this.draw({ label, line: kept, cursor: kept.length }, 2 * KEPT_CELLS);
    const isAtRowStart = cellsOf(visible(label.text) + kept, this.screen.columns) % this.screen.columns === 0;
    this.screen.write(isAtRowStart ? CLEAR_BELOW : '\n');
    this.forget();
  }

  erase(): void {
    if (this.drawn) this.screen.write(this.erasure());
    this.forget();
  }

  /** The cursor is no longer in what was drawn. */
  forget(): void {
    this.drawn = undefined;
  }

  private screenful({ text }: Label): number {
    const { columns, rows } = this.screen;
    return Math.max(columns, (columns - 1) * (rows - 1) - cellsOf(visible(text), columns));
  }

  private erasure(): string {
    const { columns } = this.screen;
    return `${up(Math.floor(cellsOf(this.drawn?.before ?? '', columns) / columns))}\r${CLEAR_BELOW}`;
  }
}
