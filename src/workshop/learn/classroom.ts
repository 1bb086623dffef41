import { Failure, usageError } from '../../base/failure.ts';
import type { LanguageCode } from '../../language/language.ts';
import type { Backend } from '../../shell/backend.ts';
import type { Capabilities, LessonRequest } from '../../shell/capabilities.ts';
import { type Context, closeEnvironment, type Environment, newEnvironment } from '../../shell/context.ts';
import { describeTree } from '../../shell/formats/prompt.ts';
import type { Result } from '../../shell/result.ts';
import type { Invocation } from '../../shell/run/observer.ts';
import { UndoJournal } from '../../transfer/undo/journal.ts';
import { Course, type LessonSource } from './course.ts';
import { lessonFamily, SHORTCUTS } from './lesson-commands.ts';
import { Narrator } from './narrator.ts';
import { Progress, type ProgressStore } from './progress.ts';
import { proseIn } from './prose.ts';
import { Screen } from './screen.ts';
import type { LessonState, Listed, Utterance } from './state.ts';
import { Tutor } from './tutor.ts';

/** All that lessons need from the program or the page that they run in. */
export interface Classroom {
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

type Basics = Pick<Environment, 'commands' | 'printer' | 'language'>;

/** The course that a request's words mean, and the lesson in it if they name one. */
export function courseFor(
  classroom: Classroom,
  [first, second]: readonly string[],
  language: LanguageCode,
): { course: Course; wanted?: string } {
  const course = new Course(classroom.lessons(), language);
  const own = first === undefined || course.has(first) ? undefined : classroom.lessonsAt?.(first);
  if (own) return { course: new Course(own, language), wanted: second };
  if (second !== undefined) throw usageError('learn takes a second word only after a folder');
  return { course, wanted: first };
}

export async function listOf(course: Course, progress: Progress): Promise<Listed[]> {
  return Promise.all(
    (await course.all()).map(async (lesson, i) => {
      const { done, finished } = await progress.in(lesson);
      const { name, title, steps } = lesson;
      return { number: i + 1, name, title, steps: steps.length, step: done, finished };
    }),
  );
}

/** A course, joined to a shell: its environment is built with `parts`, and then handed to `attach`. */
export class Lessons {
  readonly parts: Basics & Capabilities;
  private readonly progress: Progress;
  private readonly narrator: Narrator;
  private readonly screen: Screen;
  private tutor!: Tutor;

  constructor(
    private readonly classroom: Classroom,
    private readonly course: Course,
    private readonly basics: Basics,
  ) {
    const { commands, printer, language } = basics;
    this.progress = new Progress(classroom.progress);
    this.narrator = new Narrator(language, classroom.screenWidth);
    this.screen = new Screen(printer, language);
    const family = lessonFamily(async (request) => this.told(await request(this.tutor)));
    this.parts = {
      ...classroom.capabilities,
      language,
      printer: this.screen,
      commands: commands.with(family, SHORTCUTS),
      learn: async (_, { words: [wanted], list, restart }) => (list ? this.list() : this.start(wanted, restart)),
    };
  }

  attach(environment: Environment): void {
    const { classroom, course, progress, screen, basics } = this;
    const { freshBackend, onChange } = classroom;
    this.tutor = new Tutor(
      { ...environment, commands: basics.commands },
      { course, progress, screen, freshBackend, onChange },
    );
    const isForTutor = ({ command }: Invocation): boolean => command.steersLesson === true;
    environment.observers.push({
      name: 'tutor',
      before: async (invocation) => {
        const respond = isForTutor(invocation) ? undefined : this.tutor.follow(invocation);
        return async (outcome) => this.told((await respond?.(outcome)) ?? []);
      },
    });
  }

  async list(): Promise<Result[]> {
    return this.told([{ kind: 'list', lessons: await listOf(this.course, this.progress) }]);
  }

  /** Without a name, the first lesson that is not finished. */
  async start(wanted: string | undefined, restart?: boolean): Promise<Result[]> {
    const { course, progress, tutor } = this;
    const finished = wanted === undefined ? await progress.finished() : [];
    const place = course.ids.findIndex((id) => !finished.includes(id));
    const opening = await tutor.begin(await course.find(wanted ?? Math.max(place, 0)), restart);
    if (place !== -1 || course.ids.length === 1) return this.told(opening);
    const say = proseIn(this.basics.language);
    const text = say('You have finished every lesson, so here is the first again. `learn --list` shows the others.');
    return this.told([{ kind: 'message', text }, ...opening]);
  }

  async close(): Promise<void> {
    await this.tutor?.close();
    this.classroom.onChange?.(undefined);
  }

  private told(utterances: Utterance[]): Result[] {
    return utterances.filter((each) => this.classroom.prints?.(each) ?? true).map((each) => this.narrator.tell(each));
  }
}

/** The `learn` capability. The lessons get a shell of their own, and the student's own sessions wait meanwhile. */
export async function learnIn(
  classroom: Classroom,
  context: Context,
  { words, list, restart }: LessonRequest,
): Promise<Result[]> {
  const { terminal, language, backend } = context;
  const { course, wanted } = courseFor(classroom, words, language.code);
  if (list) return new Lessons(classroom, course, context).list();
  if (!terminal)
    throw new Failure('Unsupported', 'learn starts a lesson only at the prompt. For a script, use zksh learn -f FILE');
  const tree = describeTree(backend, language.say);
  const line = language.say('The lesson has a throwaway tree. quit brings you back to {tree}.', { tree });
  const results: Result[] = [{ text: [{ line, tone: 'dim' }, ''] }];
  await terminal.visit(async (home) => {
    const lessons = new Lessons(classroom, course, home);
    const { promptStyle, backpressure } = home;
    const brought = [...home.services].filter(([, service]) => service.comeBack);
    const placeholder = classroom.freshBackend();
    const environment = newEnvironment(placeholder, {
      ...lessons.parts,
      promptStyle,
      backpressure,
      services: new Map(brought),
      journal: new UndoJournal(),
    });
    const leave = async (): Promise<void> => {
      // What was started in the lesson ends with it, so that the user's own tree is never shown unasked.
      for (const [name, service] of brought) {
        const isRunning = environment.services.get(name) === service;
        (isRunning ? environment : home).services.delete(name);
        if (isRunning) await service.comeBack?.();
      }
      await lessons.close();
      await closeEnvironment(environment);
      placeholder.close?.();
    };
    lessons.attach(environment);
    try {
      results.push(...(await lessons.start(wanted, restart)));
    } catch (error) {
      await leave();
      throw error;
    }
    return { environment, leave };
  });
  return results;
}
