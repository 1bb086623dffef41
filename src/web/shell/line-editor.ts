import type { LineEditor } from '../../shell/prompt/device.ts';

/** Where a key moves the cursor to, given the text on either side of it. */
type Motion = (before: string, after: string) => number;

const graphemes = new Intl.Segmenter();
/** More than any one character takes, so that a long line is not segmented whole. */
const NEARBY = 64;

const start: Motion = () => 0;
const end: Motion = (before, after) => before.length + after.length;
const left: Motion = (before) =>
  before.length - ([...graphemes.segment(before.slice(-NEARBY))].at(-1)?.segment.length ?? 0);
const right: Motion = (before, after) =>
  before.length + (graphemes.segment(after.slice(0, NEARBY)).containing(0)?.segment.length ?? 0);
const wordLeft: Motion = (before) => before.trimEnd().lastIndexOf(' ') + 1;
const wordRight: Motion = (before, after) => before.length + after.search(/(?<=\S)\s|$/);

const byKey = (rows: [Motion, ...string[]][]): Map<string, Motion> =>
  new Map(rows.flatMap(([motion, ...keys]) => keys.map((key) => [key, motion] as const)));

const MOVES = byKey([
  [start, '\x01', '\x1b[H', '\x1bOH'],
  [end, '\x05', '\x1b[F', '\x1bOF'],
  [left, '\x02', '\x1b[D'],
  [right, '\x06', '\x1b[C'],
  [wordLeft, '\x1bb', '\x1b[1;5D', '\x1b[1;3D'],
  [wordRight, '\x1bf', '\x1b[1;5C', '\x1b[1;3C'],
]);

const DELETIONS = byKey([
  [left, '\x7f', '\b'],
  [right, '\x04', '\x1b[3~'],
  [start, '\x15'],
  [end, '\x0b'],
  [wordLeft, '\x17', '\x1b\x7f'],
  [wordRight, '\x1bd'],
]);

/** How far back a key goes in the history. The arrows pass over lines that do not start with what is typed. */
const RECALLS = new Map([
  ['\x1b[A', { step: 1, searches: true }],
  ['\x1b[B', { step: -1, searches: true }],
  ['\x10', { step: 1, searches: false }],
  ['\x0e', { step: -1, searches: false }],
]);

/** The editing keys of Node's readline, which a browser lacks. */
export class PageEditor implements LineEditor {
  line = '';
  cursor = 0;
  /** The new line, then the history, each as it has been edited. */
  private readonly lines: string[];
  private recalled = 0;
  /** What stood before the cursor when a run of arrows began. */
  private searched: string | undefined;

  constructor(history: readonly string[]) {
    this.lines = ['', ...history];
  }

  press(keys: string): void {
    const { line, cursor } = this;
    const [before, after] = [line.slice(0, cursor), line.slice(cursor)];
    const deletedTo = DELETIONS.get(keys)?.(before, after);
    const recall = RECALLS.get(keys);
    if (deletedTo !== undefined) {
      const from = Math.min(cursor, deletedTo);
      this.set(line.slice(0, from) + line.slice(Math.max(cursor, deletedTo)), from);
    } else if (recall) this.recall(recall.step, recall.searches ? (this.searched ?? before) : undefined);
    else if (keys >= ' ') this.set(before + keys + after, cursor + keys.length);
    else this.set(line, MOVES.get(keys)?.(before, after) ?? cursor);
  }

  set(line: string, cursor: number): void {
    this.line = line;
    this.cursor = cursor;
    this.searched = undefined;
  }

  private recall(step: number, searched: string | undefined): void {
    const { lines } = this;
    let wanted = this.recalled + step;
    while (wanted > 0 && wanted in lines && !lines[wanted].startsWith(searched ?? '')) wanted += step;
    if (wanted in lines) {
      lines[this.recalled] = this.line;
      this.recalled = wanted;
      this.set(lines[wanted], lines[wanted].length);
    }
    this.searched = searched;
  }
}
