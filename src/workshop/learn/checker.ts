import type { CommandTable } from '../../shell/command-table.ts';
import type { Check } from './goals.ts';
import type { Lesson } from './lesson-file.ts';
import type { Stage } from './stage.ts';
import { linesBefore } from './tutor.ts';

const spelled = (check: Check): string =>
  `{ ${Object.entries(check)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ')} }`;

/** A `ran` check hears a command by its own name, never by an alias. */
function commandFault(goal: readonly Check[], commands: CommandTable): string | undefined {
  const names = goal.flatMap(({ ran }) => ran?.split('|') ?? []);
  const stray = names.find((name) => !name.endsWith('*') && commands.find(name)?.name !== name);
  if (stray === undefined) return undefined;
  const guess = commands.find(stray)?.name ?? commands.guess(stray);
  return `has "ran: ${stray}", which is not a command's name${guess ? `; did you mean ${guess}?` : ''}`;
}

async function stepFault(lesson: Lesson, index: number, stage: Stage): Promise<string | undefined> {
  const { goal, solution } = lesson.steps[index];
  const errors: string[] = [];
  await stage.rebuild(linesBefore(lesson, index));
  let unmet = await stage.firstUnmet(goal);
  for (const [i, line] of solution.entries()) {
    if (!unmet) return i === 0 ? 'passes untouched' : `passes before its solution ends, at: ${solution[i - 1]}`;
    errors.push(...(await stage.run([line])));
    unmet = await stage.firstUnmet(goal);
  }
  if (!unmet) return solution.length > 0 ? undefined : 'passes untouched';
  return [`fails with its solution: ${spelled(unmet)} does not hold`, ...errors].join('\n  ');
}

/** What is wrong with a lesson: a set-up that fails, or steps that their solutions do not decide. */
export async function lessonFaults(lesson: Lesson, stage: Stage, commands: CommandTable): Promise<string[]> {
  const faults = (await stage.rebuild(lesson.setup)).map((error) => `in the setup, ${error}`);
  for (const [index, { goal }] of lesson.steps.entries()) {
    const fault = commandFault(goal, commands) ?? (await stepFault(lesson, index, stage));
    if (fault) faults.push(`step ${index + 1} ${fault}`);
  }
  return faults;
}
