// What a student's page, the board and the class's server say to each other, as JSON over WebSockets.

import * as v from 'valibot';
import type { LanguageCode } from '../../language/language.ts';

export const LIMITS = {
  students: 200,
  lessons: 100,
  /** Tabs, or sessions on the shared tree, that one student has open. */
  socketsEach: 8,
  nameLength: 40,
  textLength: 200,
  messageBytes: 16 * 1024,
  messagesPerSecond: 20,
} as const;

/** The places that a student can be in besides lessons, as `connect` and the menus call them. */
export const CLASS = 'class';
export const PLAYGROUND = 'playground';

const text = (most: number) => v.pipe(v.string(), v.maxLength(most));
const count = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(1_000_000));

/** A student's own random key, which makes them the same student after a reload. Nobody else is shown it. */
export const studentKey = v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/));

/** Where a student is. */
const standing = v.strictObject({
  /** Empty in the playground. */
  lesson: text(LIMITS.textLength),
  /** How many of its steps are done. */
  done: count,
  isFinished: v.boolean(),
  isOnSharedTree: v.boolean(),
  /** Attempts at this step that missed or failed. */
  misses: count,
  lastError: text(LIMITS.textLength),
});

/** Each report is whole, so none is missed for having been made without a network. */
export const studentReport = v.strictObject({
  name: v.pipe(text(LIMITS.nameLength), v.trim(), v.nonEmpty()),
  standing,
  /** The lessons that the student has finished. */
  finished: v.pipe(v.array(text(LIMITS.textLength)), v.maxLength(LIMITS.lessons)),
});

export type StudentReport = v.InferOutput<typeof studentReport>;

/** The teacher has sent everyone to a lesson, or to `CLASS`. A page follows each summons once. */
export interface Summons {
  lesson: string;
  sentAt: number;
}

export type ToStudent = { summons: Summons } | { refused: 'full' | 'too many tabs' | 'too many messages' };

export interface StudentRow extends StudentReport {
  /** In the order of joining. */
  number: number;
  isOnline: boolean;
  isStuck: boolean;
  secondsOnStep: number;
}

export const teacherOrder = v.variant('order', [
  v.strictObject({ order: v.literal('summon'), lesson: v.string() }),
  v.strictObject({ order: v.literal('expire'), session: v.pipe(v.string(), v.regex(/^0x[0-9a-f]{1,16}$/)) }),
  v.strictObject({ order: v.literal('reset') }),
  v.strictObject({ order: v.literal('remove'), student: count }),
  v.strictObject({ order: v.literal('picture'), message: v.unknown() }),
]);

export type TeacherOrder = v.InferOutput<typeof teacherOrder>;

export interface LessonOutline {
  id: string;
  /** What `learn` calls it. */
  name: string;
  title: Record<LanguageCode, string>;
  steps: number;
}

/** What is written into a page when it is served or saved. */
export interface PageSettings {
  lessons: (LessonOutline & { content: string | object })[];
  /** The teacher's choice, for students who have made none. */
  language?: LanguageCode;
  hasClass: boolean;
}

export type ToBoard =
  | { welcome: { urls: string[]; lessons: LessonOutline[] } }
  | { students: StudentRow[]; summons: Summons | undefined }
  | { picture: unknown }
  | { problem: string };

/** Undefined unless `json` is a message of that shape. */
export function readMessage<Shape extends v.GenericSchema>(
  shape: Shape,
  json: string,
): v.InferOutput<Shape> | undefined {
  try {
    return v.parse(shape, JSON.parse(json));
  } catch {
    return undefined;
  }
}
