import { type Language, phrase } from '../../language/language.ts';
import type { LessonOutline, StudentReport } from '../../workshop/class/messages.ts';
import type { Progress } from '../../workshop/learn/progress.ts';
import type { LessonState } from '../../workshop/learn/state.ts';
import { element, fill, textButton, withAttributes } from '../dom.ts';
import { recall, remember } from '../stored.ts';
import { ClassLink, type LinkState } from './class-link.ts';
import { askName } from './name-question.ts';

const STATES: Record<LinkState, string> = {
  online: phrase('in the class'),
  offline: phrase('offline; lessons still work'),
  full: phrase('the class is full; lessons still work'),
  'too many tabs': phrase('too many tabs are open'),
  'too many messages': phrase('offline; lessons still work'),
};

/** The student's part in a class: a name, and reports to the board. */
export class Attendance {
  readonly link: ClassLink;
  readonly element = textButton('student', '', () => void this.rename());
  private lesson: LessonState | undefined;
  private lastError = '';
  private isOnSharedTree = false;
  private state: LinkState = 'offline';

  constructor(
    private readonly language: Language,
    private readonly lessons: readonly LessonOutline[],
    private readonly progress: Progress,
    { summoned, treeIsBack }: { summoned(lesson: string): void; treeIsBack(): void },
  ) {
    const stateChanged = (state: LinkState): void => {
      this.state = state;
      this.show();
      if (state !== 'online' || !this.isOnSharedTree) return;
      this.noteError('');
      treeIsBack();
    };
    this.link = new ClassLink(() => this.report(), { stateChanged, summoned });
    this.show();
  }

  async rename(): Promise<void> {
    remember('name', await askName(this.language.say, recall('name')));
    this.show();
    this.link.tell();
  }

  /** Without a lesson, the student is in the playground. */
  noteLesson(lesson: LessonState | undefined): void {
    this.lesson = lesson;
    this.lastError = lesson?.step?.lastMiss ?? '';
    this.link.tell();
  }

  noteTree(isShared: boolean): void {
    this.isOnSharedTree = isShared;
    this.link.tell();
  }

  /** A lesson tells of its own errors, since some of them are its point. */
  noteError(message: string): void {
    if (this.lesson) return;
    this.lastError = message;
    this.link.tell();
  }

  private async report(): Promise<StudentReport> {
    const { lesson, lastError, lessons, isOnSharedTree } = this;
    const finished = await this.progress.finished().catch((): string[] => []);
    const { id = '', done = 0, isFinished = false, step } = lesson ?? {};
    return {
      name: recall('name') ?? '',
      standing: { lesson: id, done, isFinished, isOnSharedTree, misses: step?.misses ?? 0, lastError },
      finished: lessons.flatMap((each) => (finished.includes(each.id) ? each.id : [])),
    };
  }

  private show(): void {
    const words = element('small', '', this.language.say(STATES[this.state]));
    fill(withAttributes(this.element, { 'data-state': this.state }), element('bdi', '', recall('name')), words);
  }
}
