import { isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { Failure } from '../../protocol/errors.ts';
import { readTextFile } from '../../shell/text-file.ts';
import { type Check, checkFault } from './goals.ts';

export type Language = 'en' | 'zh';

export interface LessonStep {
  task: string;
  hint: string;
  solution: string[];
  goal: Check[];
  /** Shown once the goal is reached. */
  takeaway: string;
}

export interface Lesson {
  /** What its progress is saved under. */
  id: string;
  title: string;
  intro: string;
  setup: string[];
  steps: LessonStep[];
}

/** Reads a lesson in one language. A text that lacks it is given in the other. Errors name the line. */
export function readLesson(file: string, id: string, language: Language): Lesson {
  const lineCounter = new LineCounter();
  const refuseAt = (offset: number, problem: string): never => {
    throw new Failure('Lesson', `${file}, line ${lineCounter.linePos(offset).line}: ${problem}`);
  };
  const refuse = (node: unknown, problem: string): never => refuseAt((isNode(node) && node.range?.[0]) || 0, problem);
  // The failsafe schema reads every value as text, so `data: 007` and `data: no` mean what they say.
  const document = parseDocument(readTextFile(file), { schema: 'failsafe', lineCounter, prettyErrors: false });
  for (const { pos, message } of document.errors) refuseAt(pos[0], message);

  function fields(
    node: unknown,
    what: string,
    required?: string[],
    optional: string[] = [],
  ): Record<string, Node | undefined> {
    if (!isMap(node)) return refuse(node, `expected ${what}, as key: value pairs`);
    const known = [...(required ?? []), ...optional];
    const entries = node.items.map(({ key, value }) => {
      if (required && !known.includes(String(key))) refuse(key, `${what} has no "${key}"; it has ${known.join(', ')}`);
      return [String(key), value ?? refuse(key, `"${key}" has no value`)];
    });
    const found = Object.fromEntries(entries);
    for (const key of required ?? []) if (!found[key]) refuse(node, `${what} needs "${key}"`);
    return found;
  }

  const scalar = (node: unknown): string =>
    isScalar(node) ? String(node.value) : refuse(node, 'expected text; put quotes around one that has ": "');
  const list = (node: unknown, what: string): unknown[] =>
    isSeq(node) && node.items.length > 0 ? node.items : refuse(node, `expected a list of ${what}`);
  const lines = (node: unknown): string[] =>
    node
      ? scalar(node)
          .split('\n')
          .filter((line) => line.trim())
      : [];

  function text(node: unknown): string {
    if (!isMap(node)) return node ? scalar(node).trim() : '';
    const { en, zh } = fields(node, 'a translated text', [], ['en', 'zh']);
    return text(language === 'zh' ? (zh ?? en) : (en ?? zh));
  }

  function check(node: unknown): Check {
    const values = Object.fromEntries(
      Object.entries(fields(node, 'a check')).map(([key, value]) => [key, scalar(value)]),
    );
    const fault = checkFault(values);
    return fault ? refuse(node, fault) : values;
  }

  function step(node: unknown): LessonStep {
    const { task, hint, solution, goal, takeaway } = fields(
      node,
      'a step',
      ['task', 'solution', 'goal'],
      ['hint', 'takeaway'],
    );
    return {
      task: text(task),
      hint: text(hint),
      solution: lines(solution),
      goal: list(goal, 'checks').map(check),
      takeaway: text(takeaway),
    };
  }

  const { title, intro, setup, steps } = fields(document.contents, 'a lesson', ['title', 'steps'], ['intro', 'setup']);
  return { id, title: text(title), intro: text(intro), setup: lines(setup), steps: list(steps, 'steps').map(step) };
}
