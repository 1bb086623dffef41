import { followChanges } from '../client/changes.ts';
import type { Client } from '../client/client.ts';
import { InterruptedError } from '../client/errors.ts';
import { Code, Failure, unless } from '../protocol/errors.ts';
import { ops } from '../protocol/ops.ts';
import { Queue } from '../protocol/queue.ts';
import { EventType, eventName } from '../protocol/watches.ts';
import { command, flag, type Kind, required, valued } from '../shell/command.ts';
import * as kinds from '../shell/kinds.ts';
import { notice, type Result } from '../shell/result.ts';
import type { Shell } from '../shell/shell.ts';
import { NULL_VALUE } from './read.ts';

/** Past this many changes that are waiting for their values, the stream has fallen hopelessly behind. */
const MAX_BACKLOG = 200_000;
const GRACE_MS = 1000;
const LONGEST_TIMER = 2 ** 31 - 1;

/** A bare number is milliseconds, as for `-timeout`. */
const timeLimit: Kind<number> = {
  name: 'duration',
  parse: (word, shell) => (/^\d{1,10}$/.test(word.text) ? Number(word.text) : kinds.duration.parse(word, shell)),
};

type Ending = 'interrupted' | 'timeout' | Failure;

/** A session that waits for things to happen, until Ctrl-C, a time limit or its own loss. */
class Vigil<T> {
  readonly client: Client;
  ending: Ending | undefined;
  private readonly happened = new Queue<T>();
  private readonly timer: NodeJS.Timeout | undefined;
  private readonly forget: () => void;
  private wake = (): void => {};

  static async open<T>(shell: Shell, limit: number | undefined): Promise<Vigil<T>> {
    return new Vigil<T>(shell, await shell.sessions.openAside(shell.backend), limit);
  }

  private constructor(shell: Shell, client: Client, limit: number | undefined) {
    this.client = client;
    client.session.onLost = (error) => this.end(error);
    this.forget = shell.whenInterrupted(() => this.end('interrupted'));
    if (limit !== undefined && limit <= LONGEST_TIMER) this.timer = setTimeout(() => this.end('timeout'), limit);
  }

  push(item: T): void {
    if (this.happened.length < MAX_BACKLOG) this.happened.push(item);
    else
      this.end(
        new Failure('TooFast', `Stopped: changes come faster than they can be shown, and ${MAX_BACKLOG} are waiting`),
      );
    this.wake();
  }

  /** What has happened since the last call, up to `most`; nothing once it has ended. */
  async next(most: number): Promise<T[]> {
    while (this.happened.length === 0 && !this.ending) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    if (this.ending instanceof Failure) throw this.ending;
    if (this.ending) return [];
    return Array.from({ length: Math.min(most, this.happened.length) }, () => this.happened.shift() as T);
  }

  /** The server's answer, or `otherwise` if it is still owed a moment after the vigil has ended. */
  async answer<A>(asked: Promise<A>, otherwise: A): Promise<A> {
    let check: NodeJS.Timeout | undefined;
    const abandoned = new Promise<A>((resolve) => {
      check = setInterval(() => this.ending && resolve(otherwise), GRACE_MS);
    });
    return Promise.race([asked, abandoned]).finally(() => clearInterval(check));
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.forget();
    this.ending ??= 'interrupted';
    await this.answer(this.client.session.close(), undefined);
  }

  private end(ending: Ending): void {
    this.ending ??= ending;
    this.wake();
  }
}

interface Change {
  type: number;
  path: string;
  zxid: bigint;
}

const VERBS: Record<number, string> = {
  [EventType.NodeCreated]: 'created',
  [EventType.NodeDataChanged]: 'changed',
  [EventType.NodeDeleted]: 'deleted',
};

async function describe(client: Client, { type, path, zxid }: Change): Promise<Result> {
  if (type === EventType.None)
    return { text: [notice('Reconnected. Changes made meanwhile may be missing.')], json: { event: 'Reconnected' } };
  const read =
    type === EventType.NodeDeleted
      ? undefined
      : unless(Code.NoAuth, unless(Code.NoNode, client.send(ops.getData, { path, watch: false })));
  const now = await read;
  const head = `${VERBS[type]} ${path}`;
  const line = now ? Buffer.concat([Buffer.from(`${head} = `), now.data ?? NULL_VALUE]) : head;
  return { text: [{ line }], json: { event: eventName(type), path, zxid, ...now } };
}

export const watch = command({
  name: 'watch',
  summary: 'Stream the changes in a subtree, with their new values, until Ctrl-C',
  details: 'A value is read after its event, so it may already be a later one.',
  options: {
    count: valued(kinds.integer('count', 1, 2 ** 31), 'end after so many changes'),
    timeout: valued(timeLimit, 'end after so long'),
  },
  args: { path: required(kinds.path) },
  examples: ['watch /app', 'watch /app --count 1'],
  async *run({ path: root, count = Number.POSITIVE_INFINITY, timeout }, shell) {
    const vigil = await Vigil.open<Change>(shell, timeout);
    const { client } = vigil;
    try {
      client.session.onState = (state) =>
        state === 'SyncConnected' && vigil.push({ type: EventType.None, path: root, zxid: -1n });
      await followChanges(client, root, (type, path, zxid) => vigil.push({ type, path, zxid }));
      yield { text: [{ line: `Watching ${root}`, stderr: true, tone: 'dim' }], json: { watching: root } };
      for (let left = count; left > 0 && !vigil.ending; ) {
        const changes = await vigil.next(Math.min(left, 32));
        yield* await Promise.all(changes.map((change) => describe(client, change)));
        left -= changes.filter(({ type }) => type !== EventType.None).length;
      }
      if (vigil.ending instanceof Failure) throw vigil.ending;
    } finally {
      await vigil.close();
    }
  },
});

export const wait = command({
  name: 'wait',
  summary: 'Wait until a node exists',
  options: { gone: flag('until it does not'), timeout: valued(timeLimit, 'fail after so long, such as 30s') },
  args: { path: required(kinds.path) },
  examples: ['wait /app --timeout 30s', 'wait /app/lock --gone'],
  async *run({ path, gone = false, timeout }, shell) {
    const vigil = await Vigil.open<number>(shell, timeout);
    const { client } = vigil;
    const watcher = client.relay(({ type }) => vigil.push(type));
    // From 3.8.4 on, a node that may not be read sends no events, so it is also looked for now and then.
    const poll = setInterval(() => vigil.push(EventType.None), 1000);
    try {
      while ((await vigil.answer(client.exists(path, watcher), gone)) === gone) {
        const events = await vigil.next(Number.POSITIVE_INFINITY);
        if (events.includes(gone ? EventType.NodeDeleted : EventType.NodeCreated)) break;
        if (vigil.ending === 'interrupted') throw new InterruptedError();
        if (vigil.ending)
          throw new Failure('Timeout', `${path} ${gone ? 'is still there' : 'does not exist'} after ${timeout} ms`);
      }
    } finally {
      clearInterval(poll);
      await vigil.close();
    }
    yield { text: [], json: { path, exists: !gone } };
  },
});
