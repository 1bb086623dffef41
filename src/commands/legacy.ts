import { usageError } from '../base/failure.ts';
import { ANY_VERSION } from '../protocol/ops.ts';
import { type Argument, legacy } from '../shell/command.ts';
import * as kinds from '../shell/syntax/kinds.ts';

export const deprecated = (old: string, current: string): string =>
  `'${old}' has been deprecated. Please use '${current}' instead.`;

/** 3.4's `get /p watch`. Any word there set the watch, even `false`; outside the drop-in only the usual ones do. */
export const watchWord = (deprecation?: string): Argument<string | undefined> => ({
  ...legacy(kinds.text('watch'), /^(watch|true|false|yes|1)$/i, deprecation),
  takesAnyWord: true,
});

/** 3.4's `set /p data 3`. */
export const versionWord = (deprecation?: string): Argument<number | undefined> =>
  legacy(kinds.version, kinds.INTEGER, deprecation);

/** The version to check, whichever way it was given. */
export function expectedVersion(option: number | undefined, word: number | undefined): number {
  if (option !== undefined && word !== undefined) {
    throw usageError('The version is given twice (put quotes around a value that has blanks)');
  }
  return option ?? word ?? ANY_VERSION;
}
