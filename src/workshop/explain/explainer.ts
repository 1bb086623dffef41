import type { Failure } from '../../base/failure.ts';
import type { Client } from '../../client/client.ts';
import { phrase, type Say } from '../../language/language.ts';
import type { CreateRequest } from '../../protocol/bodies.ts';
import { ZkError } from '../../protocol/errors.ts';
import { type Call, CreateMode, isCreate, isSequential, pathOf } from '../../protocol/ops.ts';
import { isWithin, parentOf, sequenceOf } from '../../protocol/paths.ts';
import type { Command } from '../../shell/command.ts';
import { isExchange } from '../../shell/command.ts';
import type { Result } from '../../shell/result.ts';
import type { Invocation, Observer, Outcome } from '../../shell/run/observer.ts';
import type { Shell } from '../../shell/shell.ts';
import type { Transaction } from '../../shell/transaction.ts';
import { describeChange } from './changes.ts';
import { createdBy, describeCommit, describeFailedCommit } from './commits.ts';
import { describeRefusal } from './refusals.ts';
import { look, type Seen } from './snapshot.ts';
import { describeWatches, listWatches } from './watches.ts';

const MOST_LINES = 12;
const MOST_FOLLOWED = 200;
const REFUSED_WRITE = phrase('Nothing changed, but a refused write still uses up a zxid.');

/** Of the nodes seen, those not in `paths` are their parents. */
const describeAll = (say: Say, before: Map<string, Seen>, after: Map<string, Seen>, paths: string[]): string[] =>
  [...after.values()].flatMap((now) => {
    const was = before.get(now.path);
    return was ? describeChange(say, was, now, !paths.includes(now.path)) : [];
  });

/** Says what each line did, from the nodes and watches as they were before it and are after it. */
export class Explainer implements Observer {
  readonly name = 'explain';
  /** Nodes that can end by themselves, with the reason that they will have. */
  private readonly mortal = new Map<string, string>();

  constructor(
    private readonly shell: Shell,
    private readonly say: Say,
  ) {}

  async before({ command, values, work }: Invocation): Promise<(outcome: Outcome) => Promise<Result[]>> {
    const { say } = this;
    const { sessions, transaction, backend } = this.shell;
    const queued = transaction?.steps.length ?? 0;
    const committed = command.inTransaction === 'commits' ? transaction : undefined;
    const call = isExchange(work) ? work.call : undefined;
    const named = (call && pathOf(call)) ?? (command.args?.path ? (values.path as string | undefined) : undefined);
    const subjects = command.endsNodes
      ? await this.mortalNodes()
      : (committed?.steps.flatMap(({ exchange }) => pathOf(exchange.call) ?? []).slice(0, MOST_FOLLOWED) ??
        [named ?? []].flat());
    const seen = await this.lookAt([...subjects, ...subjects.map(parentOf)]);
    const watches = listWatches(sessions);

    const describeLine = async ({ error, reply }: Outcome): Promise<string[]> => {
      // What was seen before a move to another tree or chroot says nothing about this one.
      if (backend.address !== this.shell.backend.address) {
        this.mortal.clear();
        return [];
      }
      const created = call && isCreate(call) && !error ? (reply as { path: string }).path || '/' : undefined;
      if (created) seen.set(created, { path: created, exists: false });
      const paths = created ? [created] : subjects;
      const lines = command.endsNodes
        ? await this.describeEndings(seen, paths)
        : await this.describeChanges(seen, paths);
      if (call && created) lines.splice(1, 0, ...this.describeType(call, created));
      const client = this.witness();
      if (error && client) lines.push(...(await describeRefusal(say, client, command, error)));
      if (error instanceof ZkError && call?.op.writes) lines.push(say(REFUSED_WRITE));
      if (!error && !call?.op.writes && lines.length === 0 && named) lines.push(say('No Stat field changed.'));
      return lines;
    };

    return async (outcome) => {
      const { error, events } = outcome;
      let lines: string[];
      if (committed) lines = await this.describeCommitted(command, committed, seen, subjects, error);
      else if (transaction && transaction.steps.length > queued)
        lines = [say('Queued as step {number}: nothing is sent until commit.', { number: queued + 1 })];
      else lines = await describeLine(outcome);
      lines.push(...describeWatches(say, watches, listWatches(sessions), events));
      if (lines.length > MOST_LINES)
        lines.splice(MOST_LINES, lines.length, say('… and {count} more lines.', { count: lines.length - MOST_LINES }));
      return lines.length === 0
        ? []
        : [{ text: lines.map((line) => ({ line: `# ${line}`, tone: 'accent' })), json: { explanation: lines } }];
    };
  }

  /** A session that can look at the tree: the current one if it is connected. */
  private witness(): Client | undefined {
    const { current, all } = this.shell.sessions;
    const peers = all.filter(({ backend }) => backend.address === current.backend.address);
    return [current, ...peers].find(({ client }) => client.session.state.startsWith('CONNECTED'))?.client;
  }

  private async lookAt(paths: string[]): Promise<Map<string, Seen>> {
    const client = this.witness();
    const seen = client ? await Promise.all([...new Set(paths)].map((path) => look(client, path))) : [];
    return new Map(seen.map((node) => [node.path, node]));
  }

  private async mortalNodes(): Promise<string[]> {
    for (const { name, client } of this.shell.sessions.all) {
      for (const path of (await client.ephemerals()) ?? []) {
        if (isWithin(path, this.shell.backend.chroot))
          this.mortal.set(
            this.shell.client.fromServer(path),
            this.say('it was ephemeral, and session {name} has ended', { name }),
          );
      }
    }
    return [...this.mortal.keys()].slice(-MOST_FOLLOWED);
  }

  private async describeChanges(
    before: Map<string, Seen>,
    paths: string[],
    parents = paths.map(parentOf),
  ): Promise<string[]> {
    return describeAll(this.say, before, await this.lookAt([...paths, ...parents]), paths);
  }

  private async describeCommitted(
    commit: Command,
    transaction: Transaction,
    before: Map<string, Seen>,
    named: string[],
    error: Failure | undefined,
  ): Promise<string[]> {
    const client = this.witness();
    if (!client) return [];
    const { steps } = transaction;
    if (error)
      return [
        ...(await describeFailedCommit(this.say, client, commit, transaction, error)),
        ...(error instanceof ZkError ? [this.say(REFUSED_WRITE)] : []),
      ];
    const created = await createdBy(client, steps.slice(0, MOST_FOLLOWED));
    const paths = [...named, ...created.keys()];
    const after = await this.lookAt([...paths, ...paths.map(parentOf)]);
    const survivors = [...created].filter(([path]) => after.get(path)?.exists);
    for (const [path] of survivors) before.set(path, { path, exists: false });
    return [
      describeCommit(this.say, steps, before, after),
      ...describeAll(this.say, before, after, paths),
      ...survivors.flatMap(([path, call]) => this.describeType(call, path).map((line) => `${path}: ${line}`)),
    ];
  }

  private async describeEndings(before: Map<string, Seen>, paths: string[]): Promise<string[]> {
    const absent = [...(await this.lookAt(paths)).values()].filter(({ exists }) => !exists).map(({ path }) => path);
    const gone = absent.filter((path) => before.get(path)?.exists ?? true);
    const lines = gone.map((path) =>
      this.say('{path} is gone: {reason}.', { path, reason: this.mortal.get(path) ?? '' }),
    );
    for (const path of absent) this.mortal.delete(path);
    return [
      ...lines,
      ...(await this.describeChanges(
        before,
        [],
        gone.map(parentOf).filter((path) => !gone.includes(path)),
      )),
    ];
  }

  private describeType({ request }: Call, path: string): string[] {
    const { flags, ttl } = request as CreateRequest;
    const lines = isSequential(flags)
      ? [
          this.say('Its number, {number}, is how many children {parent} had ever been given, of any kind.', {
            number: String(sequenceOf(path)),
            parent: parentOf(path),
          }),
        ]
      : [];
    if (flags === CreateMode.container) {
      this.mortal.set(path, this.say('it was a container, and its last child has gone'));
      lines.push(
        this.say(
          'It is a container: the server deletes it once it has had a child and has none left. Its Stat does not show that.',
        ),
      );
    } else if (ttl) {
      this.mortal.set(path, this.say('it had no children, and no write for {ttl} ms', { ttl }));
      lines.push(
        this.say(
          'The server deletes it once it is childless and its mtime is {ttl} ms old. Its Stat does not show that.',
          { ttl },
        ),
      );
    }
    return lines;
  }
}
