import { Queue } from '../../base/queue.ts';
import { sleep } from '../../base/time.ts';
import { addsText, KEY, KeyDecoder, type Keys } from './keys.ts';

const isCtrlC = ({ text, pasted }: Keys): boolean => text === KEY.ctrlC && !pasted;

/** The lines that keys make up. The last one has no line end yet. */
function* linesOf(held: Queue<Keys>): Generator<string> {
  let line = '';
  for (let i = 0; i < held.length; i++) {
    const keys = held.at(i) as Keys;
    if (addsText(keys)) line += keys.text;
    else if (keys.text === KEY.enter) {
      yield line;
      line = '';
    }
  }
  yield line;
}

const POLL_MS = 10;

/** Holds the keys that arrive while a command runs, so that a pasted block is read line by line. */
export class Keyboard {
  /** A command is running, rather than a line being edited. */
  isBusy = false;
  /** How many lines have been dropped since the prompt last said so. */
  dropped = 0;
  private held = new Queue<Keys>();
  private reader: ((keys: Keys | undefined) => void) | undefined;
  private ended = false;
  private readonly decoder = new KeyDecoder({ keys: (keys) => this.deliver(keys), suspend: () => this.on.suspend() });

  /** `interrupt` is for Ctrl-C while a command is running, and `suspend` for Ctrl-Z. */
  constructor(private readonly on: { interrupt(): void; suspend(): void }) {}

  /** Takes what the terminal sends. */
  receive(chunk: string): void {
    this.decoder.receive(chunk);
  }

  /** The terminal has gone. */
  end(): void {
    this.ended = true;
    this.reader?.(undefined);
  }

  /** The next keys, or undefined once the terminal has gone. */
  next(): Promise<Keys | undefined> {
    const keys = this.held.shift();
    if (keys || this.ended) return Promise.resolve(keys);
    return new Promise((resolve) => {
      this.reader = resolve;
    });
  }

  get hasMore(): boolean {
    return this.held.length > 0;
  }

  /** Drops what was typed or pasted ahead. */
  dropAhead(ahead = this.held): void {
    for (const line of linesOf(ahead)) if (line.trim()) this.dropped++;
    ahead.drain();
  }

  /** Resolves once a paste has arrived in full. */
  async pasteEnded(hasBegun: boolean): Promise<void> {
    while (this.decoder.isPasteArriving(hasBegun)) await sleep(POLL_MS);
  }

  linesAhead(): Iterable<string> {
    return linesOf(this.held);
  }

  /** Takes the whole pasted lines that are waiting, up to the first that is not `wanted`. */
  takePastedLines(wanted: (line: string) => boolean): string[] {
    const { held } = this;
    const lines: string[] = [];
    for (;;) {
      let [line, end] = ['', 0];
      for (let keys = held.at(0); keys?.isLiteral; keys = held.at(++end)) line += keys.text;
      const last = held.at(end);
      if (!last?.pasted || last.text !== KEY.enter || !wanted(line)) return lines;
      lines.push(line);
      for (let i = 0; i <= end; i++) held.shift();
    }
  }

  /** Runs `ask` on keys that are typed from now on. What came earlier is kept for afterwards. */
  async withFreshKeys<T>(ask: (next: () => Promise<Keys | undefined>) => Promise<T>): Promise<T> {
    while (this.hasMore && !this.decoder.isQuiet) await sleep(POLL_MS);
    const earlier = this.held;
    this.held = new Queue();
    const next = async (): Promise<Keys | undefined> => {
      for (let keys = await this.next(); keys; keys = await this.next()) {
        if (isCtrlC(keys)) this.dropAhead(earlier);
        if (!keys.pasted) return keys;
        earlier.push(keys);
      }
      return undefined;
    };
    try {
      return await ask(next);
    } finally {
      for (const keys of this.held.drain()) earlier.push(keys);
      this.held = earlier;
    }
  }

  private deliver(keys: Keys): void {
    const { reader } = this;
    this.reader = undefined;
    if (isCtrlC(keys)) this.dropAhead();
    if (reader) reader(keys);
    else if (isCtrlC(keys) && this.isBusy) this.on.interrupt();
    else this.held.push(keys);
  }
}
