import { fstatSync, readdirSync, rmSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Disk } from '../files/disk.ts';
import { AtomicFile } from '../files/disk.ts';
import { listFiles } from './data-files.ts';
import { StorageError } from './errors.ts';

// A store can lose its folder at any moment: someone puts a copy back, or removes the lock of a suspended process and
// starts another. Checking first is not enough, since a process can be suspended between a check and a write. So a
// store writes only to files that it has made itself, as drafts, and its successor deletes those drafts and replaces
// the newest log by a copy. Whatever the old store does next reaches a deleted file.

/** A real server takes every file whose name starts with "snapshot" or "log" for one. */
const DRAFT = 'unfinished';

type Kind = 'log' | 'snapshot';

/** What the newest log should look like. After a write, its time is not known until the next look. */
type Likeness = Pick<Stats, 'ino' | 'size'> & { mtimeMs?: number };

/** A store's hold on its folder. */
export class Tenancy {
  private readonly newest: Record<Kind, string | undefined>;
  private log: Likeness | undefined;
  private folderChangedAt = 0;
  private isLost = false;

  /** It must start before any file is read. */
  constructor(
    readonly folder: string,
    readonly disk: Disk,
    private readonly holdsLock: () => boolean,
  ) {
    for (const name of readdirSync(folder)) if (name.startsWith(DRAFT)) rmSync(join(folder, name), { force: true });
    this.newest = { log: undefined, snapshot: this.findNewest('snapshot') };
    this.findLog();
  }

  /** Whether the lock and the newest files are still as this store left them. Once false, it stays false. */
  holds(): boolean {
    try {
      this.isLost ||= !this.holdsLock() || !this.hasSameNames() || !this.hasSameLog();
    } catch {
      // Whatever keeps it from looking at its files would keep the next start from reading them.
      this.isLost = true;
    }
    return !this.isLost;
  }

  giveUp(): void {
    this.isLost = true;
  }

  newDraft(): AtomicFile {
    return new AtomicFile(this.disk, join(this.folder, DRAFT));
  }

  /** Makes a draft the newest file of its kind. */
  publish(draft: AtomicFile, kind: Kind, path: string): void {
    if (!this.holds()) throw new StorageError(`${this.folder} has been replaced`);
    draft.renameTo(path);
    this.newest[kind] = path;
    if (kind === 'log') this.log = { ino: fstatSync(draft.fd).ino, size: draft.size };
  }

  deleteNewestLog(): void {
    if (!this.newest.log || !this.holds()) return;
    this.disk.unlinkSync(this.newest.log);
    this.findLog();
  }

  /** The store has written to the newest log, which should now have this size. */
  wrote(size: number): void {
    if (!this.log) return;
    this.log.size = size;
    this.log.mtimeMs = undefined;
  }

  private findLog(): void {
    this.newest.log = this.findNewest('log');
    this.log = this.newest.log === undefined ? undefined : statSync(this.newest.log);
  }

  private findNewest(kind: Kind): string | undefined {
    return listFiles(this.folder, kind).at(-1)?.path;
  }

  private hasSameNames(): boolean {
    const { ctimeMs } = statSync(this.folder);
    if (ctimeMs === this.folderChangedAt) return true;
    this.folderChangedAt = ctimeMs;
    return this.findNewest('log') === this.newest.log && this.findNewest('snapshot') === this.newest.snapshot;
  }

  private hasSameLog(): boolean {
    if (!this.log || !this.newest.log) return true;
    const { ino, size, mtimeMs } = statSync(this.newest.log);
    this.log.mtimeMs ??= mtimeMs;
    return ino === this.log.ino && size === this.log.size && mtimeMs === this.log.mtimeMs;
  }
}
