import type { Environment } from '../../shell/context.ts';
import type { Printer, Stream } from '../../shell/formats/printer.ts';
import { TextPrinter } from '../../shell/formats/text.ts';
import { plain } from '../../shell/result.ts';
import { Runner } from '../../shell/run/runner.ts';
import type { Printed, Step } from './transcript.ts';

export type TextFormat = 'classic' | 'modern';

export interface Actual {
  stdout: Printed[];
  stderr: Printed[];
  /** Both streams, in the order in which they were written. */
  merged: Printed[];
}

const linesOf = (output: string): Printed[] =>
  output
    .split('\n')
    .slice(0, -1)
    .map((text) => ({ text }));

/**
 * Runs the commands as a script, so that they overlap, and tells what each printed. Where a script would end, the
 * transcript goes on: after `quit`, in a new session.
 */
export async function play(
  environment: Environment,
  steps: readonly Step[],
  format: TextFormat,
  onPlayed: (step: Step, actual: Actual) => void,
): Promise<void> {
  let output = { stdout: '', stderr: '', merged: '' };
  let played = 0;
  const concludeUpTo = (end: number): void => {
    for (; played < end; played++) {
      const { stdout, stderr, merged } = output;
      output = { stdout: '', stderr: '', merged: '' };
      onPlayed(steps[played], { stdout: linesOf(stdout), stderr: linesOf(stderr), merged: linesOf(merged) });
    }
  };
  const stream = (name: 'stdout' | 'stderr'): Stream => ({
    isTerminal: false,
    write(content) {
      output[name] += content;
      output.merged += content;
    },
  });
  const streams = { stdout: stream('stdout'), stderr: stream('stderr') };
  const printer: Printer = new TextPrinter(format, streams, { stdout: plain, stderr: plain });
  // A line's echo comes after all that the lines before it print.
  printer.echo = (_prompt, _text, { line = 0 }) => concludeUpTo(line - 1);
  while (played < steps.length) {
    const runner = new Runner({ ...environment, printer }, { script: true, echo: true });
    for (let i = played; i < steps.length && !runner.tally.ending; i++)
      await runner.start({ text: steps[i].command, number: i + 1 });
    const { ending } = await runner.finish();
    concludeUpTo(ending ? played + 1 : steps.length);
    if (ending?.by === 'quit') await environment.shell.connect();
  }
}
