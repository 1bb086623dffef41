import { untilAborted } from '../../base/abort.ts';
import type { Client } from '../../client/client.ts';
import { ops } from '../../protocol/ops.ts';
import type { Files } from '../capabilities.ts';
import { type Kind, optionSpelling } from '../command.ts';
import type { Environment } from '../context.ts';
import type { Shell } from '../shell.ts';
import { argumentsBeside, sortWords } from '../syntax/arguments.ts';
import { quoteWord, splitWords, type Word, withoutPrompt } from '../syntax/words.ts';
import { operatorAt } from './pipes.ts';
import { withHome } from './shortcuts.ts';

export interface Completion {
  /** What should stand before the cursor. */
  text: string;
  /** The choices, where they left nothing to add. */
  choices: string[];
}

/** What a word could become: `stem` and then one of `names`. */
interface Candidates {
  stem: string;
  names: readonly string[];
  /** Whether a word can go on below this one, as a path does. */
  continues?(word: string): Promise<boolean> | boolean;
}

const LISTING_WAIT_MS = 2000;

/** A slow or absent server must not freeze the keyboard. */
const orNothing = <T>(work: Promise<T>): Promise<T | undefined> =>
  untilAborted(work, AbortSignal.timeout(LISTING_WAIT_MS)).catch(() => undefined);

const latestListings = new WeakMap<Client, { path: string; pzxid: bigint; children: readonly string[] }>();

/** Tab is often pressed several times under one node, which may be very wide, so its listing is kept until it changes. */
async function childrenOf(client: Client, path: string): Promise<readonly string[]> {
  const request = { path, watch: false };
  const latest = latestListings.get(client);
  if (latest?.path === path && (await client.send(ops.exists, request)).stat.pzxid === latest.pzxid)
    return latest.children;
  const { children, stat } = await client.send(ops.getChildren2, request);
  latestListings.set(client, { path, pzxid: stat.pzxid, children });
  return children;
}

async function nodeCandidates(typed: string, shell: Shell, isNew: boolean): Promise<Candidates> {
  const { client } = shell;
  const stem = typed === '' && shell.cwd === undefined ? '/' : typed.slice(0, typed.lastIndexOf('/') + 1);
  const path = shell.resolve(stem.length > 1 ? stem.slice(0, -1) : stem || '.');
  const isReachable = client.session.isAlive && client.session.state !== 'CONNECTING';
  const listing = isReachable ? await orNothing(childrenOf(client, path)) : undefined;
  return {
    stem,
    names: listing ?? [],
    async continues(word) {
      if (isNew) return true;
      const reply = await orNothing(client.send(ops.exists, { path: shell.resolve(word), watch: false }));
      return (reply?.stat.numChildren ?? 0) > 0;
    },
  };
}

async function fileCandidates(typed: Word | undefined, files: Files | undefined): Promise<Candidates> {
  const name = typed ? withHome(typed, { files }).text : '';
  const folder = name.slice(0, name.lastIndexOf('/') + 1);
  const stem = typed?.text.slice(0, typed.text.lastIndexOf('/') + 1) ?? '';
  const entries = (files && (await orNothing(files.list(folder || '.')))) ?? [];
  return {
    stem,
    names: entries.map(({ name }) => name),
    continues: (word) => entries.some((entry) => stem + entry.name === word && entry.isFolder),
  };
}

async function candidatesFor(
  earlier: Word[],
  typed: Word | undefined,
  { shell, commands, files }: Environment,
): Promise<Candidates> {
  const fixed = (names: readonly string[]): Candidates => ({ stem: '', names });
  if (earlier.length === 0) return fixed(commands.names);
  const command = commands.require(earlier[0].text);
  const operator = operatorAt(command, typed ? [...earlier, typed] : earlier);
  if (operator !== -1)
    return /^>>?$/.test(earlier[operator]?.text) && !earlier[operator + 1] ? fileCandidates(typed, files) : fixed([]);
  const { awaiting, options, positional } = sortWords(command, earlier.slice(1), true);
  if (!awaiting && typed?.text[0] === '-' && !typed.quoted)
    return fixed(Object.keys(command.options ?? {}).map(optionSpelling));
  const kind: Kind | undefined = awaiting
    ? command.options?.[awaiting].kind
    : argumentsBeside(command, options)[positional.length]?.kind;
  if (kind?.complete === 'path' || kind?.complete === 'newPath')
    return nodeCandidates(typed?.text ?? '', shell, kind.complete === 'newPath');
  if (kind?.complete === 'session') return fixed(shell.sessions.all.map(({ name }) => name));
  if (kind?.complete === 'file') return fileCandidates(typed, files);
  return fixed(kind?.complete === 'command' ? commands.names : (kind?.complete ?? []));
}

function commonStart(names: readonly string[]): string {
  let common = names[0];
  for (const name of names) while (!name.startsWith(common)) common = common.slice(0, -1);
  // Two names may share the first half of a character.
  return common.replace(/[\ud800-\udbff]$/, '');
}

/** A quoted word is left open while more may follow. */
function spell(text: string, finished: boolean): string {
  const word = quoteWord(text);
  return finished || word === text ? word : word.slice(0, -1);
}

async function completeLastWord(before: string, environment: Environment): Promise<Completion> {
  const line = withoutPrompt(before);
  const words = splitWords(line);
  const last = words.at(-1);
  const typed = last && (last.fault || !/\s$/.test(line)) ? words.pop() : undefined;
  const head = before.slice(0, before.length - line.length + (typed?.start ?? line.length));
  const { stem, names, continues } = await candidatesFor(words, typed, environment);
  const start = (typed?.text ?? '').slice(stem.length);
  const matches = names.filter((name) => name.startsWith(start));
  if (matches.length === 0) return { text: before, choices: [] };
  const word = stem + commonStart(matches);
  const grew = word !== (typed?.text ?? '');
  if (matches.length > 1)
    return grew ? { text: head + spell(word, false), choices: [] } : { text: before, choices: matches };
  // No slash until the second Tab: with one, the path could not be entered as it stands.
  if (await continues?.(word))
    return { text: head + (grew ? spell(word, true) : spell(`${word}/`, false)), choices: [] };
  return { text: head + spell(word, true) + (word.endsWith(':') ? '' : ' '), choices: [] };
}

/** Completes a command, option, choice, file or live path. A line that makes no sense so far is left alone. */
export const complete = (before: string, environment: Environment): Promise<Completion> =>
  completeLastWord(before, environment).catch(() => ({ text: before, choices: [] }));
