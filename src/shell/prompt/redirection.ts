import { Failure } from '../../base/failure.ts';
import { inBackground } from '../../base/time.ts';
import { InterruptedError } from '../../client/errors.ts';
import { available, withTerminal } from '../capabilities.ts';
import type { Command } from '../command.ts';
import type { Context } from '../context.ts';
import type { Origin, Printer } from '../formats/printer.ts';
import type { Result } from '../result.ts';
import type { Word } from '../syntax/words.ts';
import { Conduit, type Reader } from './conduit.ts';
import type { Device } from './device.ts';
import type { Redirect } from './pipes.ts';
import { withHome } from './shortcuts.ts';

/** How long a file has, after Ctrl-C, to take what was printed before it. */
const GRACE_MS = 1000;

/** A line's output on its way to a program or a file. */
export class Redirection {
  private readonly printer: Printer;
  private readonly conduit: Conduit;
  /** A file that is there already, and is replaced only by output that is whole. */
  private replaced: string | undefined;
  private readonly stuck = new AbortController();

  /** `onGone` is called if the program ends early, or the file cannot be written. */
  constructor(
    redirect: Redirect,
    private readonly command: Command,
    context: Context,
    device: Device,
    onGone: () => void,
  ) {
    const isProgram = 'program' in redirect;
    const reader = isProgram ? this.toProgram(redirect.program, context) : this.toFile(redirect, context);
    const { streams, printerFor } = available(device.printing, isProgram ? 'run programs' : 'write files');
    this.conduit = new Conduit(reader, onGone);
    this.printer = printerFor({ stdout: this.conduit, stderr: streams.stderr }, true);
  }

  /** Prints as a one-shot would. Standard error stays on the screen. */
  print(result: Result, origin: Origin): void {
    this.printer.result(result, origin);
    // Such a command's first byte may be long in coming, and a reader that cannot start should say so now.
    if (this.command.isEndless) void this.conduit.start();
  }

  whenBlocked(): Promise<void> | undefined {
    return this.conduit.whenBlocked();
  }

  /** Waits for the program or the file, and returns its failure. `isWhole` is whether the command came to its end. */
  async close(isWhole: boolean): Promise<Failure | undefined> {
    if (isWhole || (this.conduit.hasStarted && !this.replaced)) return this.conduit.close();
    if (!this.replaced) return undefined;
    const kept = new Failure('File', `${this.replaced} was left as it was, since the output is not whole`);
    return this.conduit.hasStarted ? this.conduit.close(kept) : kept;
  }

  /** For Ctrl-C. A named pipe that nobody reads would be waited for without end. */
  giveUp(): void {
    inBackground(setTimeout(() => this.stuck.abort(new InterruptedError()), GRACE_MS));
  }

  private toProgram(commandLine: string, context: Context): Reader {
    const { feed } = available(context.programs, 'run programs');
    return (pieces) => withTerminal(context, () => feed(commandLine, pieces));
  }

  private toFile({ file, appends }: { file: Word; appends: boolean }, context: Context): Reader {
    const files = available(context.files, 'write files');
    const name = withHome(file, context).text;
    if (!appends && !this.command.isEndless && files.exists(name)) this.replaced = name;
    const inPlace = this.replaced ? undefined : appends ? 'append' : 'overwrite';
    return (pieces) => files.write(name, pieces, { signal: this.stuck.signal, inPlace });
  }
}
