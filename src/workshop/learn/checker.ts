import { ENGLISH } from '../../language/language.ts';
import type { Backend } from '../../shell/backend.ts';
import type { CommandTable } from '../../shell/command-table.ts';
import type { Environment } from '../../shell/context.ts';
import { Exercise } from './exercise.ts';
import type { Check } from './goals/check.ts';
import type { Aim } from './goals/checklist.ts';
import { type Lesson, linesBefore } from './lesson-file.ts';
import { proseIn, textOf } from './prose.ts';
import { Sandbox } from './sandbox.ts';

const UNREHEARSED = { given: [], lines: [], solution: { attempts: [], events: [], skipped: 0 } };

const spelled = (check: Check): string =>
  `{ ${Object.entries(check)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ')} }`;

/** A `ran` check hears a command by its own name, never by an alias. */
function commandFault(goal: readonly Aim[], commands: CommandTable): string | undefined {
  const names = goal.flatMap(({ check }) => check.ran?.split('|') ?? []);
  const stray = names.find((name) => !name.endsWith('*') && commands.find(name)?.name !== name);
  if (stray === undefined) return undefined;
  const guess = commands.find(stray)?.name ?? commands.guess(stray);
  return `has "ran: ${stray}", which is not a command's name${guess ? `; did you mean ${guess}?` : ''}`;
}

async function stepFault(lesson: Lesson, index: number, sandbox: Sandbox): Promise<string | undefined> {
  const { goal = [], solution } = lesson.steps[index];
  const errors: string[] = [];
  await sandbox.rebuild(linesBefore(lesson, index));
  const exercise = new Exercise(goal, UNREHEARSED, sandbox, proseIn(ENGLISH));
  await exercise.review();
  for (const [i, line] of solution.entries()) {
    if (exercise.checklist.isReached)
      return i === 0 ? 'passes untouched' : `passes before its solution ends, at: ${solution[i - 1]}`;
    errors.push(...(await sandbox.run([line])));
    await exercise.review();
  }
  const { isReached, held, items } = exercise.checklist;
  if (isReached) return solution.length > 0 ? undefined : 'passes untouched';
  const unmet = items.flatMap(({ isMet, text }) => (isMet ? [] : `✗ ${textOf(text)}`));
  return [`fails with its solution: ${spelled(goal[held].check)} does not hold`, ...errors, ...unmet].join('\n  ');
}

/** What is wrong with a lesson: a set-up that fails, or steps that their solutions do not decide. */
export async function lessonFaults(
  lesson: Lesson,
  environment: Environment,
  freshBackend: () => Backend,
): Promise<string[]> {
  const sandbox = new Sandbox(environment, freshBackend);
  const faults = (await sandbox.rebuild(lesson.setup)).map((error) => `in the setup, ${error}`);
  for (const [index, { goal }] of lesson.steps.entries()) {
    const fault = goal && (commandFault(goal, environment.commands) ?? (await stepFault(lesson, index, sandbox)));
    if (fault) faults.push(`step ${index + 1} ${fault}`);
  }
  await sandbox.close();
  return faults;
}
