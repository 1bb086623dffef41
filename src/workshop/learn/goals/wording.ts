// Pieces of sentences that the checks of every subject share.
import { asIs, joined, type Prose, type SayProse } from '../prose.ts';
import type { Item, Remark } from './evidence.ts';

const LONGEST_VALUE = 80;

export const shortened = (text: string): string =>
  text.length > LONGEST_VALUE ? `${[...text.slice(0, LONGEST_VALUE)].slice(0, -1).join('')}…` : text;

/** `a|b` as "a or b", with `…` for a wildcard. */
export const either = (say: SayProse, wanted: string, word = (choice: string): Prose => asIs(choice)): Prose =>
  joined(
    wanted.split('|').map((choice) => word(choice.replace(/[*#]$/, '…'))),
    say(' or '),
  );

export const quoted = (text: string): Prose => asIs(`"${shortened(text).replaceAll('\n', '\\n')}"`);

export const amount = (say: SayProse, wanted: string): Prose =>
  wanted.endsWith('+') ? say('at least {number}', { number: wanted.slice(0, -1) }) : asIs(wanted);

/** One thing that a check wants of a node or a session. */
export interface Aspect extends Remark {
  isMet: boolean;
  isWrong?: boolean;
  /** As in "It is persistent". Absent while there is nothing to look at. */
  is: Prose | undefined;
  /** As in "It should be ephemeral". */
  be: Prose;
}

export function itemOf(say: SayProse, subject: Prose, { is, be, isMet, ...remarks }: Aspect): Item {
  if (!is) return { isMet: false, text: say('{subject} should {be}.', { subject, be }) };
  if (isMet) return { isMet, text: say('{subject} {is}.', { subject, is }) };
  return { ...remarks, isMet, text: say('{subject} {is}; it should {be}.', { subject, is, be }) };
}

/** A sentence, with the details that narrow it down. */
export const detailed = (say: SayProse, sentence: Prose, details: (Prose | '' | false | undefined)[]): Prose => {
  const given = details.filter((detail) => typeof detail === 'object');
  return given.length > 0
    ? say('{sentence} ({details}).', { sentence, details: joined(given, say(', ')) })
    : say('{sentence}.', { sentence });
};
