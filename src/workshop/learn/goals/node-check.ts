import { Perm } from '../../../protocol/acl.ts';
import { isNumberedFrom, isWithin, lineage, parentOf, sequenceOf } from '../../../protocol/paths.ts';
import { joined, type Prose } from '../prose.ts';
import { type Check, exceeds, fits, fitsNumber, isPattern } from './check.ts';
import type { Inquiry, Item, Remark, Verdict } from './evidence.ts';
import { lookAlike } from './look-alike.ts';
import { aspectsOf, FIXED_KEYS } from './node-aspects.ts';
import { type NodeFacts, nodesNamedBy } from './node-facts.ts';
import { amount, detailed, either, itemOf } from './wording.ts';

interface Candidate {
  node: NodeFacts;
  aspects: Awaited<ReturnType<typeof aspectsOf>>;
  fits: boolean;
}

/** What the student did in place of making the node. */
async function whyAbsent({ node: wanted }: Check, inquiry: Inquiry): Promise<Remark & { isWrong?: boolean }> {
  const { say, attempts, solution, goal, inspector } = inquiry;
  const { created, path, result } = attempts.findLast(({ isWrite }) => isWrite) ?? {};
  const isAskedFor = (made: string): boolean =>
    goal.some(({ node }) => node && (fits(node, made) || isWithin(node, made))) ||
    solution.attempts.some((own) => own.path === path && sequenceOf(own.created ?? '') === sequenceOf(made));
  if (created && !isAskedFor(created)) {
    let why = say('You created {path} instead.', { path: created });
    if (isNumberedFrom(created, wanted))
      why = say('You created {path} instead: `-s` adds that number.', { path: created });
    if (wanted === `${created}#`) why = say('You created {path} with no number: that takes `-s`.', { path: created });
    return { isWrong: true, why, ...lookAlike(say, path, wanted.replace(/#$/, '')) };
  }
  for (const above of result === 'NoNode' ? lineage(parentOf(wanted)) : [])
    if (!(await inspector.statOf(above)))
      return { isWrong: true, why: say('A node needs its parent, and {path} does not exist.', { path: above }) };
  return {};
}

/** Of the nodes whose names fit, the one that the student most likely meant. */
function likeliest(check: Check, candidates: Candidate[], { attempts }: Inquiry): Candidate | undefined {
  const isMeant = ({ node, aspects }: Candidate): boolean =>
    !isPattern(check.node) ||
    'place' in check ||
    attempts.some(({ created }) => created === node.path) ||
    aspects.every(({ key, isMet }) => isMet || !FIXED_KEYS.includes(key));
  const score = ({ aspects }: Candidate): number =>
    aspects.reduce((sum, { key, isMet }) => sum + (isMet ? (FIXED_KEYS.includes(key) ? 2 : 1) : 0), 0);
  return candidates
    .filter(isMeant)
    .toSorted((a, b) => score(a) - score(b))
    .at(-1);
}

/** For a check that wants a node: that it exists, and then a line for each thing about it. */
async function oneNode(check: Check, candidates: Candidate[], inquiry: Inquiry): Promise<Item[]> {
  const { say } = inquiry;
  const found = candidates.findLast((each) => each.fits) ?? likeliest(check, candidates, inquiry);
  const aspects = found?.aspects ?? (await aspectsOf(check, undefined, inquiry));
  const rest = aspects.map((aspect) => itemOf(say, say('It'), aspect));
  const path = found?.node.path ?? either(say, check.node);
  const place = check.place && amount(say, check.place);
  if (!found) {
    const text = place
      ? say('Place {place} in the line {path} is still empty.', { path, place })
      : say('{path} should exist.', { path });
    return [{ isMet: false, text, ...(await whyAbsent(check, inquiry)) }, ...rest];
  }
  if (!place) return [{ isMet: true, text: say('{path} exists.', { path }) }, ...rest];
  const why = say('The numbers fix the order. Delete the nodes and create them in the right order, or type `retry`.');
  const blamed = rest.find(({ isMet, pointer }, i) => !isMet && !pointer && aspects[i].key !== 'type');
  return [
    { isMet: true, text: say('{path} has place {place} in the line.', { path, place }) },
    ...rest.map((item) => (item === blamed ? { ...item, why } : item)),
  ];
}

/** For a check that wants no such node, or a number of them. */
async function numberOfNodes(check: Check, fitting: Candidate[], inquiry: Inquiry): Promise<Item> {
  const { say, attempts, solution } = inquiry;
  const isMet = fitsNumber(check.count, fitting.length);
  const path = either(say, check.node);
  const wishes = (await aspectsOf(check, undefined, inquiry)).map(({ be }) => say('they {be}', { be }));
  const narrowed = (sentence: Prose): Prose => detailed(say, sentence, wishes);
  if (check.count !== '0') {
    const text = narrowed(
      say('Nodes named {path}: {count} now, {wanted} wanted', {
        path,
        count: fitting.length,
        wanted: amount(say, check.count),
      }),
    );
    const isWrong = exceeds(check.count, fitting.length);
    return { isMet, text, isWrong, ...(isMet || isWrong ? {} : await whyAbsent(check, inquiry)) };
  }
  if (isMet)
    return {
      isMet,
      text:
        wishes.length > 0 ? narrowed(say('No such {path} is left', { path })) : say('There is no {path}.', { path }),
    };
  const [{ node, aspects }] = fitting;
  const is = joined([say('still exists'), ...aspects.map((aspect) => aspect.is ?? [])], say(', and '));
  const wasRefused = attempts.at(-1)?.result === 'NotEmpty';
  const goesByItself = solution.attempts.every(({ isWrite, created }) => !isWrite || created);
  const stays = goesByItself && node.type === 'persistent' && attempts.some(({ created }) => created === node.path);
  let why: Prose | undefined;
  if (wasRefused) why = say('Only a node without children can be deleted.');
  if (stays) why = say('It is persistent, so it never goes by itself. Delete it, and create it anew.');
  return {
    isMet,
    isWrong: why !== undefined,
    text: say('{path} {is}; it should be gone.', { path: node.path, is }),
    why,
  };
}

export async function judgeNode(check: Check, inquiry: Inquiry): Promise<Verdict> {
  const candidates = await Promise.all(
    (await nodesNamedBy(check, inquiry)).map(async (node): Promise<Candidate> => {
      const aspects = await aspectsOf(check, node, inquiry);
      return { node, aspects, fits: aspects.every(({ isMet }) => isMet) };
    }),
  );
  const fitting = candidates.filter((each) => each.fits);
  const { count = '1+' } = check;
  const isMet = fitsNumber(count, fitting.length);
  const wantsOne = count === '1+' || (count === '1' && fitting.length < 2);
  const items = wantsOne ? await oneNode(check, candidates, inquiry) : [await numberOfNodes(check, fitting, inquiry)];
  const locked = candidates.find(
    ({ node, aspects }) =>
      aspects.some((aspect) => aspect.key === 'acl' && !aspect.isMet) &&
      node.acl.every(({ perms }) => !(perms & Perm.admin)) &&
      // A node that the step makes can be deleted and made again.
      !inquiry.solution.attempts.some(({ created }) => created === node.path),
  );
  const lost =
    !isMet && locked
      ? inquiry.say('Nobody has the permission a on {path}, so its ACL can no longer be changed.', {
          path: locked.node.path,
        })
      : undefined;
  const isAbsent = items[0].isWrong && !items[0].isMet && candidates.length === 0;
  return { isMet, items, lost, blamed: isAbsent ? inquiry.attempts.findLast(({ isWrite }) => isWrite) : undefined };
}
