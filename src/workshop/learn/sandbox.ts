import type { Failure } from '../../base/failure.ts';
import { Client } from '../../client/client.ts';
import { SUPER_CREDENTIAL } from '../../client/login.ts';
import { Session } from '../../client/session.ts';
import type { Backend } from '../../shell/backend.ts';
import type { Environment } from '../../shell/context.ts';
import { SILENT } from '../../shell/formats/printer.ts';
import { History } from '../../shell/history.ts';
import type { Invocation, Observer, Outcome } from '../../shell/run/observer.ts';
import { Runner } from '../../shell/run/runner.ts';
import { maskLine } from '../../shell/syntax/secrets.ts';
import type { Evidence } from './goals/evidence.ts';
import { LessonPrinter } from './lesson-printer.ts';
import { Logbook, type OwnLine } from './logbook.ts';

/** A line of the lesson's, or one that the student ran. */
export type SandboxLine = string | OwnLine;

/** The throwaway tree that a lesson plays on. */
export class Sandbox {
  readonly logbook: Logbook;
  private readonly printer = new LessonPrinter(SILENT);
  /** Those of the unseen lines, to which an `explain on` among them adds. */
  private observers: Observer[] = [];
  private inspector!: Client;
  private backend: Backend | undefined;

  /** Lines that run unseen know only the commands of `environment`, so none of them can steer the lesson. */
  constructor(
    private readonly environment: Environment,
    private readonly freshBackend: () => Backend,
  ) {
    this.logbook = new Logbook(environment.shell);
  }

  /** Starts over on a fresh tree, and runs `lines` as `run` does: first the lesson's, then the student's. */
  async rebuild(lines: readonly SandboxLine[]): Promise<string[]> {
    const { shell, services, journal } = this.environment;
    const old = { backend: this.backend, inspector: this.inspector };
    const backend = this.logbook.timing(this.freshBackend());
    this.backend = backend;
    this.observers = [{ name: 'sandbox', before: async (invocation) => this.noting(invocation) }];
    await this.unheard(async () => {
      this.inspector = new Client(new Session({ ...backend.session, credentials: [SUPER_CREDENTIAL] }), {
        chroot: '/',
        readOnly: () => 'the inspector only looks',
        watcher: () => {},
      });
      await this.inspector.open();
      await shell.restart(backend);
    });
    journal?.forget();
    const errors = await this.run(lines.filter((line) => typeof line === 'string'));
    // `undo` takes back only what the student has typed.
    journal?.forget();
    await this.run(lines.filter((line) => typeof line !== 'string'));
    // A service's session takes a zxid, so it comes last: a solution may name the zxids of the set-up.
    for (const service of services.values()) await service.follow(shell);
    await old.inspector?.session.close();
    old.backend?.close?.();
    this.logbook.clear();
    return errors;
  }

  /** Runs lines unseen, and notes what they did. Returns a message for each of the lesson's that failed. */
  async run(lines: readonly SandboxLine[], signal?: AbortSignal): Promise<string[]> {
    const errors: string[] = [];
    await this.unheard(async () => {
      for (const line of lines) {
        const failure = await this.runOne(line, signal);
        if (failure && typeof line === 'string')
          errors.push(`"${maskLine(line, this.environment.commands)}" failed: ${failure.message}`);
        await this.backend?.advanceClock?.(0);
      }
    });
    return errors;
  }

  async evidence(): Promise<Evidence> {
    // Empty containers are reaped now, so that the verdict does not depend on when the server next looks.
    await this.backend?.advanceClock?.(0);
    return { ...this.logbook.happenings, inspector: this.inspector, sessions: this.environment.shell.sessions };
  }

  async close(): Promise<void> {
    await this.unheard(() => this.environment.shell.sessions.closeAll());
    await this.inspector?.session.close();
    this.backend?.close?.();
  }

  private noting(invocation: Invocation): (outcome: Outcome) => Promise<[]> {
    const note = this.logbook.open(invocation, this.printer);
    return async (outcome) => {
      note(outcome);
      return [];
    };
  }

  private async runOne(line: SandboxLine, signal: AbortSignal | undefined): Promise<Failure | undefined> {
    const { shell } = this.environment;
    const { printer } = this;
    let failure: Failure | undefined;
    printer.onFailure = (error) => {
      failure = error;
    };
    const isOwn = typeof line !== 'string';
    const unseen = {
      printer,
      history: new History(),
      observers: this.observers,
      terminal: undefined,
      learn: undefined,
    };
    // The page that the student opened stays as it is now.
    const apart = isOwn ? { services: new Map(), serveView: undefined } : {};
    if (isOwn && line.wasSpoiled) shell.transaction?.spoil();
    if (isOwn && line.idle > 0) await this.backend?.advanceClock?.(line.idle);
    const runner = new Runner({ ...this.environment, ...unseen, ...apart }, { signal });
    await (isOwn ? runner.startAgain(line.words) : runner.start({ text: line }));
    await runner.finish();
    return failure;
  }

  /** Keeps the events that `work` sets off from the student. */
  private async unheard(work: () => Promise<void>): Promise<void> {
    const { sessions } = this.environment.shell;
    const stopListening = sessions.listen({ event() {}, lost() {} });
    await work()
      .then(() => sessions.releaseEvents())
      .finally(stopListening);
  }
}
