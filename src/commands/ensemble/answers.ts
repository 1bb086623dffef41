// Asking servers four-letter words, for `4lw`, `ensemble` and `who`.

import { untilAborted } from '../../base/abort.ts';
import { causeOf, usageError } from '../../base/failure.ts';
import { askWord } from '../../client/four-letter-word.ts';
import type { Endpoint } from '../../protocol/link.ts';
import type { Context } from '../../shell/context.ts';

const ANSWER_WAIT_MS = 5000;

export const answerWait = ({ backend }: Context): number => Math.min(ANSWER_WAIT_MS, backend.session.timeout);

export const ask = (context: Context, endpoint: Endpoint, word: string): Promise<string> =>
  untilAborted(askWord(endpoint, word, answerWait(context)), context.signal);

/** What a server said to a word, or else why it said nothing of use. */
interface Answer {
  server: string;
  answer?: string;
  problem?: string;
  /** The word is not on the server's list of allowed ones. */
  isRefused?: boolean;
}

export const HOW_TO_ALLOW = 'add it to 4lw.commands.whitelist in zoo.cfg, and restart the server';

export async function answerTo(context: Context, endpoint: Endpoint, word: string): Promise<Answer> {
  const server = endpoint.name;
  try {
    const answer = await ask(context, endpoint, word);
    if (answer === '') return { server, problem: `${server} closed the connection without an answer to ${word}` };
    if (!/^.*is not in the whitelist/.test(answer)) return { server, answer };
    const remedy = /^zksh lacks .*/m.exec(answer)?.[0] ?? HOW_TO_ALLOW;
    return { server, problem: `${server} refuses ${word}: ${remedy}`, isRefused: true };
  } catch (error) {
    context.signal.throwIfAborted();
    return { server, problem: `Cannot reach ${server} (${causeOf(error)})` };
  }
}

/** A health check that forgot its server must not report on the local tree instead. */
export function assertChosen({ backend }: Context): void {
  if (backend.isUnchosen)
    throw usageError('No server was named: give -server or --profile, or set ZKSH_SERVER. --local asks the local tree');
}
