import type { Failure } from '../../base/failure.ts';
import type { WatchEvent } from '../../client/watches.ts';
import type { Language } from '../../language/language.ts';
import type { Format, Origin, Printer } from '../../shell/formats/printer.ts';
import { TextPrinter } from '../../shell/formats/text.ts';
import { plain, type Result } from '../../shell/result.ts';
import { Meanings } from './meanings.ts';

/** Far more than a goal looks for. */
const MOST_KEPT = 100_000;

/** A lesson's printer. It keeps what a line showed, and follows English lines with what they mean. */
export class LessonPrinter implements Printer {
  readonly format: Format | undefined;
  onFailure: ((error: Failure) => void) | undefined;
  private text = '';
  private readonly copy: Printer;
  private readonly meanings: Meanings | undefined;

  constructor(
    private readonly printer: Printer,
    language?: Language,
  ) {
    this.format = printer.format;
    this.meanings = language && language.code !== 'en' ? new Meanings(language) : undefined;
    const write = (content: string | Buffer): void => {
      if (this.text.length < MOST_KEPT) this.text += content;
    };
    const stream = { isTerminal: false, write };
    const format = this.format === 'classic' ? 'classic' : 'modern';
    this.copy = new TextPrinter(format, { stdout: stream, stderr: stream }, { stdout: plain, stderr: plain });
  }

  /** The results and failures since it was last asked. */
  take(): string {
    const { text } = this;
    this.text = '';
    return text;
  }

  result(result: Result, origin: Origin): void {
    this.printer.result(result, origin);
    this.copy.result(result, origin);
    this.interpret(this.meanings?.ofResult(result), origin);
  }

  failure(error: Failure, origin: Origin): void {
    this.printer.failure(error, origin);
    this.copy.failure(error, origin);
    this.interpret(this.meanings?.ofFailure(error), origin);
    this.onFailure?.(error);
  }

  event(event: WatchEvent, session?: string): void {
    this.printer.event(event, session);
    this.interpret(this.meanings?.ofEvent(event, session), {});
  }

  echo(prompt: string, text: string, origin: Origin): void {
    this.printer.echo(prompt, text, origin);
  }

  notice(text: string): void {
    this.printer.notice(text);
  }

  hint(text: string): void {
    this.printer.hint(text);
  }

  private interpret(lines: string[] | undefined, origin: Origin): void {
    if (!lines?.length) return;
    const text = lines.map((line) => ({ line: `# ${line}`, tone: 'dim' as const }));
    this.printer.result({ text, json: { meaning: lines.join(' ') } }, origin);
  }
}
