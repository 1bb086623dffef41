import { usageError } from '../../base/failure.ts';
import type { LanguageCode } from '../../language/language.ts';
import type { Backend } from '../../shell/backend.ts';
import type { Capabilities } from '../../shell/capabilities.ts';
import { Course, type LessonSource } from './course.ts';
import type { ProgressStore } from './progress.ts';
import type { LessonState, Utterance } from './state.ts';

/** All that lessons need from the program or the page that they run in. */
export interface LessonPlatform {
  /** The course that `learn` takes, in its order. */
  lessons(): readonly LessonSource[];
  /** A teacher's own file or folder, if that is what the word names. */
  lessonsAt?(path: string): readonly LessonSource[] | undefined;
  progress: ProgressStore;
  freshBackend(): Backend;
  /** What a lesson's lines may use. */
  capabilities?: Capabilities;
  screenWidth?(): number | undefined;
  /** Whether the terminal gets this. A page that shows the state in a panel may not want it there too. */
  prints?(utterance: Utterance): boolean;
  /** Called whenever the student's standing may have changed, and with nothing once they have left the lessons. */
  onChange?(state: LessonState | undefined): void;
}

/** The course that a request's words mean, and the lesson in it if they name one. */
export function courseFor(
  platform: LessonPlatform,
  [first, second]: readonly string[],
  language: LanguageCode,
): { course: Course; wanted?: string } {
  const course = new Course(platform.lessons(), language);
  const own = first === undefined || course.has(first) ? undefined : platform.lessonsAt?.(first);
  if (own) return { course: new Course(own, language), wanted: second };
  return { course, wanted: lessonNamed([first, second]) };
}

/** The lesson that the words name within the course at hand. */
export function lessonNamed([first, second]: readonly string[]): string | undefined {
  if (second !== undefined) throw usageError('learn takes a second word only after a folder');
  return first;
}
