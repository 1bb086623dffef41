import { causeOf } from '../base/failure.ts';
import { type Disk, REAL_DISK } from '../files/disk.ts';
import { Writer } from '../protocol/jute.ts';
import { DataTree } from '../tree/data-tree.ts';
import { type Journal, JournalFullError } from '../tree/journal.ts';
import type { Txn } from '../tree/txn.ts';
import { type DataFile, listFiles } from './data-files.ts';
import { StorageError } from './errors.ts';
import { MAX_RECORD } from './file-window.ts';
import { HeapGauge } from './heap.ts';
import { encodeRecord, LOG_HEADER } from './log-file.ts';
import type { HistoryEnd } from './log-history.ts';
import { LogSet } from './log-set.ts';
import { LogWriter } from './log-writer.ts';
import { replay } from './replay.ts';
import { readSnapshot } from './snapshot-file.ts';
import { prune, sizeOf, writeSnapshot } from './snapshot-writer.ts';
import { Tenancy } from './tenancy.ts';

interface StoreOptions {
  disk?: Disk;
  /** Whether this process still has the folder's lock. */
  holdsLock?: () => boolean;
  /** A snapshot is taken once the log has grown by this much, or by the last snapshot's size if that is more. */
  snapshotBytes?: number;
  /** Older files are kept while all of them fit in this, or in three times the last snapshot if that is more. */
  keptBytes?: number;
}

const DEFAULTS: Required<StoreOptions> = {
  disk: REAL_DISK,
  holdsLock: () => true,
  snapshotBytes: 16 * 1024 * 1024,
  keptBytes: 128 * 1024 * 1024,
};

/** However far a snapshot has fallen behind the log, clients wait no longer than about this for it. */
const LONGEST_TIDY_MS = 8;

/** Replays the logs, unless one is from elsewhere: a reader can leave that out, but new logs would go on from it. */
function replayOwn(tree: DataTree, logs: DataFile[], snapshots: DataFile[]): HistoryEnd | undefined {
  const base = tree.lastZxid;
  const refuseStrays = (): void => {
    const set = new LogSet(logs, snapshots);
    set.after(base);
    const [stray] = set.strays.values();
    if (stray) throw new StorageError(`${stray.problem}. Move it out of the folder`);
  };
  // A folder that was left in order has one log past its snapshot, or none, and so needs no second reading.
  try {
    const end = replay(tree, logs, []);
    if (tree.lastZxid > base && logs.at(-1)?.zxid !== base + 1n) refuseStrays();
    return end;
  } catch (error) {
    if (error instanceof StorageError) refuseStrays();
    throw error;
  }
}

/** A tree kept in ZooKeeper's own files. Only the holder of the folder's lock may open one. */
export class Store implements Journal {
  private readonly log: LogWriter;
  private readonly writer = new Writer();
  private readonly heap = new HeapGauge();
  /** The snapshot that is being written. */
  private job: Generator<number, void> | undefined;
  private snapshotSize = 0;
  private bytesSinceSnapshot: number;
  private bytesSinceTidy = 0;

  /** Changes no log or snapshot unless all of them have been read without fault. */
  static async open(folder: string, given: StoreOptions = {}): Promise<Store> {
    const options = { ...DEFAULTS, ...given };
    const tenancy = new Tenancy(folder, options.disk, options.holdsLock);
    const snapshots = listFiles(folder, 'snapshot');
    const newest = snapshots.at(-1);
    const tree = newest ? await readSnapshot(newest.path, newest.zxid) : DataTree.fresh();
    return new Store(tenancy, options, tree, snapshots);
  }

  private constructor(
    private readonly tenancy: Tenancy,
    private readonly options: Required<StoreOptions>,
    readonly tree: DataTree,
    snapshots: DataFile[],
  ) {
    this.log = new LogWriter(tenancy);
    const logs = listFiles(tenancy.folder, 'log');
    const base = tree.lastZxid;
    const end = replayOwn(tree, logs, snapshots);
    this.bytesSinceSnapshot = logs.reduce((sum, log) => sum + (log.zxid > base ? sizeOf(log) : 0), 0);

    const last = logs.at(-1);
    // An empty log stops a real server.
    if (end && end.offset <= LOG_HEADER.length) tenancy.deleteNewestLog();
    else if (last && end && tree.lastZxid > base) this.log.inherit({ path: last.path, size: end.offset });
    if (snapshots.length > 0) this.snapshotSize = sizeOf(snapshots[snapshots.length - 1]);
    else for (const written of writeSnapshot(tree, tenancy)) this.snapshotSize += written;
  }

  get isTakingSnapshot(): boolean {
    return this.job !== undefined;
  }

  /** A full disk refuses the transaction before it is applied. */
  append(txn: Txn): void {
    const { log, tenancy } = this;
    if (!log.isDirty && !tenancy.holds()) throw new JournalFullError(`Not stored: ${tenancy.folder} has been replaced`);
    this.heap.assertRoomToWrite(txn);
    const record = encodeRecord(this.writer, txn);
    if (record.length > MAX_RECORD) throw new JournalFullError(`Not stored: the change takes over ${MAX_RECORD} bytes`);
    try {
      log.append(txn.zxid, record);
    } catch (error) {
      throw new JournalFullError(`Not stored: cannot write to ${tenancy.folder} (${causeOf(error)})`);
    }
    this.bytesSinceSnapshot += record.length;
    this.bytesSinceTidy += record.length;
  }

  sync(): boolean {
    this.log.sync();
    return this.tenancy.holds();
  }

  /** Writes more of a snapshot the more has been logged, so that it is done before the next one is due. */
  tidy(): boolean {
    if (this.bytesSinceSnapshot >= Math.max(this.options.snapshotBytes, this.snapshotSize)) this.beginSnapshot();
    let owed = this.bytesSinceTidy * 2;
    this.bytesSinceTidy = 0;
    for (const start = Date.now(); this.job; ) {
      owed -= this.step();
      if (owed <= 0 || Date.now() - start >= LONGEST_TIDY_MS) break;
    }
    return this.isTakingSnapshot;
  }

  /** Begins a snapshot sooner than usual, since that is what makes the next start fast. */
  prepareToClose(): void {
    if (this.bytesSinceSnapshot >= Math.max(this.options.snapshotBytes / 64, this.snapshotSize / 4))
      this.beginSnapshot();
  }

  /** `isWanted` is false for a tree that is about to be deleted. */
  close(isWanted = true): void {
    if (this.sync() && isWanted) {
      this.prepareToClose();
      while (this.job) this.step();
    }
    this.job?.return();
    this.job = undefined;
    this.log.close();
  }

  /** Only from a log of its own making: an inherited one may yet grow past the snapshot. */
  private beginSnapshot(): void {
    if (this.job || !this.log.isOpen || !this.sync()) return;
    this.log.close();
    this.bytesSinceSnapshot = 0;
    this.job = this.snapshotAndPrune();
    this.step();
  }

  private *snapshotAndPrune(): Generator<number, void> {
    try {
      this.snapshotSize = yield* writeSnapshot(this.tree, this.tenancy);
      yield* prune(this.tenancy, Math.max(this.options.keptBytes, this.snapshotSize * 3));
    } catch {
      // The logs still hold everything, so a snapshot that does not fit can wait for the next turn.
    }
  }

  /** Returns the bytes that it wrote. */
  private step(): number {
    const next = this.job?.next();
    if (next?.done) this.job = undefined;
    return next?.value ?? 0;
  }
}
