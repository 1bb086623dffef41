import type { Failure } from '../../base/failure.ts';
import type { Backend } from '../../shell/backend.ts';
import type { Environment } from '../../shell/context.ts';
import type { Invocation, Outcome } from '../../shell/run/observer.ts';
import type { Course } from './course.ts';
import { Exercise } from './exercise.ts';
import { type Lesson, linesBefore, type Step } from './lesson-file.ts';
import type { LessonPrinter } from './lesson-printer.ts';
import type { Progress } from './progress.ts';
import { asIs, proseIn, type SayProse, textOf } from './prose.ts';
import { type Rehearsal, rehearse } from './rehearsal.ts';
import { Sandbox, type SandboxLine } from './sandbox.ts';
import type { LessonState, Passage, StepState, Utterance } from './state.ts';

export interface TutorOptions {
  course: Course;
  progress: Progress;
  printer: LessonPrinter;
  freshBackend(): Backend;
  onChange?(state: LessonState): void;
}

/** What is kept about the current step. */
interface Current extends Pick<StepState, 'startedAt' | 'misses' | 'lastMiss'> {
  step: Step;
  rehearsal?: Rehearsal;
  exercise?: Exercise;
  chosen?: number;
  isHinted?: boolean;
  hasMissed?: boolean;
}

/** Takes a student through lessons: sets each step, says why an attempt misses, and moves on when it is done. */
export class Tutor {
  private readonly sandbox: Sandbox;
  private readonly say: SayProse;
  private lesson!: Lesson;
  private following: Lesson | undefined;
  private index = 0;
  private current: Current | undefined;
  private passed: Passage | undefined;
  /** The lines that lead from an empty tree to the start of this step, as this student came by it. */
  private past: SandboxLine[] = [];

  constructor(
    private readonly environment: Environment,
    private readonly options: TutorOptions,
  ) {
    this.sandbox = new Sandbox(environment, options.freshBackend);
    this.say = proseIn(environment.language);
    options.printer.onFailure = (error) => this.noteFailure(error);
  }

  get state(): LessonState {
    const { lesson, following, index, passed } = this;
    const { id, name, title, intro, steps } = lesson;
    const next = following && { name: following.name, title: following.title };
    const step = this.stepState();
    return { id, name, title, intro, steps: steps.length, done: index, step, isFinished: !step, passed, next };
  }

  async begin(lesson: Lesson, restart = false): Promise<Utterance[]> {
    const { course, progress } = this.options;
    const { done } = await progress.in(lesson);
    this.following = await course.after(lesson);
    this.lesson = lesson;
    this.index = restart || done >= lesson.steps.length ? 0 : done;
    this.passed = undefined;
    await this.rebuild(linesBefore(lesson, this.index));
    const first = await this.startStep();
    return [{ kind: 'opening', state: this.state }, ...first];
  }

  /** Called before each of the student's lines. What it returns has the tutor's response. */
  follow(invocation: Invocation): (outcome: Outcome) => Promise<Utterance[]> {
    const note = this.sandbox.logbook.open(invocation, this.options.printer);
    return async (outcome) => {
      const line = note(outcome);
      const { current } = this;
      if (!current?.exercise) return current && line.isDeed ? this.remind(current) : [];
      const verdict = await current.exercise.judge(line);
      if (verdict === 'reached') return this.pass('reached');
      const { items, lost } = current.exercise.checklist;
      if (verdict === 'missed') {
        current.hasMissed = true;
        const item = items.find(({ isMet, isWrong }) => !isMet && isWrong) ?? items.find(({ isMet }) => !isMet);
        // A line that failed has been counted already.
        if (!outcome.error) current.misses++;
        if (!outcome.error || lost)
          current.lastMiss = textOf(lost ?? [...(item?.text ?? []), ...asIs(' '), ...(item?.why ?? [])])
            .replace(/\s+/g, ' ')
            .trim();
      }
      this.announce();
      return verdict === 'missed' ? this.checklist(true) : [];
    };
  }

  task(): Utterance[] {
    const { state } = this;
    return [{ kind: 'step', state }, ...(state.step?.hidesChecklist ? [] : this.checklist(false))];
  }

  hint(): Utterance[] {
    const { current, say } = this;
    if (!current) return this.task();
    const { hint, goal } = current.step;
    if (hint.length === 0 && !goal) return this.remind(current);
    current.isHinted = true;
    this.announce();
    return [
      {
        kind: 'hint',
        text: hint.length > 0 ? hint : say('This step has no hint. Type `solution` to see the commands.'),
      },
    ];
  }

  solution(): Utterance[] {
    const { goal, question, solution = [] } = this.current?.step ?? {};
    if (goal) return [{ kind: 'solution', lines: solution }];
    return question
      ? [{ kind: 'message', text: this.say('The right answer is number {number}.', { number: question.answer }) }]
      : this.task();
  }

  async answer(number: number): Promise<Utterance[]> {
    const { current, say } = this;
    const { question, goal } = current?.step ?? {};
    if (!current || !question)
      return [{ kind: 'message', text: say('There is no question to answer. `task` shows what to do.') }];
    const count = question.choices.length;
    if (number > count) return [{ kind: 'message', text: say('Choose a number from 1 to {count}.', { count }) }];
    current.chosen = number;
    if (!goal) return this.pass('answered');
    this.announce();
    return [{ kind: 'message', text: say('Now try it, and see.') }];
  }

  async skip(): Promise<Utterance[]> {
    if (!this.current) return this.task();
    if (!this.current.exercise) return this.pass('read');
    await this.rebuild(linesBefore(this.lesson, this.index + 1));
    return this.pass('skipped');
  }

  async retry(): Promise<Utterance[]> {
    const { current, say } = this;
    if (!current) return this.task();
    let text = say('Your tree and your sessions are back at the start of this step.');
    await this.rebuild(this.past);
    if ((await this.startExercise(current))?.checklist.lost) {
      text = say('This step could not be done on your own tree, so it starts from the one that the solutions leave.');
      await this.rebuild(linesBefore(this.lesson, this.index));
      await this.startExercise(current);
    }
    this.announce();
    return [
      { kind: 'message', text },
      { kind: 'step', state: this.state },
    ];
  }

  async next(): Promise<Utterance[]> {
    const { current, following, say } = this;
    if (!current) return following ? this.begin(following) : this.task();
    if (!current.exercise) return current.step.question ? this.remind(current) : this.pass('read');
    if ((await current.exercise.review()).isReached) return this.pass('reached');
    const text = say('This step is not finished yet. To pass over it, type `skip` instead.');
    return [{ kind: 'message', text }, ...this.task()];
  }

  close(): Promise<void> {
    return this.sandbox.close();
  }

  private async rebuild(lines: SandboxLine[]): Promise<void> {
    await this.sandbox.rebuild(lines);
    this.past = lines;
  }

  private async startStep(): Promise<Utterance[]> {
    const { lesson, index, environment, options } = this;
    const step = lesson.steps[index];
    const rehearsal = step?.goal && (await rehearse(lesson, index, environment, options.freshBackend));
    this.current = step && { step, rehearsal, startedAt: Date.now(), misses: 0 };
    const checklist = this.current && (await this.startExercise(this.current))?.checklist;
    this.announce();
    const said: Utterance[] = [{ kind: 'step', state: this.state }];
    if (checklist?.isReached)
      said.push({ kind: 'message', text: this.say('You have done this already. Type `next` to go on.') });
    return checklist?.lost ? [...said, ...this.checklist(false)] : said;
  }

  private async startExercise(current: Current): Promise<Exercise | undefined> {
    const { step, rehearsal } = current;
    current.exercise = step.goal && rehearsal && new Exercise(step.goal, rehearsal, this.sandbox, this.say);
    await current.exercise?.review();
    return current.exercise;
  }

  private async pass(how: Passage['how']): Promise<Utterance[]> {
    const { lesson, sandbox, options, environment } = this;
    const { step, chosen } = this.current as Current;
    const { question, takeaway, goal } = step;
    // The step's point has to be on the screen, whatever `printwatches` says.
    for (const event of goal?.some(({ check }) => check.event) ? sandbox.logbook.hidden : [])
      options.printer.event(event, environment.shell.sessions.areSeveral ? event.session : undefined);
    this.past = [...this.past, ...sandbox.logbook.entries.flatMap(({ own }) => own ?? [])];
    sandbox.logbook.clear();
    const guess =
      question && chosen
        ? {
            chosen: question.choices[chosen - 1],
            right: question.choices[question.answer - 1],
            isRight: chosen === question.answer,
          }
        : undefined;
    this.passed = { number: ++this.index, how, guess, takeaway };
    const said: Utterance[] = [{ kind: 'passed', passage: this.passed }];
    const cause = await options.progress.save(lesson, this.index);
    if (cause) said.push({ kind: 'message', text: this.say('Your progress could not be saved: {cause}', { cause }) });
    return [...said, ...(await this.startStep())];
  }

  /** For a step that no command completes. */
  private remind({ step }: Current): Utterance[] {
    const text = step.question
      ? this.say('This step asks a question. Type the number of your answer.')
      : this.say('This step only explains. Try what you like, and type `next` to go on.');
    return [{ kind: 'message', text }];
  }

  private checklist(isMiss: boolean): Utterance[] {
    const step = this.stepState();
    return step?.kind === 'task' ? [{ kind: 'checklist', step, isMiss }] : [];
  }

  private noteFailure({ kind, message }: Failure): void {
    const { current } = this;
    if (!current || current.rehearsal?.solution.attempts.some(({ result }) => result === kind)) return;
    current.misses++;
    current.lastMiss = message.split('\n')[0];
    this.announce();
  }

  private stepState(): StepState | undefined {
    if (!this.current) return undefined;
    const { step, exercise, chosen, isHinted, hasMissed, startedAt, misses, lastMiss } = this.current;
    const { text, question, goal, hint } = step;
    return {
      number: this.index + 1,
      kind: goal ? 'task' : question ? 'question' : 'explanation',
      text,
      question: question && { text: question.text, choices: question.choices, chosen },
      hint: isHinted && hint.length > 0 ? hint : undefined,
      checklist: exercise?.checklist.items ?? [],
      hidesChecklist: question !== undefined && chosen === undefined && !hasMissed,
      lost: exercise?.checklist.lost,
      startedAt,
      misses,
      lastMiss,
    };
  }

  private announce(): void {
    this.options.onChange?.(this.state);
  }
}
