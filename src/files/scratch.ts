import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, Failure } from '../base/failure.ts';
import type { Scratch } from '../shell/capabilities.ts';
import { PRIVATE_FILE } from './disk.ts';

const PIECE = 256 * 1024;

const temporaryRoot = (): string => process.getBuiltinModule('node:os').tmpdir();

/** A new folder that only the user can enter. */
export const temporaryFolder = (prefix: string): string => mkdtempSync(join(temporaryRoot(), prefix));

function attempt<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw new Failure('File', `Cannot keep the plan in ${temporaryRoot()}: ${causeOf(error)}`);
  }
}

export function openScratch(): Scratch {
  const folder = attempt(() => temporaryFolder('zksh-'));
  const fd = attempt(() => openSync(join(folder, 'plan'), 'wx+', PRIVATE_FILE));
  // Without a name, nothing is left behind however the process ends. Windows has to wait for the close.
  if (process.platform !== 'win32') rmSync(folder, { recursive: true });
  return {
    append: (piece) => attempt(() => writeFileSync(fd, piece)),
    *pieces() {
      for (let position = 0; ; ) {
        const piece = Buffer.allocUnsafe(PIECE);
        const size = readSync(fd, piece, 0, PIECE, position);
        if (size === 0) return;
        position += size;
        yield piece.subarray(0, size);
      }
    },
    close() {
      closeSync(fd);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
