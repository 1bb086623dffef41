import { diffArrays } from 'diff';
import type { Actual, TextFormat } from './play.ts';
import {
  EVENT_LINE,
  LOG_LINE,
  type Printed,
  type Step,
  type Transcript,
  withoutVarying,
  withSortedListing,
} from './transcript.ts';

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
