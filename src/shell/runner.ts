import { InterruptedError, UnansweredError } from '../client/errors.ts';
import { isUnderQuota, readQuotas } from '../client/quotas.ts';
import type { WatchEvent } from '../client/watches.ts';
import { type Failure, Refusal } from '../protocol/errors.ts';
import { ops, pathOf } from '../protocol/ops.ts';
import { Queue } from '../protocol/queue.ts';
import { type Exchange, isExchange } from './command.ts';
import type { Origin, Printer } from './formats/printer.ts';
import { asFailure, type Plan, plan, readLine, rewordFailure } from './invoke.ts';
import type { Line } from './lines.ts';
import type { Heard } from './observer.ts';
import { ProgressReport } from './progress-report.ts';
import type { Result } from './result.ts';
import { maskLine } from './secrets.ts';
import type { Shell, ShellListener } from './shell.ts';
import { asWords, quoteWord, type Word } from './words.ts';

export interface RunnerOptions {
  /** Its lines have numbers, so a run that is cut short can say how far it got. */
  script?: boolean;
  echo?: boolean;
  stopOnError?: boolean;
  /** Give hints about what was typed. */
  hints?: boolean;
  /** Returns a promise while the reader of the output is behind. */
  backpressure?(): Promise<void> | undefined;
}

/** A line that has started. Slots are printed strictly in order. */
interface Slot extends Origin {
  echo: [prompt: string, text: string] | undefined;
  preface: Result | undefined;
  step: Exchange | undefined;
  pivotal: boolean;
  size: number;
  settled: boolean;
  error: Failure | undefined;
  reply: unknown;
}

/** Lines and characters that may be under way. Enough to keep the session's own window full. */
const WINDOW = { lines: 2048, characters: 4 * 1024 * 1024 };

const exitStatus = (error: Failure): number => (error.kind === 'UnknownCommand' ? 127 : 1);

/**
 * Runs lines so that output and effects equal running them one at a time, while commands that are a single request
 * overlap.
 */
export class Runner implements ShellListener {
  /** That of the first command that failed. */
  status = 0;
  /** That of the latest command. */
  lastStatus = 0;
  /** Whether a line was refused that zkCli would have run. */
  hasRefused = false;
  /** No further line is started. */
  stopped = false;
  isFinished = false;
  /** Called when `stopped` is set, so that a mode can stop waiting for input. */
  onStop: () => void = () => {};
  private readonly shell: Shell;
  private readonly printer: Printer;
  private readonly options: RunnerOptions;
  private readonly hint: ((text: string) => void) | undefined;
  private readonly slots = new Queue<Slot>();
  private readonly progress = new ProgressReport();
  /** Why the run was cut short, to be reported once what is in flight has finished. */
  private cut: Failure | undefined;
  /** What later lines bring is dropped, as if they had never started. */
  private discarding = false;
  private isQuiet = false;
  private wasCommandCut = false;
  private characters = 0;
  private writes = 0;
  private waiter: { lines: number; resolve(): void } | undefined;

  constructor(shell: Shell, printer: Printer, options: RunnerOptions = {}) {
    this.shell = shell;
    this.printer = printer;
    this.options = options;
    this.hint = options.hints ? (text) => printer.hint(text) : undefined;
  }

  event(event: WatchEvent, session?: string): void {
    if (!this.discarding) this.printer.event(event, session);
  }

  lost(error: Failure): void {
    this.cutShort(error);
  }

  /** Starts a line. Returns a promise only if the next line has to wait for it. */
  start({ text: typed, number, fault }: Line): Promise<void> | undefined {
    const { text, words } = readLine(typed, this.shell);
    // A comment is skipped whatever its encoding, since nothing in it is stored.
    return words.length > 0 ? this.begin(words, text, number, fault) : undefined;
  }

  /** Starts a command whose words the user's own shell has already split. */
  startWords(args: readonly string[]): Promise<void> | undefined {
    return this.begin(asWords(args), args.map(quoteWord).join(' '), undefined, undefined, false);
  }

  /** Waits for every line that has started, and reports a run that was cut short. */
  async finish(): Promise<void> {
    await this.until(0);
    const { cut } = this;
    this.isFinished = true;
    // For a command such as `watch`, Ctrl-C is the usual way out.
    const isNoNews = cut instanceof InterruptedError && !this.options.script && !this.wasCommandCut;
    if (!cut || this.isQuiet || isNoNews) return;
    if (this.options.script)
      cut.message = `${cut instanceof UnansweredError ? cut.reason : cut.message}. ${this.progress}`;
    this.printer.failure(cut, {});
    this.status ||= 1;
    this.lastStatus = 1;
  }

  /** A run that ends between `begin` and `commit` applies nothing, and fails. */
  refuseOpenTransaction(): void {
    if (!this.shell.transaction) return;
    this.shell.transaction = undefined;
    this.printer.failure(
      new Refusal('Transaction', 'The script ended inside a transaction, so nothing after begin was applied'),
      {},
    );
    this.status ||= 1;
    this.hasRefused = true;
  }

  /** Lets what is in flight finish, and sends nothing more. */
  interrupt(why: Failure = new InterruptedError(), { quietly = false } = {}): void {
    this.isQuiet = quietly;
    this.cutShort(why);
    this.shell.interrupt();
  }

  private begin(
    words: Word[],
    text: string,
    line: number | undefined,
    fault?: Failure,
    comments = true,
  ): Promise<void> | undefined {
    const { shell } = this;
    const command = shell.settings.commands.find(words[0].text);
    const slot: Slot = {
      command: command?.name,
      line,
      echo: this.options.echo ? [shell.prompt, maskLine(text)] : undefined,
      preface: undefined,
      step: undefined,
      pivotal: (command ?? shell.settings.commands.surelyMeant(words[0].text))?.pivotal === true,
      size: text.length,
      settled: false,
      error: undefined,
      reply: undefined,
    };
    shell.history.add(text);
    let planned: Plan;
    try {
      if (fault) throw fault;
      const preface = (result: Result): void => {
        slot.preface = result;
      };
      planned = plan(words, shell, { comments, preface, hint: this.hint });
    } catch (error) {
      this.enqueue(slot);
      this.settle(slot, asFailure(error), undefined);
      return slot.pivotal || this.options.stopOnError ? this.until(0) : this.room();
    }
    const isFollowed = shell.sessions.areSeveral || shell.observers.size > 0;
    return isFollowed ? this.runFollowed(slot, planned) : this.run(slot, planned);
  }

  /** Runs a line to its end, then brings in every session's events, and lets the observers have their say. */
  private async runFollowed(slot: Slot, planned: Plan): Promise<void> {
    const { shell } = this;
    await this.until(0);
    const afters = await Promise.all([...shell.observers.values()].map((observer) => observer.before(planned)));
    const events: Heard[] = [];
    shell.heard = events;
    shell.sessions.holdEvents(slot.command === 'session');
    await this.run(slot, planned);
    await this.until(0);
    await shell.sessions.releaseEvents();
    shell.heard = undefined;
    if (this.cut || !slot.settled || shell.quitting) return;
    for (const after of afters) {
      for (const result of await after({ error: slot.error, reply: slot.reply, events }))
        this.printer.result(result, slot);
    }
  }

  private run(slot: Slot, { work }: Plan): Promise<void> | undefined {
    if (!isExchange(work)) return this.runAlone(slot, work);
    slot.step = work;
    return work.call.op.writes && this.mustWait(work) ? this.sendAfterWaiting(slot, work) : this.send(slot, work);
  }

  private mustWait({ call }: Exchange): boolean {
    if (call.op === ops.setAcl || (this.options.stopOnError && this.slots.length > 0)) return true;
    return this.writes > 0 && isUnderQuota(this.shell.client, pathOf(call) ?? '/');
  }

  private async sendAfterWaiting(slot: Slot, step: Exchange): Promise<void> {
    const { client } = this.shell;
    await this.until(0);
    // A failure to read them leaves them unknown, which keeps writes apart.
    const overlaps = step.call.op !== ops.setAcl && !this.options.stopOnError;
    if (overlaps && !client.quotas && !this.stopped) await readQuotas(client).catch(() => {});
    if (this.stopped) return;
    await this.send(slot, step);
    // A server checks the writes behind a setAcl against the old ACL.
    if (step.call.op === ops.setAcl) await this.until(0);
  }

  private send(slot: Slot, { call }: Exchange): Promise<void> | undefined {
    this.enqueue(slot);
    if (call.op.writes) this.writes++;
    this.shell.client.submit(call, (error, reply) => {
      if (call.op.writes) this.writes--;
      this.settle(slot, error, reply);
    });
    return this.room();
  }

  private async runAlone(slot: Slot, results: AsyncIterable<Result>): Promise<void> {
    await this.until(0);
    if (this.stopped) return;
    this.enqueue(slot);
    try {
      for await (const result of results) {
        this.printer.result(result, slot);
        await this.options.backpressure?.();
      }
      this.settle(slot, undefined, undefined);
    } catch (error) {
      this.settle(slot, asFailure(error), undefined);
    }
    this.shell.progress?.end();
    if (this.shell.quitting) this.stop();
  }

  private enqueue(slot: Slot): void {
    this.slots.push(slot);
    this.characters += slot.size;
    if (this.slots.length === 1) this.open(slot);
  }

  /** Prints what comes before a line's events and its result. */
  private open(slot: Slot): void {
    if (this.discarding) return;
    if (slot.echo) this.printer.echo(...slot.echo, slot);
    if (slot.preface) this.printer.result(slot.preface, slot);
  }

  private settle(slot: Slot, error: Failure | undefined, reply: unknown): void {
    slot.settled = true;
    slot.error = error;
    slot.reply = reply;
    const { slots } = this;
    while (slots.at(0)?.settled) {
      const first = slots.shift() as Slot;
      this.characters -= first.size;
      this.conclude(first);
      if (slots.length > 0) this.open(slots.at(0) as Slot);
    }
    if (this.waiter && slots.length <= this.waiter.lines) {
      this.waiter.resolve();
      this.waiter = undefined;
    }
  }

  private conclude(slot: Slot): void {
    const { step, error, line = 0 } = slot;
    if (error instanceof UnansweredError || error instanceof InterruptedError) {
      if (!step) this.progress.cutShort(line);
      else if (error instanceof UnansweredError && error.sent) this.progress.unanswered(line);
      // A command that was cut short may have put how far it got into its own error.
      if (!step && error instanceof InterruptedError && this.cut instanceof InterruptedError) this.cut = error;
      this.discarding ||= this.options.script === true;
      this.shell.transaction?.spoil();
      this.wasCommandCut = true;
      this.cutShort(error);
      return;
    }
    if (this.discarding) return;
    this.progress.done(line);
    if (!error) {
      if (step) this.printer.result(step.result(slot.reply), slot);
      if (!this.shell.quitting) this.lastStatus = 0;
      return;
    }
    this.printer.failure(step ? rewordFailure(step, error) : error, slot);
    this.shell.transaction?.spoil();
    this.lastStatus = exitStatus(error);
    this.status ||= this.lastStatus;
    this.hasRefused ||= error instanceof Refusal;
    if (this.options.stopOnError || slot.pivotal) {
      this.discarding = true;
      this.stop();
    }
  }

  /** Starts no more lines; `finish` will say why. */
  cutShort(why: Failure): void {
    this.cut ??= why;
    this.stop();
  }

  private stop(): void {
    this.stopped = true;
    this.onStop();
  }

  private room(): Promise<void> | undefined {
    const isFull = this.slots.length >= WINDOW.lines || this.characters >= WINDOW.characters;
    return isFull ? this.until(this.slots.length >> 1) : this.options.backpressure?.();
  }

  private until(lines: number): Promise<void> | undefined {
    if (this.slots.length <= lines) return undefined;
    return new Promise((resolve) => {
      this.waiter = { lines, resolve };
    });
  }
}
