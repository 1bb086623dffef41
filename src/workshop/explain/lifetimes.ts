import type { Say } from '../../language/language.ts';
import type { CreateRequest } from '../../protocol/bodies.ts';
import { type Call, CreateMode, isSequential } from '../../protocol/ops.ts';
import { isWithin, parentOf, sequenceOf } from '../../protocol/paths.ts';
import type { Shell } from '../../shell/shell.ts';
import { describeChanges } from './changes.ts';
import { lookAt, type Sight } from './look.ts';

/** Explains the kinds of nodes, and why ephemerals, containers and TTL nodes end without being named. */
export class Lifetimes {
  /** Nodes that can end by themselves, with the reason that they will have. */
  private readonly mortal = new Map<string, string>();

  constructor(
    private readonly shell: Shell,
    private readonly say: Say,
  ) {}

  /** For a move to another tree. */
  forget(): void {
    this.mortal.clear();
  }

  async mortalNodes(): Promise<string[]> {
    const { shell, say } = this;
    for (const { name, client } of shell.sessions.all) {
      const reason = say('it was ephemeral, and session {name} has ended', { name });
      for (const path of (await client.ephemerals()) ?? [])
        if (isWithin(path, shell.backend.chroot)) this.mortal.set(shell.client.fromServer(path), reason);
    }
    return [...this.mortal.keys()];
  }

  /** What its Stat does not tell of a node that `request` has made. */
  describeNew({ request }: Call, path: string): string[] {
    const { say } = this;
    const { flags, ttl } = request as CreateRequest;
    const numbering = { number: String(sequenceOf(path)), parent: parentOf(path) };
    const lines = isSequential(flags)
      ? [say('Its number, {number}, is how many children {parent} had ever been given, of any kind.', numbering)]
      : [];
    if (flags === CreateMode.container) {
      this.mortal.set(path, say('it was a container, and its last child has gone'));
      lines.push(
        say(
          'It is a container: the server deletes it once it has had a child and has none left. Its Stat does not show that.',
        ),
      );
    } else if (ttl) {
      this.mortal.set(path, say('it had no children, and no write for {ttl} ms', { ttl }));
      lines.push(
        say('The server deletes it once it is childless and its mtime is {ttl} ms old. Its Stat does not show that.', {
          ttl,
        }),
      );
    }
    return lines;
  }

  /** Which of `paths` have gone, and what that did to their parents. */
  async describeEndings(before: Sight, paths: string[]): Promise<string[]> {
    const { shell, say } = this;
    const absent = [...(await lookAt(shell, paths)).values()].filter(({ exists }) => !exists).map(({ path }) => path);
    const gone = absent.filter((path) => before.get(path)?.exists ?? true);
    const lines = gone.map((path) => say('{path} is gone: {reason}.', { path, reason: this.mortal.get(path) ?? '' }));
    for (const path of absent) this.mortal.delete(path);
    const parents = gone.map(parentOf).filter((path) => !gone.includes(path));
    return [...lines, ...describeChanges(say, before, await lookAt(shell, parents), [])];
  }
}
