import { Failure, Refusal } from '../../base/failure.ts';
import type { Line } from '../syntax/lines.ts';
import { readLine, splitWords, type Word } from '../syntax/words.ts';
import type { PromptEnvironment } from './device.ts';
import type { Keyboard } from './keyboard.ts';
import type { Edited, Entered } from './line-reader.ts';
import { isQuote, leftOpen, type Unclosed } from './unclosed.ts';

export interface Input {
  environment: PromptEnvironment;
  keyboard: Keyboard;
  readAfter(label: string): Promise<Edited>;
  /** Shows lines as if each had been read. */
  showAfter(label: string, lines: readonly string[]): void;
}

export interface WholeLine extends Line {
  isPasted: boolean;
}

/** The word that a line ends, or goes on with, within an open quote. */
const quoted = (opener: string, line: string): Word => splitWords(opener + line)[0];

/** An apostrophe in a later command, as in `don't`, does not count as closing it. */
async function closesInPaste(opener: string, keyboard: Keyboard): Promise<boolean> {
  await keyboard.pasteEnded(true);
  for (const line of keyboard.linesAhead()) {
    const { isOpen, fault } = quoted(opener, line);
    if (!isOpen) return fault === undefined;
  }
  return false;
}

/** A quoted word of several lines as a `$'…'` word, so that history, `redo` and the editor deal with one line. */
function onOneLine(opener: string, lines: string[]): string {
  const text = lines.join('\n');
  if (opener === "$'") return opener + text.replaceAll('\n', '\\n');
  const close = text.indexOf(opener);
  return `$'${text.slice(0, close).replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'${text.slice(close + 1)}`;
}

/** A stray quote takes in the commands after it, which must not be stored without a word. */
async function isMeant(laterLines: string[], environment: PromptEnvironment): Promise<boolean> {
  const { commands, dialect, terminal, language } = environment;
  const names = laterLines.map((line) => readLine(line.slice(0, 1200), dialect).words[0]?.text);
  const taken = names.filter((name) => commands.find(name));
  if (taken.length === 0) return true;
  const { say } = language;
  const lines = taken.length === 1 ? say('1 line') : say('{count} lines', { count: taken.length });
  const examples = [...new Set(taken)].slice(0, 3).join(', ');
  return terminal.confirm(
    say('The quote takes in {lines} starting with a command ({examples}). Is that part of the value?', {
      lines,
      examples,
    }),
  );
}

function unclosedInPaste(open: Unclosed): Failure {
  const advice = isQuote(open)
    ? 'Close it, or use the other kind of quote'
    : 'Put quotes around a value of several lines';
  return new Refusal('Usage', `Not run: this pasted line leaves its ${open.opener.at(-1)} unclosed. ${advice}`);
}

/** Reads on while a quote is open. Returns undefined if the user gives the line up. */
export async function readWholeLine(first: Entered, input: Input): Promise<WholeLine | undefined> {
  const { environment, keyboard } = input;
  let { text } = first;
  let last = first;
  for (let open = leftOpen(text, environment); open; open = leftOpen(text, environment)) {
    const { opener, start } = open;
    const { isPasted, typedLength } = last;
    const refused = (fault: Failure): WholeLine => ({ text, isPasted: last.isPasted, fault, stops: true });
    if (!isQuote(open) || environment.dialect !== 'zksh') {
      if (isPasted) return refused(unclosedInPaste(open));
      break;
    }
    // A quote that was typed may be filled with a paste, and closed by hand.
    const isPastedQuote = isPasted && start - (text.length - last.text.length) >= typedLength;
    if (isPastedQuote && !(await closesInPaste(opener, keyboard))) return refused(unclosedInPaste(open));

    const lines = [text.slice(start + opener.length)];
    const label = `${opener.at(-1)}> `;
    do {
      // These need no editor, and drawing each by itself would take most of the time.
      const pasted = keyboard.takePastedLines((line) => quoted(opener, line).isOpen === true);
      input.showAfter(label, pasted);
      for (const line of pasted) lines.push(line);
      const edited = await input.readAfter(label);
      if (typeof edited === 'string') return undefined;
      last = edited;
      lines.push(last.text);
    } while (quoted(opener, last.text).isOpen);
    const { fault } = quoted(opener, last.text);
    if (fault) return refused(new Refusal('Usage', `Not run. In line ${lines.length} of the value: ${fault}`));
    if (!(await isMeant(lines.slice(1), environment))) return refused(new Failure('Declined', 'Nothing was changed'));
    text = text.slice(0, start) + onOneLine(opener, lines);
  }
  return { text, isPasted: last.isPasted };
}
