import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { systemCode } from '../base/failure.ts';
import { PRIVATE_FOLDER } from './disk.ts';

/** Not Node's `recursive`, which spins for ever where a folder exists and yet takes no children, as /proc does. */
export function makePrivateFolder(folder: string): void {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) makePrivateFolder(dirname(folder));
  try {
    mkdirSync(folder, PRIVATE_FOLDER);
  } catch (error) {
    // Another shell may have been quicker.
    if (systemCode(error) !== 'EEXIST') throw error;
  }
}
