import type { Family } from '../shell/command.ts';
import { access } from './access.ts';
import { copying } from './copy.ts';
import { ensemble } from './ensemble.ts';
import { exploring } from './explore.ts';
import { quotas } from './quotas.ts';
import { reading } from './read.ts';
import { sessions } from './sessions.ts';
import { theShell } from './shell.ts';
import { transactions } from './transactions.ts';
import { watches } from './watches.ts';
import { writing } from './write.ts';

export const commandFamilies: readonly Family[] = [
  reading,
  writing,
  exploring,
  transactions,
  copying,
  access,
  watches,
  quotas,
  ensemble,
  sessions,
  theShell,
];
