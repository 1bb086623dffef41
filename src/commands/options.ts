// What the options of several families have in common.

import { flag, type Kind, valued } from '../shell/command.ts';
import * as kinds from '../shell/syntax/kinds.ts';

export const dryRunOption = flag('print the plan, and change nothing');

export const levels = kinds.integer('depth', 0, 2 ** 31);

export const depthOption = valued(levels, 'go at most so many levels down');

/** Several of a kind, with commas between them. */
export const commaList = <T>(kind: Kind<T>): Kind<T[]> => ({
  ...kind,
  parse: (word, shell) => word.text.split(',').map((text) => kind.parse({ ...word, text }, shell)),
});
