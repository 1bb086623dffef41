import type { Terminal } from '../capabilities.ts';
import type { Printer, Stream } from '../formats/printer.ts';
import { cellsOf } from '../values/width.ts';
import { Conduit } from './conduit.ts';
import type { Device, Printing, PromptEnvironment, Screen } from './device.ts';

/** Output waits so long to see whether it outgrows the screen. A slow command's is shown meanwhile. */
const HOLD_MS = 150;

// biome-ignore lint/suspicious/noControlCharactersInRegex: colours take no room
const COLOURS = /\x1b\[[\d;]*m/g;

/** A line's output: on the screen while it fits, and all of it in the pager once it does not. */
export class Paging implements Terminal {
  readonly printer: Printer;
  private isOn = true;
  private written: { stream: Stream; content: string | Buffer }[] = [];
  /** How many of those are on the screen. */
  private shown = 0;
  private rows = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private pager: Conduit | undefined;
  private readonly afterwards: (() => void)[] = [];

  /** `onQuit` is called if the user leaves the pager before the output has ended. */
  static ifPossible(
    { programs, printer, terminal }: PromptEnvironment,
    { printing, screen }: Device,
    onQuit: () => void,
  ): Paging | undefined {
    const page = programs?.page;
    if (!page || !printing?.streams.stdout.isTerminal) return undefined;
    const openPager = (): Conduit => new Conduit((pieces) => terminal.lend(() => page(pieces)), onQuit);
    return new Paging(printing, printer, terminal, screen, openPager);
  }

  private constructor(
    { streams, printerFor }: Printing,
    direct: Printer,
    private readonly terminal: Terminal,
    private readonly screen: Screen,
    private readonly openPager: () => Conduit,
  ) {
    const held = (stream: Stream): Stream =>
      stream.isTerminal ? { isTerminal: true, write: (content) => this.write(stream, content) } : stream;
    const paged = printerFor({ stdout: held(streams.stdout), stderr: held(streams.stderr) }, false);
    // The user may never page as far as a failure or an event, so those are shown after the pager.
    const lasting = (print: (printer: Printer) => void): unknown =>
      this.pager ? this.afterwards.push(() => print(direct)) : print(paged);
    this.printer = {
      result: (result, origin) => paged.result(result, origin),
      echo: (prompt, text, origin) => paged.echo(prompt, text, origin),
      failure: (error, origin) => lasting((printer) => printer.failure(error, origin)),
      event: (event, session) => lasting((printer) => printer.event(event, session)),
      notice: (message) => lasting((printer) => printer.notice(message)),
      hint: (text) => lasting((printer) => printer.hint(text)),
    };
  }

  get columns(): number {
    return this.screen.columns;
  }

  async confirm(question: string): Promise<boolean> {
    await this.release();
    return this.terminal.confirm(question);
  }

  async lend<T>(use: () => Promise<T>): Promise<T> {
    await this.release();
    return this.terminal.lend(use);
  }

  visit(open: Parameters<Terminal['visit']>[0]): Promise<void> {
    return this.terminal.visit(open);
  }

  turnOff(): void {
    this.isOn = false;
  }

  whenBlocked(): Promise<void> | undefined {
    return this.pager?.whenBlocked();
  }

  /** Shows what is held, or waits for the pager to end. Later output starts a new page. */
  async release(): Promise<void> {
    this.show();
    await this.pager?.close();
    for (const print of this.afterwards.splice(0)) print();
    Object.assign(this, { written: [], shown: 0, rows: 0, pager: undefined });
  }

  private write(stream: Stream, content: string | Buffer): void {
    if (!this.isOn || this.pager) {
      (this.pager ?? stream).write(content);
      return;
    }
    this.written.push({ stream, content });
    this.timer ??= setTimeout(() => this.show(), HOLD_MS);
    this.rows += this.rowsOf(content.toString());
    // The prompt needs a row too.
    if (this.rows < this.screen.rows) return;
    this.pager = this.openPager();
    for (const each of this.written.splice(0)) this.pager.write(each.content);
  }

  private rowsOf(text: string): number {
    const { columns, rows } = this.screen;
    const lines = text.replace(COLOURS, '').replace(/\n$/, '').split('\n', rows);
    const cells = (line: string): number => cellsOf(line.slice(0, 2 * columns * rows), columns);
    return lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(cells(line) / columns)), 0);
  }

  private show(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { stream, content } of this.written.slice(this.shown)) stream.write(content);
    this.shown = this.written.length;
  }
}
