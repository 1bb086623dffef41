import * as fs from 'node:fs';
import { dirname } from 'node:path';

/** The calls through which a store changes files. Tests pass in one that loses whatever was not synced. */
export type Disk = Pick<
  typeof fs,
  'openSync' | 'closeSync' | 'writeSync' | 'fsyncSync' | 'fdatasyncSync' | 'ftruncateSync' | 'renameSync' | 'unlinkSync'
>;

export const REAL_DISK: Disk = fs;

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

export function writeAt(disk: Disk, fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += disk.writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/** Makes a folder's list of files durable. Windows has no such call, and does not need one. */
export function syncFolder(disk: Disk, folder: string): void {
  if (process.platform === 'win32') return;
  const fd = disk.openSync(folder, 'r');
  try {
    disk.fsyncSync(fd);
  } finally {
    disk.closeSync(fd);
  }
}

/** Writes `file` whole or not at all, by way of `temporary`, and returns its size. */
export function writeAtomically(disk: Disk, file: string, temporary: string, pieces: Iterable<Buffer>): number {
  const fd = disk.openSync(temporary, 'w', PRIVATE_FILE);
  let size = 0;
  try {
    try {
      for (const piece of pieces) {
        writeAt(disk, fd, piece, size);
        size += piece.length;
      }
      disk.fsyncSync(fd);
    } finally {
      disk.closeSync(fd);
    }
    disk.renameSync(temporary, file);
  } catch (error) {
    disk.unlinkSync(temporary);
    throw error;
  }
  syncFolder(disk, dirname(file));
  return size;
}
