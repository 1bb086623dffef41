import { ENGLISH, type Language } from '../../language/language.ts';
import { columns } from '../../shell/formats/layout.ts';
import type { Piece, Result, Tone } from '../../shell/result.ts';
import { forOneLine } from '../../shell/values/for-terminal.ts';
import { widthOf } from '../../shell/values/width.ts';
import type { Item } from './goals/evidence.ts';
import { layOut } from './lay-out.ts';
import { asIs, type Prose, proseIn, type SayProse, sourceOf } from './prose.ts';
import type { LessonState, Listed, Passage, StepState, Utterance } from './state.ts';

const WIDEST = 100;

/** Puts what the tutor has to say into lines for a terminal, and into JSON. */
export class Narrator {
  private readonly say: SayProse;

  constructor(
    language: Language = ENGLISH,
    private readonly screenWidth: () => number | undefined = () => undefined,
  ) {
    this.say = proseIn(language);
  }

  tell(utterance: Utterance): Result {
    switch (utterance.kind) {
      case 'opening':
        return this.opening(utterance.state);
      case 'step':
        return utterance.state.step ? this.step(utterance.state, utterance.state.step) : this.ending(utterance.state);
      case 'checklist':
        return this.checklist(utterance.step, utterance.isMiss);
      case 'passed':
        return this.passed(utterance.passage);
      case 'solution': {
        const lead = this.lines(this.say('From the start of this step, to which `retry` takes you back:'), 'dim');
        const lines = utterance.lines.map((line): Piece => ({ line: `  ${line}`, tone: 'accent' }));
        return { text: [...lead, ...lines], json: { solution: utterance.lines } };
      }
      case 'list':
        return this.list(utterance.lessons);
      default:
        return { text: this.lines(utterance.text), json: { [utterance.kind]: sourceOf(utterance.text) } };
    }
  }

  private lines(prose: Prose, tone?: Tone, lead = ''): Piece[] {
    return layOut(prose, Math.min(WIDEST, (this.screenWidth() || WIDEST) - 1), tone, lead);
  }

  private opening({ id, title, intro, done }: LessonState): Result {
    const { say } = this;
    const text: Piece[] = [
      { line: title, tone: 'strong' },
      '',
      ...(intro.length > 0 ? [...this.lines(intro), ''] : []),
      ...(done > 0 ? this.lines(say('Carrying on where you left off.'), 'dim') : []),
      ...this.lines(
        say(
          'Any commands that reach the goal will do. If you are stuck, `hint` helps, `solution` tells all, `retry` starts the step again and `skip` passes over it. `quit` saves your place.',
        ),
        'dim',
      ),
    ];
    return { text, json: { lesson: id, title, intro: sourceOf(intro) } };
  }

  private step({ steps }: LessonState, { number, kind, text, question }: StepState): Result {
    const { say } = this;
    const pieces = [
      '',
      ...this.lines(say('Step {number} of {steps}', { number, steps }), 'strong'),
      ...this.lines(text),
    ];
    if (question && question.chosen === undefined) {
      if (kind === 'task') pieces.push('');
      pieces.push(
        ...this.lines(kind === 'task' ? say('Guess first: {question}', { question: question.text }) : question.text),
        ...question.choices.flatMap((choice, i) => this.lines(choice, undefined, `  ${i + 1}) `)),
        ...this.lines(say('Type the number of your answer.'), 'dim'),
      );
    }
    if (kind === 'explanation') pieces.push(...this.lines(say('Type `next` to go on.'), 'dim'));
    const asked = question && { question: sourceOf(question.text), choices: question.choices.map(sourceOf) };
    return { text: [...pieces, ''], json: { step: number, kind, task: sourceOf(text), ...asked } };
  }

  private ending({ id, title, next }: LessonState): Result {
    const { say } = this;
    const onward = next
      ? say('Type `next` for "{title}", keep experimenting, or type `quit` to leave.', { title: next.title })
      : say('Keep experimenting, or type `quit` to leave.');
    const text = ['', ...this.lines(say('You have finished "{title}".', { title }), 'good'), ...this.lines(onward), ''];
    return { text, json: { finished: id } };
  }

  private item({ isMet, text, why, pointer }: Item): Piece[] {
    const pieces = this.lines(text, isMet ? 'good' : undefined, isMet ? '  ✓ ' : '  ✗ ');
    if (pointer) {
      const [before, character, after] = [pointer.before, pointer.character, pointer.after].map(forOneLine);
      const caret = ' '.repeat(widthOf(before)) + '^'.repeat(widthOf(character) || 1);
      pieces.push(`      ${before}${character}${after}`, { line: `      ${caret}`, tone: 'warn' });
    }
    return why ? [...pieces, ...this.lines(why, 'warn', '    ')] : pieces;
  }

  private checklist({ checklist, lost }: StepState, isMiss: boolean): Result {
    const { say } = this;
    const heading = isMiss ? say('Not there yet:') : say('The goal:');
    const verdict =
      lost &&
      say('As the step is meant, its goal can no longer be reached. {why} Type `retry` to start the step again.', {
        why: lost,
      });
    const text = [
      ...(isMiss ? [''] : []),
      ...this.lines(heading, 'strong'),
      ...checklist.flatMap((item) => this.item(item)),
      ...(verdict ? this.lines(verdict, 'bad') : []),
      '',
    ];
    const items = checklist.map(({ isMet, text: words, why, pointer }) => ({
      met: isMet,
      text: sourceOf(words),
      why: why && sourceOf(why),
      pointer,
    }));
    return { text, json: { checklist: items, lost: lost && sourceOf(lost) } };
  }

  private passed({ number, how, guess, takeaway }: Passage): Result {
    const { say } = this;
    const text: Piece[] = how === 'read' ? [] : [''];
    if (how === 'reached') text.push(...this.lines(say('Done.'), 'good', '✓ '));
    if (how === 'skipped') text.push(...this.lines(say('Skipped. The tree is now as the solution leaves it.'), 'good'));
    if (guess?.isRight)
      text.push(...this.lines(say('Your answer was right: {right}', { right: guess.right }), 'good', '✓ '));
    else if (guess)
      text.push(
        ...this.lines(say('You answered: {chosen}', { chosen: guess.chosen }), 'warn', '✗ '),
        ...this.lines(say('In fact: {right}', { right: guess.right }), 'warn', '  '),
      );
    const answered = guess && { guess: sourceOf(guess.chosen), answer: sourceOf(guess.right), right: guess.isRight };
    return {
      text: [...text, ...this.lines(takeaway)],
      json: { passed: number, takeaway: sourceOf(takeaway), ...answered },
    };
  }

  private list(lessons: readonly Listed[]): Result {
    const { say } = this;
    const rows = lessons.map(({ number, name, title, steps, step, finished }) => {
      const state = finished
        ? say('(finished)')
        : step > 0
          ? say('(step {number} of {steps})', { number: step + 1, steps })
          : asIs('');
      return [String(number).padStart(2), name, `${title}  ${sourceOf(state)}`];
    });
    return { text: columns(rows), json: lessons.map((lesson) => ({ ...lesson })) };
  }
}
