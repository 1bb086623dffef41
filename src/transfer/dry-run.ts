import { counted, notice, type Result } from '../shell/result.ts';

export interface PlannedStep {
  action: string;
  path: string;
  detail?: string;
  /** How many steps it stands for, if more than one. */
  count?: number;
}

const STEPS_A_RESULT = 1000;

/** What a dry run prints. */
export function* plannedSteps(steps: Iterable<PlannedStep>): Generator<Result> {
  const describe = (some: PlannedStep[]): Result => ({
    text: some.map(({ action, path, detail }) => `${action} ${path}${detail ? `: ${detail}` : ''}`),
    json: some.map(({ action, path, detail }) => ({ action, path, detail })),
  });
  let count = 0;
  const gathered: PlannedStep[] = [];
  for (const step of steps) {
    count += step.count ?? 1;
    if (gathered.push(step) === STEPS_A_RESULT) yield describe(gathered.splice(0));
  }
  yield describe(gathered);
  yield {
    text: [notice(`Dry run: ${counted(count, 'step')}, and nothing was changed`)],
    json: { dryRun: true, steps: count },
  };
}
