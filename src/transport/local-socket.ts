import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { Failure, systemCode } from '../base/failure.ts';
import { PRIVATE_FOLDER } from '../files/disk.ts';

// A folder's lock and its host's socket are one thing: a listening socket, alone in a private subfolder. It is held
// exactly while its process lives, stopped or not, since only then does the kernel accept a connection to it.
// On Windows a named pipe does the same.

const LOCK = 'zksh.lock';
const IS_WINDOWS = process.platform === 'win32';
/** Longer socket paths are cut short in silence. macOS has the lowest limit. */
const MAX_SOCKET_PATH = 100;

const machine = (): string =>
  process
    .getBuiltinModule('node:os')
    .hostname()
    .replace(/[^\w-]/g, '_')
    .slice(0, 32);

/** Named after the real path, since a junction or a mapped drive gives one folder several. */
export function pipeName(folder: string): string {
  const real = realpathSync.native(folder).toLowerCase();
  return `\\\\.\\pipe\\zksh-${process.getBuiltinModule('node:crypto').createHash('sha256').update(real).digest('hex')}`;
}

/** `df` names a share `host:/path` or `//host/share` everywhere, while file-system numbers differ between systems. */
function mayBeShared(folder: string): boolean {
  const { status, stdout } = spawnSync('df', ['-P', folder], { encoding: 'utf8' });
  return status !== 0 || /\n(\/\/|\S+:)/.test(stdout);
}

/** A deleted working folder cannot be entered again, so another stands in: relative paths must go on failing. */
function returnTo(folder: string | undefined): void {
  if (folder !== undefined && racing(['ENOENT'], () => process.chdir(folder) ?? true)) return;
  const standIn = mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'zksh-'));
  process.chdir(standIn);
  rmdirSync(standIn);
}

/** Reaches a long path from inside its folder. Node binds and connects before it returns, so that is soon undone. */
function atShortPath<T>(path: string, use: (path: string) => T): T {
  if (IS_WINDOWS || Buffer.byteLength(path) <= MAX_SOCKET_PATH) return use(path);
  const before = racing(['ENOENT'], () => process.cwd());
  process.chdir(dirname(path));
  try {
    return use(`./${basename(path)}`);
  } finally {
    returnTo(before);
  }
}

/** Runs `step`, for which the given errors mean only that another process got there first. */
function racing<T>(codes: string[], step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

function holderPath(folder: string): string | undefined {
  if (IS_WINDOWS) return racing(['ENOENT'], () => pipeName(folder));
  const name = racing(['ENOENT'], () => readdirSync(join(folder, LOCK)).find((each) => each.includes('@')));
  return name && join(folder, LOCK, name);
}

/** The id of the process that holds the folder. Windows does not tell. */
export function holderOf(folder: string): number | undefined {
  return Number.parseInt(basename(holderPath(folder) ?? ''), 10) || undefined;
}

/** Resolves to undefined if nobody is listening. */
async function reach(path: string): Promise<Socket | undefined> {
  try {
    const socket = atShortPath(path, (short) => connect(short)).on('error', () => {});
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (!['ECONNREFUSED', 'ENOENT'].includes(systemCode(error) ?? '')) throw error;
  }
}

/** A connection to the process that holds the folder, if one does. */
export async function connectToHolder(folder: string): Promise<Socket | undefined> {
  const path = holderPath(folder);
  return path ? reach(path) : undefined;
}

export interface FolderLock {
  listener: Server;
  /** False once the folder has been deleted or replaced. */
  isIntact(): boolean;
  release(): void;
}

async function listen(path: string): Promise<Server> {
  const listener = atShortPath(path, (short) => createServer().listen(short));
  await once(listener, 'listening');
  return listener.on('error', () => {});
}

async function lockByPipe(folder: string): Promise<FolderLock | undefined> {
  const listener = await listen(pipeName(folder)).catch((error: unknown) => {
    if (systemCode(error) !== 'EADDRINUSE') throw error;
  });
  return listener ? { listener, isIntact: () => existsSync(folder), release: () => listener.close() } : undefined;
}

/** Returns false if the holder is alive. A socket's name is never used twice, so removing a dead one is safe. */
async function clearDeadHolder(folder: string): Promise<boolean> {
  const path = holderPath(folder);
  if (!path) return true;
  const socket = await reach(path);
  if (socket) return !socket.destroy();
  const holder = basename(path).split('@')[1];
  // On a network share, a socket that another machine listens on looks dead.
  if (holder !== machine() && mayBeShared(folder)) {
    throw new Failure(
      'Storage',
      `${folder} is in use on ${holder}. If zksh is not running there, delete ${join(folder, LOCK)}`,
    );
  }
  rmSync(path, { force: true });
  return true;
}

/** Takes the folder's lock, or resolves to undefined if a live process has it. */
export async function lockFolder(folder: string): Promise<FolderLock | undefined> {
  if (IS_WINDOWS) return lockByPipe(folder);
  if (!(await clearDeadHolder(folder))) return undefined;
  const name = `${process.pid}-${Math.random().toString(36).slice(2, 10)}@${machine()}`;
  const [own, lock] = [join(folder, `${LOCK}.${name}`), join(folder, LOCK)];
  mkdirSync(own, { mode: PRIVATE_FOLDER });
  try {
    const listener = await listen(join(own, name));
    // A rename succeeds only onto an empty folder or none, so exactly one contender wins.
    if (!racing(['ENOTEMPTY', 'EEXIST'], () => renameSync(own, lock) ?? true)) return void listener.close();
    // A copy of the folder has a socket of the same name.
    const path = join(lock, name);
    const { ino } = statSync(path);
    return {
      listener,
      isIntact: () => statSync(path, { throwIfNoEntry: false })?.ino === ino,
      release() {
        rmSync(path, { force: true });
        racing(['ENOTEMPTY', 'EEXIST', 'ENOENT'], () => rmdirSync(lock));
        listener.close();
      },
    };
  } finally {
    rmSync(own, { recursive: true, force: true });
  }
}
