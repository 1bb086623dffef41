// biome-ignore-all lint/suspicious/noControlCharactersInRegex: keys arrive as control characters
import { Queue } from '../../base/queue.ts';
import { sleep } from '../../base/time.ts';

/** A run of text, or one control key. */
export interface Keys {
  text: string;
  pasted: boolean;
  /** It goes into the line as it is, whatever it holds. */
  isLiteral: boolean;
}

export const KEY = {
  enter: '\r',
  tab: '\t',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlG: '\x07',
  ctrlL: '\x0c',
  ctrlR: '\x12',
  ctrlZ: '\x1a',
};

/** A terminal that has been sent `on` puts `start` and `end` around a paste. */
export const PASTE = { start: '\x1b[200~', end: '\x1b[201~', on: '\x1b[?2004h', off: '\x1b[?2004l' };

const CONTROL_KEY = /(\x1b(?:\[[\d;]*[~A-Za-z]|O[A-Z]|[a-z\x7f])|[\x00-\x1f\x7f])/;
const isControl = (text: string): boolean => /^[\x00-\x1f\x7f]/.test(text);

/** Whether the keys add to the line, rather than edit it. */
export const isText = ({ text, isLiteral }: Keys): boolean => isLiteral || !isControl(text);

const isCtrlC = ({ text, pasted }: Keys): boolean => text === KEY.ctrlC && !pasted;

/** The lines that keys make up. The last one has no line end yet. */
function* linesOf(held: Queue<Keys>): Generator<string> {
  let line = '';
  for (let i = 0; i < held.length; i++) {
    const keys = held.at(i) as Keys;
    if (isText(keys)) line += keys.text;
    else if (keys.text === KEY.enter) {
      yield line;
      line = '';
    }
  }
  yield line;
}

/** How long input has to pause for a paste to count as over, where the terminal does not mark pastes. */
const QUIET_MS = 150;
/** The same for a marked paste, in case its end mark never comes. */
const LOST_MARK_MS = 5000;
const POLL_MS = 10;
/** Nobody types so many characters within one read. */
const LONG_READ = 256;

/** Splits input into keys, and holds what arrives while a command runs, so that a pasted block is read line by line. */
export class Keyboard {
  /** A command is running, rather than a line being edited. */
  isBusy = false;
  /** How many lines have been dropped since the prompt last said so. */
  dropped = 0;
  private held = new Queue<Keys>();
  private reader: ((keys: Keys | undefined) => void) | undefined;
  private inPaste = false;
  private marksPastes = false;
  private afterCr = false;
  private afterLongRead = false;
  /** The start of a paste mark that a read cut in two. */
  private partialMark = '';
  private lastInput = 0;
  private ended = false;

  /** `interrupt` is for Ctrl-C while a command is running, and `suspend` for Ctrl-Z. */
  constructor(private readonly on: { interrupt(): void; suspend(): void }) {}

  /** Takes what the terminal sends. */
  receive(chunk: string): void {
    const pause = Date.now() - this.lastInput;
    this.lastInput += pause;
    // Ctrl-C has to work even if an end mark is lost.
    if (chunk === KEY.ctrlC) this.inPaste = false;
    const input = this.withWholeMarks(this.afterCr ? chunk.replace(/^\n/, '') : chunk).replace(/\r\n|\n/g, KEY.enter);
    // Nobody types two lines within one read either.
    const isLong = input.length >= LONG_READ;
    const isBlock = isLong || (this.afterLongRead && pause < QUIET_MS) || input.slice(0, -1).includes(KEY.enter);
    this.afterCr = chunk.endsWith('\r');
    this.afterLongRead = isLong && !this.inPaste && !input.includes(PASTE.start);
    for (const part of input.split(/(\x1b\[20[01]~)/)) {
      this.marksPastes ||= part === PASTE.start;
      if (part === PASTE.start || part === PASTE.end) this.inPaste = part === PASTE.start;
      else if (this.inPaste) this.receivePasted(part);
      else this.receiveUnmarked(part, isBlock);
    }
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

  /** Resolves once a paste has arrived in full. Without marks, only the caller can tell that one has begun. */
  async pasteEnded(isInPaste: boolean): Promise<void> {
    const patience = (): number => (this.inPaste ? LOST_MARK_MS : isInPaste && !this.marksPastes ? QUIET_MS : 0);
    while (Date.now() - this.lastInput < patience()) await sleep(POLL_MS);
  }

  linesAhead(): Iterable<string> {
    return linesOf(this.held);
  }

  /** Runs `ask` on keys that are typed from now on. What came earlier is kept for afterwards. */
  async withFreshKeys<T>(ask: (next: () => Promise<Keys | undefined>) => Promise<T>): Promise<T> {
    while (this.hasMore && Date.now() - this.lastInput < QUIET_MS) await sleep(POLL_MS);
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

  private withWholeMarks(chunk: string): string {
    const input = this.partialMark + chunk;
    const tail = input.slice(input.lastIndexOf('\x1b'));
    const mayBeMark = tail.length < PASTE.end.length && [PASTE.start, PASTE.end].some((mark) => mark.startsWith(tail));
    const [start, end] = [input.lastIndexOf(PASTE.start), input.lastIndexOf(PASTE.end)];
    const isInPaste = start === end ? this.inPaste : start > end;
    // Outside a paste, a shorter one is more likely the Esc key.
    this.partialMark = mayBeMark && (isInPaste || tail.length > 3) ? tail : '';
    return input.slice(0, input.length - this.partialMark.length);
  }

  private receivePasted(input: string): void {
    for (const text of input.split(/(\r)/))
      if (text) this.deliver({ text, pasted: true, isLiteral: text !== KEY.enter });
  }

  private receiveUnmarked(input: string, isBlock: boolean): void {
    for (const text of input.split(CONTROL_KEY)) {
      const pasted = isBlock && text !== KEY.ctrlC;
      if (text === KEY.ctrlZ) this.on.suspend();
      else if (text) this.deliver({ text, pasted, isLiteral: pasted && (text === KEY.tab || !isControl(text)) });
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
