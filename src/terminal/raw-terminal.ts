import { stripVTControlCharacters } from 'node:util';
import type { Screen } from '../shell/prompt/device.ts';
import type { Keyboard } from '../shell/prompt/keyboard.ts';
import { PASTE } from '../shell/prompt/keys.ts';

/** The terminal in raw mode, which it leaves whenever another program has it. */
export class RawTerminal implements Screen {
  private readonly isDumb = process.env.TERM === 'dumb';
  private isLent = false;
  private ended = false;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  get columns(): number {
    return this.stream.columns || 80;
  }

  get rows(): number {
    return this.stream.rows || 24;
  }

  write(text: string): void {
    this.stream.write(this.isDumb ? stripVTControlCharacters(text) : text);
  }

  /** `onResume` is called when the terminal is ours again after Ctrl-Z. */
  listen(keyboard: Keyboard, onResume: () => void): void {
    this.takeOver();
    process.on('exit', () => this.handBack());
    process.on('SIGCONT', () => {
      if (this.isLent || this.ended) return;
      // However the job was stopped, the user's own shell has reset the terminal meanwhile.
      this.handBack();
      this.takeOver();
      onResume();
    });
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => keyboard.receive(chunk));
    for (const event of ['end', 'error'])
      process.stdin.on(event, () => {
        this.ended = true;
        keyboard.end();
      });
  }

  /** Gives the terminal to another program for a while. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    process.stdin.pause();
    this.handBack();
    this.isLent = true;
    try {
      return await use();
    } finally {
      this.isLent = false;
      // A row of blanks wraps only if the program has left a line unfinished, which the prompt would erase.
      if (this.stream.isTTY && !this.isDumb) this.write(`${' '.repeat(this.columns)}\r\x1b[K`);
      this.takeOver();
      process.stdin.resume();
    }
  }

  suspend(): void {
    if (process.platform === 'win32') return;
    this.handBack();
    // The whole job, as the terminal would. This returns when the job is continued.
    process.kill(0, 'SIGTSTP');
    this.takeOver();
  }

  private takeOver(): void {
    process.stdin.setRawMode(true);
    if (this.stream.isTTY) this.write(PASTE.on);
  }

  private handBack(): void {
    if (this.ended) return;
    if (this.stream.isTTY) this.write(PASTE.off);
    process.stdin.setRawMode(false);
  }
}
