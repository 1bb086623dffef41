import { diffArrays } from 'diff';
import type { Environment } from '../shell/context.ts';
import type { Printer, Stream } from '../shell/formats/printer.ts';
import { TextPrinter } from '../shell/formats/text.ts';
import { plain } from '../shell/result.ts';
import { Runner } from '../shell/run/runner.ts';
import {
  EVENT_LINE,
  LOG_LINE,
  type Printed,
  type Step,
  type Transcript,
  withoutVarying,
  withSortedListing,
} from './transcript.ts';

export type TextFormat = 'classic' | 'modern';

export interface Actual {
  stdout: Printed[];
  stderr: Printed[];
  /** Both streams, in the order in which they were written. */
  merged: Printed[];
}

/** A line that only the transcript has, or that only the replay printed. */
export interface Difference extends Printed {
  side: 'expected' | 'actual';
  stderr: boolean;
}

const STAT_LINE = /^(?:[cmp]Zxid|[cm]time|cversion|dataVersion|aclVersion|ephemeralOwner|dataLength|numChildren) = /;

const isPlain = (command: string, names: RegExp): boolean => names.test(command) && !/\s-\w*s\b/.test(command);

/** `classic` if the transcript shows what only that format prints. */
export function formatOf({ steps }: Transcript): TextFormat {
  const isClassic = steps.some(({ command, stdout, stderr }) =>
    [...stdout, ...stderr].some(
      ({ text }) => text === 'Quitting...' || (STAT_LINE.test(text) && isPlain(command, /^\s*(get|set|setAcl)\s/)),
    ),
  );
  return isClassic ? 'classic' : 'modern';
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

function isSameLoosely(expected: string, actual: string): boolean {
  const tidy = (text: string): string => withSortedListing(withoutVarying(text.trim()));
  // Servers and clients before 3.9 show no zxid in an event.
  const ours = tidy(/ zxid: \d/.test(expected) ? actual : actual.replace(/^(WatchedEvent .*) zxid: -?\d+/, '$1'));
  const theirs = expected.replace(/^(WatchedEvent .*) zxid: -1/, '$1');
  return tidy(theirs) === ours || tidy(theirs.replace(/\s#.*/, '')) === ours;
}

/** Where a command's output differs from the transcript's. */
export function compare(step: Step, actual: Actual, isFixture: boolean, exact: boolean): Difference[] {
  // Where both show the Stat, it is compared.
  const showsStat = (lines: Printed[]): boolean => lines.some(({ text }) => STAT_LINE.test(text));
  const overlooksStat =
    !exact &&
    /^\s*get\s/.test(step.command) &&
    showsStat([...step.stdout, ...step.stderr]) !== showsStat(actual.merged);
  function comparable(lines: Printed[]): Printed[] {
    const kept = lines.filter(
      ({ text }) =>
        !(!isFixture && text.trim() === '') &&
        !(!exact && LOG_LINE.test(text)) &&
        !(overlooksStat && STAT_LINE.test(text)),
    );
    // zkCli prints events from another thread, so in a pasted session they may stand on either side of a result.
    return isFixture ? kept : kept.sort((a, b) => Number(EVENT_LINE.test(b.text)) - Number(EVENT_LINE.test(a.text)));
  }
  const isSame = exact ? (a: string, b: string) => withoutVarying(a) === withoutVarying(b) : isSameLoosely;
  function differences(expected: Printed[], printed: Printed[], stderr: boolean): Difference[] {
    if (expected.length === printed.length && expected.every(({ text }, i) => text === printed[i].text)) return [];
    const [left, right] = [comparable(expected), comparable(printed)];
    const comparator = (a: Printed, b: Printed): boolean => isSame(a.text, b.text);
    const parts = diffArrays(left, right, { comparator, maxEditLength: 500 }) ?? [
      { removed: true, added: false, value: left },
      { removed: false, added: true, value: right },
    ];
    return parts.flatMap(({ added, removed, value }) =>
      added || removed ? value.map((each) => ({ ...each, side: added ? 'actual' : 'expected', stderr }) as const) : [],
    );
  }
  if (!isFixture) return differences(step.stdout, actual.merged, false);
  return [...differences(step.stdout, actual.stdout, false), ...differences(step.stderr, actual.stderr, true)];
}
