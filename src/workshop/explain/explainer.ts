import type { Failure } from '../../base/failure.ts';
import { phrase, type Say } from '../../language/language.ts';
import { ZkError } from '../../protocol/errors.ts';
import { isCreate, pathOf } from '../../protocol/ops.ts';
import { parentOf } from '../../protocol/paths.ts';
import type { Command } from '../../shell/command.ts';
import { isExchange } from '../../shell/command.ts';
import type { Result } from '../../shell/result.ts';
import type { Invocation, Observer, Outcome } from '../../shell/run/observer.ts';
import type { Shell } from '../../shell/shell.ts';
import type { Transaction } from '../../shell/transaction.ts';
import { describeChanges } from './changes.ts';
import { createdBy, describeCommit, describeFailedCommit } from './commits.ts';
import { Lifetimes } from './lifetimes.ts';
import { lookAt, type Sight, witnessIn } from './look.ts';
import { describeRefusal } from './refusals.ts';
import { describeWatches, listWatches } from './watches.ts';

const MOST_LINES = 12;
const MOST_FOLLOWED = 200;
const REFUSED_WRITE = phrase('Nothing changed, but a refused write still uses up a zxid.');

const withParents = (paths: string[]): string[] => [...paths, ...paths.map(parentOf)];

/** Says what each line did, from the nodes and watches as they were before it and are after it. */
export class Explainer implements Observer {
  readonly name = 'explain';
  private readonly lifetimes: Lifetimes;

  constructor(
    private readonly shell: Shell,
    private readonly say: Say,
  ) {
    this.lifetimes = new Lifetimes(shell, say);
  }

  async before({ command, values, work }: Invocation): Promise<(outcome: Outcome) => Promise<Result[]>> {
    const { say, shell, lifetimes } = this;
    const { sessions, transaction, backend } = shell;
    const queued = transaction?.steps.length ?? 0;
    const committed = command.inTransaction === 'commits' ? transaction : undefined;
    const call = isExchange(work) ? work.call : undefined;
    const named = (call && pathOf(call)) ?? (command.args?.path ? (values.path as string | undefined) : undefined);
    const subjects = command.endsNodes
      ? (await lifetimes.mortalNodes()).slice(-MOST_FOLLOWED)
      : (committed?.steps.flatMap(({ exchange }) => pathOf(exchange.call) ?? []).slice(0, MOST_FOLLOWED) ??
        [named ?? []].flat());
    const seen = await lookAt(shell, withParents(subjects));
    const watches = listWatches(sessions);

    const describeLine = async ({ error, reply }: Outcome): Promise<string[]> => {
      // What was seen before a move to another tree or chroot says nothing about this one.
      if (backend.address !== shell.backend.address) {
        lifetimes.forget();
        return [];
      }
      const created = call && isCreate(call) && !error ? (reply as { path: string }).path || '/' : undefined;
      if (created) seen.set(created, { path: created, exists: false });
      const paths = created ? [created] : subjects;
      const lines = command.endsNodes
        ? await lifetimes.describeEndings(seen, paths)
        : describeChanges(say, seen, await lookAt(shell, withParents(paths)), paths);
      if (call && created) lines.splice(1, 0, ...lifetimes.describeNew(call, created));
      const client = witnessIn(this.shell);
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

  private async describeCommitted(
    commit: Command,
    transaction: Transaction,
    before: Sight,
    named: string[],
    error: Failure | undefined,
  ): Promise<string[]> {
    const client = witnessIn(this.shell);
    if (!client) return [];
    const { steps } = transaction;
    if (error)
      return [
        ...(await describeFailedCommit(this.say, client, commit, transaction, error)),
        ...(error instanceof ZkError ? [this.say(REFUSED_WRITE)] : []),
      ];
    const created = await createdBy(client, steps.slice(0, MOST_FOLLOWED));
    const paths = [...named, ...created.keys()];
    const after = await lookAt(this.shell, withParents(paths));
    const survivors = [...created].filter(([path]) => after.get(path)?.exists);
    for (const [path] of survivors) before.set(path, { path, exists: false });
    return [
      describeCommit(this.say, steps, before, after),
      ...describeChanges(this.say, before, after, paths),
      ...survivors.flatMap(([path, call]) => this.lifetimes.describeNew(call, path).map((line) => `${path}: ${line}`)),
    ];
  }
}
