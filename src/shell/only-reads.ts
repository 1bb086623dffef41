import { type Command, onlyPrints } from './command.ts';
import { sortWords } from './syntax/arguments.ts';
import type { Word } from './syntax/words.ts';

/** Whether the line changes no node. `words` start with the command's name. */
export const onlyReads = (command: Command, words: readonly Word[]): boolean =>
  onlyPrints(command, words) ||
  command.onlyReads === true ||
  sortWords(command, words.slice(1), true).options.some(([name]) => name === 'dry-run');
