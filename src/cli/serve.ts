import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { askHolder, onNotices, sendMessage } from '../backends/control.ts';
import { type Publication, publish, TreeHost } from '../backends/host.ts';
import { memoryBackend } from '../backends/memory.ts';
import { memoryServer } from '../backends/memory-server.ts';
import { offlineBackend } from '../backends/offline.ts';
import { usageError } from '../base/failure.ts';
import { type Host, hostName } from '../protocol/address.ts';
import { type Backend, DEFAULT_TIMEOUT } from '../shell/backend.ts';
import { closeEnvironment } from '../shell/context.ts';
import { isLoopback } from '../transport/listener.ts';
import { connectToHolder } from '../transport/local-socket.ts';
import { fullCapabilities } from './capabilities.ts';
import { openBackend, serversFor, treeFolder } from './open-backend.ts';
import type { Options } from './options.ts';
import { type Program, ShellRun } from './run-shell.ts';
import { untilSignalled } from './signals.ts';

/** `zksh serve`: offers an embedded tree on a TCP port until it is stopped. */
class Service {
  private readonly where: Host;
  private host: TreeHost | undefined;
  private isPrepared = false;
  private isAnnounced = false;

  constructor(
    private readonly options: Options,
    private readonly program: Program,
  ) {
    this.where = { host: options.host as string, port: options.port as number };
  }

  private readonly tell = (line: string): void => {
    this.program.printer.result({ text: [{ line, stderr: true }], json: { notice: line } }, { command: 'serve' });
    this.program.output.flush();
  };

  stop(): void {
    this.host?.stop();
  }

  async run(): Promise<never> {
    const { options } = this;
    if (!options.memory && options.open === undefined && options.at === undefined)
      return this.serveFolder(treeFolder(options));
    const [secret, tuning] = [randomBytes(32), { timeout: DEFAULT_TIMEOUT }];
    const source = { ...options, open: options.open ?? treeFolder(options) };
    const offline = options.memory ? undefined : await offlineBackend(source, tuning, undefined, secret);
    const server = offline?.server ?? memoryServer(secret);
    await this.offer(offline ?? memoryBackend(tuning, server), await publish(server, this.where, this.tell));
    return new Promise(() => {});
  }

  /** Hosts the tree if nobody does, else has its host listen for us; and starts over whenever that host goes. */
  private async serveFolder(folder: string): Promise<never> {
    const backend = await openBackend(this.options, await serversFor(this.options));
    for (; ; await sleep(10)) {
      this.host = await TreeHost.start(folder, { stopsWhenIdle: false });
      if (this.host) {
        const listener = await publish(this.host.server, this.where, this.tell);
        await this.offer(backend, listener);
        await this.host.stopped;
        listener.close();
        continue;
      }
      const socket = await connectToHolder(folder);
      if (!socket) continue;
      const closed = once(socket, 'close').catch(() => {});
      const reply = await askHolder<{ port: number }>(socket, { publish: this.where }, folder);
      onNotices(socket, this.tell);
      if (reply) await this.offer(backend, { port: reply.port, open: () => sendMessage(socket, {}) });
      await closed;
    }
  }

  /** The port is taken before `--init` writes anything, and opened only after it. */
  private async offer(backend: Backend, { port, open }: Omit<Publication, 'close'>): Promise<void> {
    await this.prepare(backend);
    open();
    this.announce(backend, port);
  }

  private async prepare(backend: Backend): Promise<void> {
    if (this.isPrepared || this.options.init === undefined) return;
    this.isPrepared = true;
    const run = new ShellRun(
      this.options,
      backend,
      this.program,
      fullCapabilities((await serversFor(this.options)).dial),
    );
    const isComplete = await run.prepare();
    await closeEnvironment(run.environment);
    if (!isComplete) throw usageError(`zksh: not serving, because ${this.options.init} stopped early`);
  }

  private announce({ description, caveats = [] }: Backend, port: number): void {
    this.where.port = port;
    if (this.isAnnounced) return;
    this.isAnnounced = true;
    const text = [
      ...caveats.map((line) => ({ line, stderr: true })),
      `Serving ${description} on ${hostName(this.where)}`,
    ];
    this.program.printer.result({ text, json: { ...this.where } }, { command: 'serve' });
    this.program.output.flush();
  }
}

export async function serve(options: Options, program: Program): Promise<number> {
  if (!isLoopback(options.host as string) && !options.memory && options.data === undefined) {
    throw usageError(
      'zksh: off loopback, serve needs --memory or --data, so that your own tree is not published by accident',
    );
  }
  const service = new Service(options, program);
  try {
    return await Promise.race([untilSignalled().then(() => 0), service.run()]);
  } finally {
    service.stop();
  }
}
