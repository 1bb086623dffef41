import { addsText, KEY, type Keys } from './keys.ts';
import type { Frame } from './line-view.ts';

/** Ctrl-R: the newest line that holds what is typed. */
export class HistorySearch {
  private query = '';
  private found: string | undefined;
  private isFailing = false;
  /** Newest first, each once. */
  private readonly lines: string[];

  constructor(history: readonly string[]) {
    this.lines = [...new Set(history)];
  }

  /** The line that was found last, with the cursor on the match. */
  get frame(): Frame {
    const { query, found = '', isFailing } = this;
    const text = `(${isFailing ? 'not found' : 'search'}: ${query.slice(-40)}) `;
    return { label: { text, tone: isFailing ? 'bad' : 'dim' }, line: found, cursor: Math.max(0, found.indexOf(query)) };
  }

  /** Returns false for a key that ends the search. */
  press(keys: Keys): boolean {
    const at = this.lines.indexOf(this.found ?? '');
    if (addsText(keys)) this.find(this.query + keys.text, at);
    else if (keys.text === KEY.ctrlR) this.find(this.query, at + 1);
    else if (keys.text === '\x7f' || keys.text === '\b') this.find(this.query.replace(/.$/su, ''), 0);
    else return false;
    return true;
  }

  private find(query: string, from: number): void {
    const found = this.lines.find((line, i) => i >= from && line.includes(query));
    this.query = query;
    this.isFailing = found === undefined;
    this.found = found ?? this.found;
  }
}
