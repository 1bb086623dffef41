import { Failure, Refusal } from '../base/failure.ts';
import { isOpen, OPEN_ACL } from '../protocol/acl.ts';
import { childOf, isWithin, nameOf, parentOf } from '../protocol/paths.ts';
import type { Folder, FolderDraft, FolderEntry } from '../shell/capabilities.ts';
import type { Context } from '../shell/context.ts';
import type { Result } from '../shell/result.ts';
import { counted, notice } from '../shell/result.ts';
import { Conflicts, tally } from './conflicts.ts';
import type { CopyOptions } from './copy-tree.ts';
import { DATA_FILE, isDotName } from './folder-source.ts';
import type { PlannedStep } from './guard-rails.ts';
import { confirm, plannedSteps, UNASKED_NODES } from './guard-rails.ts';
import { liveSourceForFolder } from './live-source.ts';
import type { Place } from './places.ts';
import type { NodeRecord } from './records.ts';

type FolderOptions = Pick<CopyOptions, 'onConflict' | 'prune' | 'isDryRun' | 'isForced'>;

/** A local folder that the node at hand is inside. */
interface OpenFolder {
  path: string;
  /** Those that no node has accounted for so far. */
  entries: Map<string, FolderEntry>;
  isBehindLink: boolean;
}

const NOTHING = Buffer.alloc(0);

/** Compares nodes, depth first, with what a local folder holds, and fills a draft with what has to change. */
class FolderComparison {
  readonly counts = { created: 0, updated: 0, unchanged: 0, skipped: 0, pruned: 0 };
  readonly steps: PlannedStep[] = [];
  private readonly conflicts = new Conflicts('file');
  /** Outermost first. */
  private readonly open: OpenFolder[] = [];
  private passedOver: string | undefined;

  constructor(
    private readonly folder: Folder,
    private readonly draft: FolderDraft,
    private readonly options: FolderOptions,
  ) {}

  place({ path, data }: NodeRecord, hasChildren: boolean): void {
    if (this.passedOver !== undefined && isWithin(path, this.passedOver)) return;
    while (this.open.length > 0 && !isWithin(path, this.open[this.open.length - 1].path)) this.leaveFolder();
    if (nameOf(path) === DATA_FILE) throw this.refusal(path, `that name stands for the data of the node above it`);
    const entry = path === '/' ? this.rootEntry() : this.take(path);
    const staysFolder = entry?.kind === 'folder' && !(data && this.mayBecomeFile(path, entry));
    if (path === '/' || hasChildren || staysFolder) this.placeFolder(path, data, entry);
    else this.placeFile(path, data ?? NOTHING, entry);
  }

  finish(): void {
    while (this.open.length > 0) this.leaveFolder();
    this.conflicts.assertNone();
  }

  private rootEntry(): FolderEntry | undefined {
    return this.folder.exists ? { name: '', kind: 'folder', isLink: false } : undefined;
  }

  private take(path: string): FolderEntry | undefined {
    const { entries } = this.open[this.open.length - 1];
    const entry = entries.get(nameOf(path));
    entries.delete(nameOf(path));
    if (entry?.fault) throw this.refusal(path, entry.fault);
    return entry;
  }

  /** A folder whose node has lost its children. Git would forget it if it were left empty. */
  private mayBecomeFile(path: string, { isLink }: FolderEntry): boolean {
    const holdsDotFile = (inner: string): boolean =>
      this.folder
        .list(inner)
        .some(
          (each) =>
            isDotName(each.name) || (each.kind === 'folder' && !each.isLink && holdsDotFile(childOf(inner, each.name))),
        );
    return this.options.prune && this.options.onConflict === 'overwrite' && !isLink && !holdsDotFile(path);
  }

  private placeFolder(path: string, data: Buffer | null, entry: FolderEntry | undefined): void {
    const isThere = entry?.kind === 'folder';
    if (isThere) this.counts.unchanged++;
    else if (!this.write(path, undefined, entry, 'is a file, where the node has children')) {
      this.passedOver = path;
      return;
    }
    const entries = new Map(isThere ? this.folder.list(path).map((each) => [each.name, each]) : []);
    this.open.push({ path, entries, isBehindLink: this.isLinked(entry) });
    const dataFile = childOf(path, DATA_FILE);
    // The data file of a node that has been emptied is left for --prune to delete, and else differs like any other.
    if (data?.length || (entries.has(DATA_FILE) && !this.options.prune))
      this.placeFile(dataFile, data ?? NOTHING, this.take(dataFile));
  }

  private placeFile(path: string, data: Buffer, entry: FolderEntry | undefined): void {
    if (entry?.kind === 'file' && this.folder.read(path, data.length)?.equals(data)) this.counts.unchanged++;
    else if (entry?.kind === 'folder' && !this.mayBecomeFile(path, entry)) throw this.refusal(path, 'it is a folder');
    else this.write(path, data, entry, 'holds other data');
  }

  /** A folder has no `data`. Returns false if what is there stays. */
  private write(path: string, data: Buffer | undefined, entry: FolderEntry | undefined, difference: string): boolean {
    const name = this.folder.nameOf(path);
    if (entry && this.options.onConflict !== 'overwrite') {
      if (this.options.onConflict === 'refuse') this.conflicts.add(`${name} exists and ${difference}`);
      this.counts.skipped++;
      return false;
    }
    if (this.isLinked(entry)) throw this.refusal(path, 'zksh writes through no link');
    if (entry?.kind === 'folder') this.prune(path, entry);
    else if (entry && !data) this.draft.remove(path);
    this.draft.add(path, data, entry !== undefined);
    this.steps.push({ action: entry ? 'overwrite' : 'create', path: name });
    this.counts[entry ? 'updated' : 'created']++;
    return true;
  }

  private leaveFolder(): void {
    const { path, entries, isBehindLink } = this.open.pop() as OpenFolder;
    for (const entry of this.options.prune ? entries.values() : []) {
      const extra = childOf(path, entry.name);
      if (isBehindLink && !isDotName(entry.name)) throw this.refusal(extra, 'zksh writes through no link');
      this.prune(extra, entry);
    }
  }

  /** Returns false if it has to stay, as a dot file and the folders around it do. A link goes, and what it leads to stays. */
  private prune(path: string, { name, kind, isLink }: FolderEntry): boolean {
    if (isDotName(name)) return false;
    const inside = kind === 'folder' && !isLink ? this.folder.list(path) : [];
    if (inside.map((entry) => this.prune(childOf(path, entry.name), entry)).includes(false)) return false;
    this.draft.remove(path);
    this.steps.push({ action: 'delete', path: this.folder.nameOf(path) });
    this.counts.pruned++;
    return true;
  }

  private isLinked(entry: FolderEntry | undefined): boolean {
    return entry?.isLink === true || this.open.at(-1)?.isBehindLink === true;
  }

  private refusal(path: string, cause: string): Failure {
    return new Failure('File', `Cannot write ${this.folder.nameOf(path)}: ${cause}`);
  }
}

/** Whether there is more to a node than the name and data that a folder keeps. */
const hasMoreThanData = ({ acl = OPEN_ACL, type, quota }: NodeRecord): boolean =>
  !isOpen(acl) || Boolean(quota) || (type !== undefined && type.name !== 'persistent');

/** A slip in the path or in the folder's name must not wipe files, which no undo brings back. */
function refuseSweepingPrune(
  { counts: { unchanged, updated, skipped, pruned }, steps }: FolderComparison,
  name: string,
): void {
  const example = steps.find(({ action }) => action === 'delete');
  // The folder itself counts as unchanged.
  if (!example || unchanged + updated + skipped > 1) return;
  const what = `${counted(pruned, 'file')}, such as ${example.path}`;
  throw new Refusal(
    'Usage',
    `${name} has no name in common with the subtree, so --prune would delete ${what}; add --force if you mean it`,
  );
}

/** Makes a local folder hold what a subtree does. Nothing in it is touched until all of that has been read and compared. */
export async function* exportFolder(
  context: Context,
  origin: Place,
  folder: Folder,
  options: FolderOptions,
): AsyncGenerator<Result> {
  const draft = folder.draft();
  try {
    const comparison = new FolderComparison(folder, draft, options);
    const leftOut = { ephemerals: 0, dotNodes: 0 };
    let [read, losesSome] = [0, false];
    /** Held back until the next node shows whether it has children. */
    let held: NodeRecord | undefined;
    const onDotNode = (): void => void leftOut.dotNodes++;
    for await (const batch of liveSourceForFolder(origin, onDotNode).records) {
      for (const node of batch) {
        if (node.ephemeral && node.path !== '/') leftOut.ephemerals++;
        else {
          losesSome ||= hasMoreThanData(node);
          if (held) comparison.place(held, parentOf(node.path) === held.path);
          held = node;
        }
      }
      read += batch.length;
      context.progress?.show('Exporting', read);
    }
    if (held) comparison.place(held, false);
    comparison.finish();

    const { counts, steps } = comparison;
    const name = folder.nameOf('/');
    if (options.isDryRun) return yield* plannedSteps(steps);
    if (!options.isForced) refuseSweepingPrune(comparison, name);
    if (counts.pruned > UNASKED_NODES)
      await confirm(context, context.language.say('Prune {count} files in {name}?', { count: counts.pruned, name }));
    context.signal.throwIfAborted();
    draft.apply();
    const tree = origin.backend.description;
    const lines = [
      `${name}: ${tally(counts)}, from ${tree}`,
      leftOut.ephemerals > 0 && `Left out ${counted(leftOut.ephemerals, 'ephemeral node')}`,
      leftOut.dotNodes > 0 && `Left out ${counted(leftOut.dotNodes, 'node')} with a dot name, and what is below`,
      losesSome && 'A folder keeps no ACLs, types or quotas. For a backup, export to a file',
    ];
    yield {
      text: lines.filter((line) => line !== false).map(notice),
      json: { path: origin.path, tree, folder: name, ...counts, ...leftOut },
    };
  } finally {
    draft.close();
  }
}
