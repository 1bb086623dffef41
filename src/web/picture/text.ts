import { phrase, type Say } from '../../language/language.ts';
import { fitting } from '../../shell/values/width.ts';

export function cutEnd(text: string, columns: number): string {
  const characters = [...text];
  return fitting(characters, columns).length === characters.length
    ? text
    : `${fitting(characters, columns - 1).join('')}…`;
}

/** Long names tend to differ at their ends, so the middle goes. */
export function cutMiddle(text: string, columns: number): string {
  if (cutEnd(text, columns) === text) return text;
  const characters = [...text];
  const half = Math.floor((columns - 1) / 2);
  const end = fitting(characters.toReversed(), columns - 1 - half).reverse();
  return `${fitting(characters, half).join('')}…${end.join('')}`;
}

const LIFETIMES: Record<string, string> = {
  persistent: phrase('persistent'),
  ephemeral: phrase('ephemeral'),
  container: phrase('container'),
  ttl: 'TTL',
};

export const lifetimeName = (lifetime: string, say: Say): string => say(LIFETIMES[lifetime]);

export const WATCH_NAMES = {
  data: phrase('data watch'),
  child: phrase('child watch'),
  persistent: phrase('persistent watch'),
  recursive: phrase('recursive watch'),
};
