import { withoutPrompt } from '../../shell/syntax/words.ts';

/** A line of output, and where the transcript has it. */
export interface Printed {
  text: string;
  line?: number;
}

export interface Step {
  command: string;
  /** Its line in the file. */
  line: number;
  /** A pasted session has all its output here. */
  stdout: Printed[];
  stderr: Printed[];
}

export interface Transcript {
  /** Our fixture format tells the streams apart; a pasted session does not. */
  isFixture: boolean;
  steps: Step[];
}

export const LOG_LINE =
  /^(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\S* .*\b(TRACE|DEBUG|INFO|WARN|ERROR)\b|\[\d{4}-\d\d-\d\d [^\]]*\] [A-Z]+ |SLF4J: |log4j:)/;

export const EVENT_LINE = /^(WATCHER::|WatchedEvent )/;

/** In a tutorial, a blank line ends a command's output and starts prose, unless what follows is plainly more output. */
const MORE_OUTPUT = /^(WATCHER::|WatchedEvent |cZxid = |Created \/|Node (does not exist|already exists|not empty): )/;

/** Reads `zk> ` commands with `! ` for standard error and `# ` for comments, or a session with zkCli's prompts. */
export function parseTranscript(source: string): Transcript {
  const lines = source.replace(/\n$/, '').split('\n');
  const isFixture =
    lines.some((line) => line.startsWith('! ')) || !lines.some((line) => /^\s*\[zk|^Created \//.test(line));
  const steps: Step[] = [];
  let isInProse = false;
  let indent = '';
  for (const [index, whole] of lines.entries()) {
    const line = index + 1;
    // Web pages give no-break spaces for the blanks of a terminal.
    const typed = isFixture ? whole : whole.replaceAll('\u00a0', ' ');
    const command = withoutPrompt(typed);
    const text = typed.startsWith(indent) ? typed.slice(indent.length) : typed;
    const current = steps.at(-1);
    if (command !== typed) {
      steps.push({ command, line, stdout: [], stderr: [] });
      indent = /^\s*/.exec(typed)?.[0] ?? '';
      isInProse = false;
    } else if (isFixture && /^!( |$)/.test(text)) {
      current?.stderr.push({ text: text.slice(2), line });
    } else if (!text.startsWith('# ')) {
      if (!isFixture) isInProse = /^\s*(```.*)?$/.test(text) || (isInProse && !MORE_OUTPUT.test(text));
      if (!isInProse) current?.stdout.push({ text, line });
    }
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
