import { legacy } from '../shell/command.ts';
import * as kinds from '../shell/kinds.ts';
import type { Result } from '../shell/result.ts';

/** 3.4's `get /p watch`. Any word there set the watch, even `false`; only the usual ones are taken for it. */
export const watchWord = legacy(kinds.text('watch'), /^(watch|true|false|1)$/i);

/** 3.4's `set /p data 3`. */
export const versionWord = legacy(kinds.version, kinds.INTEGER);

/** The version to check, whichever way it was given. */
export function expectedVersion(option: number | undefined, word: number | undefined): number {
  if (option !== undefined && word !== undefined) {
    throw kinds.usageError('The version is given twice (put quotes around a value that has blanks)');
  }
  return option ?? word ?? -1;
}

/** zkCli's notice for a 3.4 spelling. `classic` leaves it out, as 3.4 did. */
export const deprecated = (used: unknown, old: string, current: string): Result | undefined =>
  used === undefined
    ? undefined
    : {
        text: [
          { line: `'${old}' has been deprecated. Please use '${current}' instead.`, stderr: true, only: 'modern' },
        ],
      };
