import { Client } from '../client/client.ts';
import { InterruptedError } from '../client/errors.ts';
import { Session, stateEvent } from '../client/session.ts';
import type { WatchEvent } from '../client/watches.ts';
import { Failure } from '../protocol/errors.ts';
import { checkPath } from '../protocol/paths.ts';
import type { Backend } from './backend.ts';
import type { CommandTable } from './command-table.ts';
import { History } from './history.ts';
import type { Dialect } from './words.ts';

export interface ShellSettings {
  commands: CommandTable;
  dialect: Dialect;
  prompt?: 'short' | 'full';
}

/** What the mode that is running hears from the shell. */
export interface ShellListener {
  event(event: WatchEvent): void;
  /** The session ended without being asked to. */
  lost(error: Failure): void;
}

/** The state that commands act on: the session, and what earlier lines have set. */
export class Shell {
  readonly settings: ShellSettings;
  backend: Backend;
  client: Client;
  history = new History();
  printWatches = true;
  quitting = false;
  /** Paths may be relative. */
  isRelative = false;
  /** The session was ended with `close`, so nothing opens another unasked. */
  closedOnPurpose = false;
  listener: ShellListener | undefined;
  /** Asks a yes-or-no question. Only the prompt has someone to ask. */
  confirm: ((question: string) => Promise<boolean>) | undefined;
  private readOnly: string | undefined;

  constructor(backend: Backend, settings: ShellSettings) {
    this.settings = settings;
    this.backend = backend;
    this.client = this.newClient(backend);
  }

  get prompt(): string {
    const style = this.settings.prompt ?? (this.backend.embedded ? 'short' : 'full');
    if (style === 'short') return 'zk> ';
    return `[zk: ${this.backend.address}(${this.client.session.state}) ${this.history.count}] `;
  }

  /** A typed path as the client needs it. */
  resolve(path: string, sequential = false): string {
    return checkPath(path, sequential);
  }

  /** Closes the session, if it is open, and opens a new one. */
  async connect(backend = this.backend): Promise<void> {
    await this.client.session.close();
    this.backend = backend;
    this.client = this.newClient(backend);
    this.closedOnPurpose = false;
    await this.client.open();
  }

  /** Shows the event that zkCli shows for a new session. */
  announce(): void {
    this.hear(stateEvent(this.client.session.state === 'CONNECTED' ? 'SyncConnected' : 'ConnectedReadOnly'));
  }

  /** Refuses every write from now on, if there is a reason. */
  refuseWrites(reason: string | undefined): void {
    this.readOnly = reason;
    this.client.options.readOnly ??= reason;
  }

  assertConnected(): void {
    if (!this.client.session.isAlive)
      throw new Failure('NotConnected', 'Not connected', 'Type connect to open a session.');
  }

  /** Stops the running command: nothing more is sent until `resume`. */
  interrupt(): void {
    this.client.session.interrupt();
  }

  /** For long work that sends no requests: lets heartbeats and Ctrl-C through, and throws after the latter. */
  async breathe(): Promise<void> {
    await new Promise(setImmediate);
    if (this.client.session.interrupted) throw new InterruptedError();
  }

  resume(): void {
    this.client.session.interrupted = false;
  }

  /** Leaves quietly. */
  async close(): Promise<void> {
    this.listener = undefined;
    await this.client.session.close();
  }

  private hear(event: WatchEvent): void {
    if (this.printWatches) this.listener?.event(event);
  }

  private newClient(backend: Backend): Client {
    const session = new Session(backend.session);
    session.onState = (state) => this.hear(stateEvent(state));
    session.onLost = (error) => this.listener?.lost(error);
    const readOnly = backend.readOnly ?? this.readOnly;
    return new Client(session, { chroot: backend.chroot, readOnly, watcher: (event) => this.hear(event) });
  }
}
