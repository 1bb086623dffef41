import type { Language, Values } from '../../language/language.ts';

/** A run of text. Code is what a student may type: it is set apart, and never broken or touched by punctuation. */
export interface Span {
  text: string;
  isCode: boolean;
}

export type Prose = readonly Span[];

/** Text in which `backticks` mark the code. */
export const marked = (source: string): Prose =>
  source.split(/`([^`\n]+)`/).flatMap((text, i) => (text ? { text, isCode: i % 2 === 1 } : []));

/** Text in which nothing is code. */
export const asIs = (text: string): Prose => [{ text, isCode: false }];

export const sourceOf = (prose: Prose): string =>
  prose.map(({ text, isCode }) => (isCode ? `\`${text}\`` : text)).join('');

export const textOf = (prose: Prose): string => prose.map(({ text }) => text).join('');

export const joined = (parts: readonly Prose[], between: Prose): Prose =>
  parts.flatMap((part, i) => (i > 0 ? [...between, ...part] : part));

type Value = string | number | Prose;

/** `Language.say` for prose. Blanks are filled last, so a backtick in a student's own data marks nothing. */
export type SayProse = <Text extends string>(text: Text, ...values: Values<Text, Value>) => Prose;

export const proseIn =
  (language: Language): SayProse =>
  (english: string, values: Record<string, Value> = {}) =>
    marked(language.say(english)).flatMap(({ text, isCode }) =>
      text.split(/\{(\w+)\}/).flatMap((part, i): Prose => {
        const value = i % 2 === 1 ? values[part] : part;
        return typeof value === 'object' ? value : value === '' ? [] : [{ text: String(value), isCode }];
      }),
    );
