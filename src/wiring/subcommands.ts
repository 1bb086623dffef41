import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_PORT } from '../transport/address.ts';
import type { Options } from './options.ts';
import type { Context } from './run-shell.ts';

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

interface Subcommand {
  summary: string;
  /** The program's own options that it takes too. */
  shared: readonly string[];
  add(command: Command): unknown;
  /** Returns the exit status. */
  run(options: Options, context: Context): Promise<number>;
}

export type SubcommandName = 'serve' | 'reset';

export const SUBCOMMANDS: Record<SubcommandName, Subcommand> = {
  serve: {
    summary: 'offer an embedded tree to any ZooKeeper client',
    shared: ['memory', 'data', 'open', 'logDir', 'at', 'init', 'json', 'format'],
    add: (command) =>
      command
        .option('--port <port>', '0 picks a free one', wholeNumber(0, 65535), DEFAULT_PORT)
        .option('--host <address>', 'where to listen; off loopback it needs --memory or --data', '127.0.0.1'),
    run: async (options, context) => (await import('./serve.ts')).serve(options, context),
  },
  reset: {
    summary: 'start the local tree afresh',
    shared: ['data', 'json', 'format'],
    add: (command) => command.option('--force', 'do not ask'),
    run: async (options, context) => (await import('./reset.ts')).reset(options, context),
  },
};

export const isSubcommand = (word: string | undefined): word is SubcommandName =>
  Object.hasOwn(SUBCOMMANDS, word ?? '');
