import type { Say } from '../../language/language.ts';
import type { Item } from '../../workshop/learn/goals/evidence.ts';
import type { Prose } from '../../workshop/learn/prose.ts';
import type { LessonState, StepState } from '../../workshop/learn/state.ts';
import { type Content, element, fill, textButton, withAttributes } from '../dom.ts';

const spans = (prose: Prose | undefined): Content[] =>
  (prose ?? []).map(({ text, isCode }) => (isCode ? element('code', '', text) : text));

const paragraph = (className: string, prose: Prose | undefined): Content =>
  prose !== undefined && prose.length > 0 && element('p', className, ...spans(prose));

/** The lesson beside the terminal. Its buttons only type the tutor's own commands, so the keyboard can do all of it. */
export class LessonPanel {
  readonly element = element('section', 'card lesson');
  private readonly head = element('header', '');
  private readonly body = withAttributes(element('div', 'body'), { 'aria-live': 'polite', tabindex: 0 });
  private readonly actions = element('footer', '');
  private shownStep = '';

  constructor(
    private readonly say: Say,
    private readonly enter: (line: string) => void,
  ) {
    fill(this.element, this.head, this.body, this.actions);
  }

  /** `lines` are things to try, each with what it does. */
  showPlayground(title: string, about: string, lines: [line: string, effect: string][]): void {
    const rows = lines.map(([line, effect]) => element('li', '', this.button('code', line, line), effect));
    this.shownStep = '';
    fill(this.head, element('h2', '', title));
    fill(this.body, element('p', '', about), element('ul', 'ideas', ...rows));
    fill(this.actions);
  }

  showLesson(state: LessonState): void {
    const { say } = this;
    const { id, title, intro, steps, done, step, next } = state;
    const dots = Array.from({ length: steps }, (_, i) => element('i', i < done ? 'done' : i === done ? 'now' : ''));
    const place = step ? say('Step {number} of {steps}', { number: step.number, steps }) : `✓ ${say('done')}`;
    fill(this.head, element('h2', '', title), element('span', 'place', place), element('span', 'dots', ...dots));
    if (step) fill(this.body, done === 0 && paragraph('intro', intro), ...this.contentOf(step));
    else fill(this.body, element('p', 'finished', say('You have finished "{title}".', { title })));
    fill(this.actions, ...(step ? this.actionsOf(step) : [next && this.button('primary', `${next.title} →`, 'next')]));
    // Within a step, what is new stands at the end.
    const isSameStep = this.shownStep === `${id} ${done}`;
    this.body.scrollTop = isSameStep ? this.body.scrollHeight : 0;
    // On a small screen, the intro alone fills the panel.
    if (!isSameStep) this.body.querySelector('.task')?.scrollIntoView({ block: 'nearest' });
    this.shownStep = `${id} ${done}`;
  }

  private contentOf({ kind, text, question, checklist, hidesChecklist, lost, hint }: StepState): Content[] {
    const isAsking = question !== undefined && question.chosen === undefined;
    const choices = question?.choices.map((choice, i) =>
      fill(
        this.button('choice', '', `answer ${i + 1}`),
        element('b', '', String(i + 1)),
        element('span', '', ...spans(choice)),
      ),
    );
    const lead = kind === 'task' && element('b', '', `${this.say('Guess first')} · `);
    return [
      paragraph('task', text),
      isAsking && element('p', '', lead, ...spans(question.text)),
      isAsking && element('div', 'choices', ...(choices ?? [])),
      !hidesChecklist && element('ul', 'checklist', ...checklist.map((item) => this.row(item))),
      paragraph('lost', lost),
      paragraph('hint', hint),
    ];
  }

  private row({ isMet, isWrong, text, why, pointer }: Item): HTMLElement {
    const mark = withAttributes(element('i', '', isMet ? '✓' : isWrong ? '✗' : ''), {
      role: 'img',
      'aria-label': isMet ? this.say('done') : this.say('still to do'),
    });
    const culprit =
      pointer && element('code', '', pointer.before, element('mark', '', pointer.character), pointer.after);
    const reason = (why || culprit) && element('span', 'why', ' ', culprit, culprit && ' ', ...spans(why));
    return element('li', isMet ? 'met' : isWrong ? 'wrong' : '', mark, element('span', '', ...spans(text), reason));
  }

  private actionsOf({ kind, lost, checklist }: StepState): Content[] {
    const { say } = this;
    if (kind === 'explanation') return [this.button('primary', say('Next'), 'next')];
    const isReached = checklist.length > 0 && checklist.every(({ isMet }) => isMet);
    return [
      isReached && this.button('primary', say('Next'), 'next'),
      kind === 'task' && this.button('', say('Hint'), 'hint'),
      kind === 'task' && this.button('', say('Solution'), 'solution'),
      kind === 'task' && this.button(lost ? 'primary' : '', say('Retry'), 'retry'),
      this.button('', say('Skip'), 'skip'),
    ];
  }

  private button(className: string, text: string, line: string): HTMLElement {
    return textButton(className, text, () => this.enter(line));
  }
}
