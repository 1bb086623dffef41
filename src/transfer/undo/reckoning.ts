import type { Client } from '../../client/client.ts';
import { missingParents } from '../../client/create-parents.ts';
import { walkAll } from '../../client/walk.ts';
import { ifReadable } from '../../protocol/errors.ts';
import { ops } from '../../protocol/ops.ts';
import { childOf, parentOf } from '../../protocol/paths.ts';
import type { Policy } from '../comparison.ts';
import { sortKey } from '../records.ts';
import type { TreeChanges } from './changes.ts';
import { sumOf } from './format.ts';
import type { Now } from './survey.ts';
import { judge, type Undoer, type Verdict } from './verdict.ts';

const removes = ({ action }: Verdict): boolean => action === 'delete' || action === 'replace';

const makes = ({ action }: Verdict): boolean => action === 'create' || action === 'replace';

/** The verdicts on one tree's nodes, made to fit together: a parent outlives its children, and comes back before them. */
export class Reckoning {
  private readonly byPath = new Map<string, Verdict>();
  /** Whether it deletes nodes that others have made. */
  deletesOthers = false;

  constructor(
    private readonly client: Client,
    private readonly onConflict: Policy['onConflict'],
    /** The sums of deleted values that are not coming back, on this tree and those reckoned before it. */
    private readonly stranded: Set<string>,
  ) {}

  /** Returns them depth first. Whatever still has an `action` is to be done. */
  async workOut(changes: TreeChanges, nodes: Map<string, Now>, undoer: Undoer): Promise<Verdict[]> {
    const { byPath } = this;
    for (const change of changes.byPath.values())
      byPath.set(change.path, judge(change, nodes.get(change.path), undoer));
    await this.findNewChildren();
    await this.findMissingParents();
    const keyed = [...byPath.values()].map((verdict) => ({ key: sortKey(verdict.path), verdict }));
    const verdicts = keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ verdict }) => verdict);
    if (this.onConflict === 'skip') this.skipConflicts(verdicts);
    return verdicts;
  }

  private async findNewChildren(): Promise<void> {
    const removed = [...this.byPath.values()].filter(removes);
    const counts = new Map<string, number>();
    for (const { path } of removed) counts.set(parentOf(path), (counts.get(parentOf(path)) ?? 0) + 1);
    const occupied = removed.filter(({ path, now }) => (now?.stat?.numChildren ?? 0) > (counts.get(path) ?? 0));
    for (const verdict of occupied) if (verdict.action === 'replace') this.keepInPlace(verdict);
    await Promise.all(occupied.filter(removes).map((verdict) => this.addChildrenOf(verdict)));
  }

  /** A node with children that stay cannot be replaced, and so neither can those above it. */
  private keepInPlace(verdict: Verdict | undefined): void {
    for (let at = verdict; at?.action === 'replace'; at = this.byPath.get(parentOf(at.path)))
      Object.assign(at, { action: 'revert', loss: 'it has children, and so keeps its new type' });
  }

  private async addChildrenOf(parent: Verdict): Promise<void> {
    const { client, byPath } = this;
    const reply = await ifReadable(client.send(ops.getChildren, { path: parent.path, watch: false }));
    if (!reply) parent.conflict ??= 'it has children that this session may not list';
    for (const path of reply?.children.map((name) => childOf(parent.path, name)) ?? []) {
      if (byPath.get(path)?.action === 'delete') continue;
      byPath.set(path, { path, action: 'delete', conflict: 'another client has created it' });
      if (this.onConflict !== 'overwrite') continue;
      this.deletesOthers = true;
      for await (const batch of walkAll(client, path))
        for (const each of batch) if (each.depth > 0) byPath.set(each.path, { path: each.path, action: 'delete' });
    }
  }

  private async findMissingParents(): Promise<void> {
    const { client, byPath } = this;
    /** For each parent that the undo does not create itself, one child that needs it. */
    const needed = new Map<string, string>();
    for (const { path, action } of byPath.values()) {
      const parent = byPath.get(parentOf(path));
      if (action === 'create' && !(parent && (parent.now || makes(parent)))) needed.set(parentOf(path), path);
    }
    const check = async ([parent, child]: [string, string]): Promise<void> => {
      if (await client.exists(parent)) return;
      const { paths, acl } = await missingParents(client, child);
      for (const path of paths) {
        const known = byPath.get(path);
        if (known && makes(known)) continue;
        const conflict = 'it is gone, and nodes below it are to come back';
        byPath.set(path, { path, action: 'create', conflict, loss: known?.loss, value: () => null, acl });
      }
    };
    await Promise.all([...needed].map(check));
  }

  /** What is skipped keeps the nodes above it, if it is there, and else keeps those below it from coming back. */
  private skipConflicts(verdicts: Verdict[]): void {
    for (const verdict of verdicts) {
      const parent = this.byPath.get(parentOf(verdict.path));
      const hasNoParent = parent?.conflict && (!parent.now || (parent.now.stat?.ephemeralOwner ?? 0n) !== 0n);
      if (verdict.action === 'create' && hasNoParent) verdict.conflict ??= 'its parent is skipped';
      const sum = verdict.conflict && verdict.change?.wasDeleted && verdict.value && sumOf(verdict.value());
      if (sum) this.stranded.add(sum);
    }
    for (const verdict of verdicts.toReversed()) {
      // Where a move's source is skipped, its copy is all that is left of it.
      if ((removes(verdict) || verdict.value) && this.stranded.has(verdict.now?.sum ?? ''))
        verdict.conflict ??= 'it holds what a skipped node held';
      if (!verdict.conflict) continue;
      const parent = this.byPath.get(parentOf(verdict.path));
      if (parent && removes(parent) && verdict.action !== 'create') parent.conflict ??= 'a node below it is skipped';
      verdict.action = undefined;
    }
  }
}
