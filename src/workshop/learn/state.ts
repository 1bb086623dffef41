import type { Item } from './goals/evidence.ts';
import type { Prose } from './prose.ts';

/** How a question came out. */
export interface Guess {
  chosen: Prose;
  right: Prose;
  isRight: boolean;
}

/** How a step ended. */
export interface Passage {
  /** From 1. */
  number: number;
  how: 'reached' | 'skipped' | 'answered' | 'read';
  guess?: Guess;
  takeaway: Prose;
}

export interface StepState {
  /** From 1. */
  number: number;
  /** A `question` is done once it is answered, and an `explanation` by `next`. */
  kind: 'task' | 'question' | 'explanation';
  text: Prose;
  /** With a task, it is a guess at what will happen. `chosen` counts from 1. */
  question?: { text: Prose; choices: readonly Prose[]; chosen?: number };
  /** Once the student has asked for it. */
  hint?: Prose;
  checklist: readonly Item[];
  /** The checklist could give a guess away, so it waits for the guess or for a miss. */
  hidesChecklist: boolean;
  /** Why the goal can no longer be reached. */
  lost?: Prose;
  /** Milliseconds since 1970. */
  startedAt: number;
  /** Lines that missed, or failed where the solution's do not. */
  misses: number;
  /** The latest of those, in one line. */
  lastMiss?: string;
}

/** Where a student stands, as plain data in the student's language. */
export interface LessonState {
  id: string;
  name: string;
  title: string;
  intro: Prose;
  /** How many steps the lesson has, and how many are behind the student. */
  steps: number;
  done: number;
  /** Absent once the lesson is finished. */
  step?: StepState;
  isFinished: boolean;
  /** How the step before this one ended. */
  passed?: Passage;
  next?: { name: string; title: string };
}

/** A lesson as `learn --list` shows it. */
export interface Listed {
  number: number;
  name: string;
  title: string;
  steps: number;
  /** How many of them are behind the student in the current pass. */
  step: number;
  finished: boolean;
}

/** Something that the tutor has to say. */
export type Utterance =
  | { kind: 'opening'; state: LessonState }
  | { kind: 'step'; state: LessonState }
  | { kind: 'checklist'; step: StepState; isMiss: boolean }
  | { kind: 'passed'; passage: Passage }
  | { kind: 'hint' | 'message'; text: Prose }
  | { kind: 'solution'; lines: readonly string[] }
  | { kind: 'list'; lessons: readonly Listed[] };
