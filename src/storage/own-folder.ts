import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PRIVATE_FOLDER, REAL_DISK, syncFolder, writeAtomically } from '../files/disk.ts';
import { VERSION_FOLDER } from './data-files.ts';
import { damaged, StorageError } from './errors.ts';

const MARKER = 'zksh.json';
const FORMAT = 1;

/** What a folder may hold and still count as empty: the system's litter, and ours from a start that was cut short. */
const LITTER = /^(lost\+found|\.DS_Store|Thumbs\.db|desktop\.ini|zksh\..*)$/;

export const isOwnFolder = (folder: string): boolean => existsSync(join(folder, MARKER));

/** Refuses a folder that holds anything but a tree of ours. */
export function claimFolder(folder: string): void {
  // The marker is looked for last, because another shell may be creating it and the rest right now.
  const isEmpty = readdirSync(folder).every((name) => LITTER.test(name));
  if (isOwnFolder(folder)) readSecret(folder);
  else if (!isEmpty) {
    throw new StorageError(
      `${folder} was not made by zksh, so --data leaves it alone. To read a ZooKeeper server's folder, use --open`,
    );
  }
}

function parseMarker(file: string): { format?: unknown; secret?: unknown } {
  try {
    return Object(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    throw error;
  }
}

/** Throws unless the marker is one that this version writes. */
function readSecret(folder: string): Buffer {
  const file = join(folder, MARKER);
  const { format, secret } = parseMarker(file);
  if (typeof format === 'number' && format > FORMAT)
    throw new StorageError(`${folder} was written by a newer zksh; upgrade to open it`);
  if (format !== FORMAT || typeof secret !== 'string')
    throw damaged(file, 0, 'it is not what zksh wrote. If the tree is not needed, delete the folder');
  return Buffer.from(secret, 'hex');
}

/** Sets a claimed folder up if it is new, and returns the secret behind its session passwords. Needs the lock. */
export function prepareFolder(folder: string): Buffer {
  const file = join(folder, MARKER);
  if (!existsSync(file)) {
    const secret = process.getBuiltinModule('node:crypto').randomBytes(32).toString('hex');
    writeAtomically(file, `${JSON.stringify({ format: FORMAT, secret })}\n`);
    syncFolder(REAL_DISK, dirname(folder));
  }
  if (!existsSync(join(folder, VERSION_FOLDER))) {
    mkdirSync(join(folder, VERSION_FOLDER), { mode: PRIVATE_FOLDER });
    syncFolder(REAL_DISK, folder);
  }
  return readSecret(folder);
}

/** The names and sizes of a tree's files, to tell whether they are changing. Empty while there is no tree. */
export function looksOf(folder: string): string {
  const files = join(folder, VERSION_FOLDER);
  try {
    return [files, ...readdirSync(files).map((name) => `${name} ${statSync(join(files, name)).size}`)].join();
  } catch {
    return '';
  }
}

/** Deletes a claimed folder's tree, all or nothing. The marker stays, so the folder is still ours. Needs the lock. */
export function wipeFolder(folder: string): void {
  const discarded = join(folder, 'zksh.deleted');
  rmSync(discarded, { recursive: true, force: true });
  if (existsSync(join(folder, VERSION_FOLDER))) renameSync(join(folder, VERSION_FOLDER), discarded);
  rmSync(discarded, { recursive: true, force: true });
}
