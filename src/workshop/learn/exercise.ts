import { fits } from './goals/check.ts';
import { type Aim, type Checklist, checklistOf } from './goals/checklist.ts';
import type { Item } from './goals/evidence.ts';
import { isSameDeed } from './goals/ran-check.ts';
import type { Entry } from './logbook.ts';
import { type SayProse, textOf } from './prose.ts';
import type { Rehearsal } from './rehearsal.ts';
import type { Sandbox } from './sandbox.ts';

const complaints = (items: Item[]): string[] =>
  items.flatMap(({ isWrong, isMet, text, why = [] }) => (isWrong && !isMet ? textOf([...text, ...why]) : []));

/** How many lines have their ticks, from the first on. */
const headway = (items: Item[]): number => items.findIndex(({ isMet }) => !isMet);

/** One go at a step's goal. It tells an attempt that misses from a line that looks around or is on the way. */
export class Exercise {
  checklist!: Checklist;
  /** The solution's attempts that the student has not matched yet. */
  private readonly ahead: Entry[];

  constructor(
    private readonly aims: readonly Aim[],
    private readonly rehearsal: Rehearsal,
    private readonly sandbox: Sandbox,
    private readonly say: SayProse,
  ) {
    this.ahead = rehearsal.lines.filter((line) => line.isDeed || this.isAskedFor(line, aims.length));
  }

  /** Brings the checklist up to date. */
  async review(): Promise<Checklist> {
    const { aims, rehearsal, sandbox, say } = this;
    const inquiry = {
      ...(await sandbox.evidence()),
      say,
      goal: aims.map(({ check }) => check),
      solution: rehearsal.solution,
    };
    this.checklist = await checklistOf(aims, rehearsal.given, inquiry);
    for (const attempt of inquiry.attempts) attempt.held ??= this.checklist.held;
    // Only now is it known whether the latest line came too early.
    if (inquiry.goal.some(({ afterwards }) => afterwards))
      this.checklist = await checklistOf(aims, rehearsal.given, inquiry);
    return this.checklist;
  }

  async judge(line: Entry): Promise<'reached' | 'missed' | 'under way'> {
    const before = this.checklist;
    const { isReached, items, held, lost } = await this.review();
    if (isReached) return 'reached';
    const [mine, next] = [line, this.ahead[0]].map((each) => each?.attempts.at(-1));
    const isAttempt = line.isDeed || this.isAskedFor(line, held);
    const followsSolution = isAttempt && mine !== undefined && next !== undefined && isSameDeed(mine, next);
    if (followsSolution) this.ahead.shift();
    if (lost) return isAttempt || !before.lost ? 'missed' : 'under way';
    // The solution has more to do, be it only to look at what its deeds have achieved.
    const goesOn = this.ahead.some(({ isDeed }) => isDeed) || (this.ahead.length > 0 && 'ran' in this.aims[held].check);
    if (followsSolution && goesOn && mine.result !== 'ok') return 'under way';
    const known = complaints(before.items);
    if (complaints(items).some((each) => !known.includes(each))) return 'missed';
    const isOnTheWay = followsSolution ? goesOn : headway(items) > headway(before.items);
    return isOnTheWay || !isAttempt ? 'under way' : 'missed';
  }

  /** Whether the goal asks for that command, when so many of its checks hold. */
  private isAskedFor({ attempts }: Entry, held: number): boolean {
    const due = this.aims.filter(({ check }, i) => check.ran && (!check.afterwards || i <= held));
    return attempts.some(({ ran }) => due.some(({ check }) => fits(check.ran, ran)));
  }
}
