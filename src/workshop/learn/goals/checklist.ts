import { asIs, joined, type Prose } from '../prose.ts';
import { type Check, subjectOf } from './check.ts';
import { judgeClock } from './clock-check.ts';
import { judgeEvent } from './event-check.ts';
import type { Inquiry, Item, Verdict } from './evidence.ts';
import { describeLoss, isThere, type Need } from './needs.ts';
import { judgeNode } from './node-check.ts';
import { judgeRan } from './ran-check.ts';
import { judgeSession } from './session-check.ts';

/** A check, with the teacher's words for it if its own would give the answer away. */
export interface Aim {
  check: Check;
  label?: Prose;
}

/** How a step's goal stands. */
export interface Checklist {
  items: Item[];
  /** How many checks hold, from the first on. */
  held: number;
  isReached: boolean;
  /** Why the goal can no longer be reached. */
  lost: Prose | undefined;
}

const JUDGES: Record<string, (check: Check, inquiry: Inquiry) => Verdict | Promise<Verdict>> = {
  node: judgeNode,
  session: judgeSession,
  ran: judgeRan,
  event: judgeEvent,
  clock: judgeClock,
};

/** A label stands for all of a check's lines. What went wrong is still told. */
function labelled({ check, label }: Aim, { isMet, items }: Verdict): Item[] {
  if (!label) return items;
  const wrong = items.find((item) => !item.isMet && item.isWrong);
  // The lines about a node or a session state a fact. The others only say what the label says.
  const fact = wrong && ['node', 'session'].includes(subjectOf(check)) ? [wrong.text] : [];
  const why = wrong && joined([...fact, ...(wrong.why ? [wrong.why] : [])], asIs('\n'));
  return [{ ...wrong, isMet, text: label, why: why?.length ? why : undefined }];
}

/** One attempt may keep several checks from holding, and is blamed at the first. */
const blamedOnce = (verdicts: Verdict[]): Verdict[] =>
  verdicts.map((verdict, i) =>
    verdict.blamed && verdicts.findIndex(({ blamed }) => blamed === verdict.blamed) < i
      ? { ...verdict, items: verdict.items.map(({ isMet, text }) => ({ isMet, text })) }
      : verdict,
  );

/** `given` has, for each check, what it depends on and the solutions before this step would have provided. */
export async function checklistOf(
  aims: readonly Aim[],
  given: readonly Need[][],
  inquiry: Inquiry,
): Promise<Checklist> {
  const verdicts = await Promise.all(aims.map(({ check }) => JUDGES[subjectOf(check)](check, inquiry)));
  const items = blamedOnce(verdicts).flatMap((verdict, i) => labelled(aims[i], verdict));
  const unmet = verdicts.findIndex(({ isMet }) => !isMet);
  let lost = verdicts.find((verdict) => verdict.lost)?.lost;
  for (const need of verdicts.flatMap(({ isMet }, i) => (isMet ? [] : (given[i] ?? []))))
    if (!lost && !(await isThere(need, inquiry))) lost = describeLoss(need, inquiry);
  return { items, held: unmet === -1 ? aims.length : unmet, isReached: unmet === -1, lost };
}
