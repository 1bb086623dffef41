import { withoutAddressPasswords } from '../../base/address-password.ts';
import { straighten } from '../../base/look-alikes.ts';
import type { Command } from '../command.ts';
import type { CommandTable } from '../command-table.ts';
import { slotsOf, sortWords } from './arguments.ts';
import { splitWords, type Word, withoutPrompt } from './words.ts';

export const MASK = '***';

/** Permissions, then another entry or the end of the command's arguments. A later quote may close this very word. */
const ENTRY_END = String.raw`[cdrwa]*(?:,(?:world|auth|digest|ip|sasl|x509):|["']?(?:\s*$|\s(?:-[svR]|#|-?\d+)(?:\s[^"']{0,256})?$))`;

/** Hides the passwords and hashes in `digest:` and `auth:` ACL entries. Where an entry has no clear end, the rest goes. */
export function maskAcls(source: string): string {
  const text = withoutAddressPasswords(source, MASK);
  if (!/(?:auth|digest):/i.test(text)) return text;
  // `auth::cdrwa` and `auth:ada:cdrwa` hold no secret.
  const secret = new RegExp(
    String.raw`\b((?:auth|digest):[^:\s]{0,256}:)(?!${ENTRY_END}).*?(?=:${ENTRY_END}|$)`,
    'gis',
  );
  return text.replace(secret, `$1${MASK}`);
}

/** What stays of a login is the user name, if a colon ends it. */
function maskLogin(login: string): string {
  if (login.trim() === '') return login;
  return ` ${/^\s+(?:\$?["'])?([^:\s]*:)?/.exec(login)?.[1] ?? ''}${MASK}`;
}

/** `rest` follows the name of a secret command. A scheme before the login stays. */
function maskSecretArguments(command: Command, rest: string): string {
  const scheme = /^\s+(?:auth\s+)?["']?(?:digest|sasl|ip|x509|world|[a-z]+(?=\s+[^\s:]*:))["']?(?=\s|$)/;
  const kept = (slotsOf(command).length > 1 && scheme.exec(rest)?.[0]) || '';
  return kept + maskLogin(rest.slice(kept.length));
}

/** Where a login starts on zksh's own command line. */
const SETTING = /(?:(?:^|[\s"'])--?auth[\s=]|ZKSH_AUTH=)\s*["']?(?:digest[: ](?:[^\s:]*:)?)?(?=\S)/;

const maskAfter = (text: string, start: RegExp): string => {
  const found = start.exec(text);
  return found ? text.slice(0, found.index + found[0].length) + MASK : text;
};

/** A line that is no command: meant for another shell, mistyped, or a login on its own. */
function maskForeign(line: string, commands: CommandTable): string {
  let previous = '';
  for (const { 0: word, index } of line.matchAll(/\S+/g)) {
    const end = index + word.length;
    const command = commands.find(word.replace(/["']/g, '').toLowerCase());
    if (command?.secret) return line.slice(0, end) + maskSecretArguments(command, line.slice(end));
    const isAddress = /server$/.test(previous) || /server=|^zk:\/\//i.test(word);
    const kept = isAddress ? undefined : /^(?:[^:]*(?:digest|auth):(?=[^:]*:))?[^:]*:(?=.)/.exec(word)?.[0];
    if (kept) return line.slice(0, index) + kept + MASK;
    previous = word;
  }
  return line;
}

/** The words from the place of a command's ACL on, or all of them if they cannot be sorted. */
function wordsFromSlot(command: Command, words: Word[], slot: number): Word[] {
  try {
    const { positional, options } = sortWords(command, words, false);
    const isReplaced = slotsOf(command).some(({ unless }) => options.some(([name]) => name === unless));
    // `digest:user` names entries to take out, and holds no password.
    const values = options.flatMap(([name, word]) =>
      word && command.options?.[name].kind?.mayHoldPassword && !/^digest(:[^:]*)?$/.test(word.text) ? word : [],
    );
    const acls = positional.filter(
      ({ text }, i) => i >= slot - Number(isReplaced) || /^[^/:{]+:.+:[cdrwa]+$/.test(text),
    );
    return [...values, ...acls].sort((a, b) => a.start - b.start);
  } catch {
    return words.filter(({ text }) => text[0] !== '/');
  }
}

/** Entries that hold no password, or none that `maskAcls` has left. */
const CLEAN_ENTRY = /(?:(?:world|ip|sasl|auth):[^,]*|x509:[^:]*:\w*|digest:[^:,]*:\*{3}(?::\w*)?)(?:,|$)/y;

/** Hides what follows the first colon of an entry that is not well formed, such as `user:password:cdrwa`. */
function maskStrayLogin(command: Command, rest: string): string {
  const slot = slotsOf(command).findIndex(({ kind }) => kind.mayHoldPassword);
  if (slot === -1 || !/:|digest/.test(rest)) return rest;
  for (const { text, start, quoted } of wordsFromSlot(command, splitWords(rest), slot)) {
    let clean = 0;
    for (CLEAN_ENTRY.lastIndex = 0; CLEAN_ENTRY.test(text); ) clean = CLEAN_ENTRY.lastIndex;
    if (text === 'digest') return rest.slice(0, start + text.length) + maskLogin(rest.slice(start + text.length));
    if (!text.includes(':', clean)) continue;
    const end = /:[cdrwa]+["']?$/.exec(rest.slice(-8))?.[0] ?? '';
    const colon = rest.indexOf(':', start + Number(quoted) + clean);
    return rest.slice(0, colon + 1) + MASK + (colon < rest.length - end.length ? end : '');
  }
  return rest;
}

function maskPlainLine(line: string, commands: CommandTable): string {
  const typed = withoutPrompt(line);
  const [, lead = '', name = '', rest = ''] = /^([\s#]*)(\S+)(.*)$/s.exec(typed) ?? [];
  const prompt = line.slice(0, line.length - typed.length) + lead;
  const command = commands.find(name);
  const meant = command ?? commands.surelyMeant(name);
  if (meant?.secret) return prompt + name + maskSecretArguments(meant, rest);
  if (name === '') return line;
  const masked = maskAcls(maskAfter(name + rest, SETTING));
  if (!command) return prompt + maskForeign(maskAfter(masked, /password=/i), commands);
  const afterScheme = /\sdigest\s+["']?[^\s:]*:/;
  return prompt + name + maskStrayLogin(command, maskAfter(masked.slice(name.length), afterScheme));
}

/** A line as it may be shown or saved. It works on mistyped and commented-out lines too. */
export function maskLine(line: string, commands: CommandTable): string {
  const plain = straighten(line);
  const masked = maskPlainLine(plain, commands);
  if (masked === plain) return line;
  let same = 0;
  while (same < masked.length && masked[same] === plain[same]) same++;
  return line.slice(0, same) + masked.slice(same);
}
