import { withoutPrompt } from '../shell/words.ts';

/** What a command printed. A session pasted from a terminal has it all under `stdout`. */
export interface Printed {
  stdout: string[];
  stderr: string[];
}

export interface Step extends Printed {
  command: string;
  /** Its line in the file. */
  line: number;
}

export interface Transcript {
  /** Our fixture format tells the streams apart; a pasted session does not. */
  isFixture: boolean;
  steps: Step[];
}

/** Reads `zk> ` commands with `! ` for standard error and `# ` for comments, or a session with zkCli's prompts. */
export function parseTranscript(text: string): Transcript {
  const lines = text.replace(/\n$/, '').split('\n');
  const isFixture =
    lines.some((line) => line.startsWith('! ')) || !lines.some((line) => /^\s*\[zk|^Created \//.test(line));
  const steps: Step[] = [];
  for (const [index, line] of lines.entries()) {
    const command = withoutPrompt(line);
    const current = steps.at(-1);
    if (command !== line) steps.push({ command, line: index + 1, stdout: [], stderr: [] });
    else if (line.startsWith('# ')) continue;
    else if (isFixture && /^!( |$)/.test(line)) current?.stderr.push(line.slice(2));
    else current?.stdout.push(line);
  }
  return { isFixture, steps };
}

/** Hides what differs from run to run: times and session ids. */
export const withoutVarying = (line: string): string =>
  line
    .replace(/\b[A-Z][a-z]{2} [A-Z][a-z]{2} \d\d \d\d:\d\d:\d\d \S+ \d{4}\b/g, '<time>')
    .replace(/^(ephemeralOwner = )0x(?!0\b)[0-9a-f]+|\b0x[0-9a-f]{14,16}\b/g, '$1<session>');

/** ZooKeeper 3.4 listed children in hash order. */
export const withSortedListing = (line: string): string =>
  /^\[.*\]$/.test(line) ? `[${line.slice(1, -1).split(', ').sort().join(', ')}]` : line;
