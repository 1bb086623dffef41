import type { Failure } from '../base/failure.ts';
import { Code, hasCode } from '../protocol/errors.ts';
import { call, ops } from '../protocol/ops.ts';
import { childOf, SYSTEM_ROOT } from '../protocol/paths.ts';
import type { Stat } from '../protocol/stat.ts';
import { afterCatchingUp } from './catch-up.ts';
import type { Client } from './client.ts';
import { MAX_VALUES } from './pipeline.ts';

export interface Value {
  data: Buffer | null;
  stat: Stat;
}

export interface Visit {
  path: string;
  /** 0 at the walk's root. */
  depth: number;
  children: readonly string[];
  /** Why the node could not be listed. */
  error: Failure | undefined;
  /** Its data and Stat, if the walk has read them on its way. */
  value?: Value;
}

export interface WalkOptions {
  /** Keep the server's order of children instead of sorting them. */
  unsorted?: boolean;
  /** Leave a child watch on every node. */
  watch?: boolean;
  /** How many nodes may be read before the consumer has seen those before them. */
  lookahead?: number;
  /** Nodes at this depth are listed, but their children are not visited. */
  maxDepth?: number;
  /**
   * For a consumer that reads every node anyway. Most nodes are leaves, and a Stat that says so spares the listing.
   * The walk gives this up at the first large value.
   */
  readsValues?: boolean;
  /** The root is not listed: these paths, relative to it and none below another, are taken for its children. */
  branches?: readonly string[];
  /** Leaves out a child and everything below it. */
  skip?(path: string, depth: number): boolean;
}

/** What is read ahead stays alive, and makes collecting garbage costly. So it is only enough to last a round trip. */
const LOOKAHEAD = { least: 2048, most: 8192, perMs: 1024 };
/**
 * Reading ahead is bounded to bound memory, and a listing takes more of it the more names it brings. So a listing that
 * is under way counts against the lookahead as one node, plus one for every so many names that it is expected to bring.
 */
const NAMES_COUNTED_AS_ONE_NODE = 8;
/** How many names a listing is expected to bring, until one at the same depth has come back. */
const GUESSED_CHILDREN = 128;

/** Enough to keep the session's window of values full. */
const VALUES_UNDER_WAY = MAX_VALUES * 1.5;
/** Above this, values are too large to keep thousands ahead, or to fetch only for their Stats. */
export const LARGE_VALUE = 8 * 1024;

const HUGE_LISTING = 200_000;

const NO_CHILDREN: readonly string[] = [];

/** A node that is still to be yielded. These are linked in the walk's order, so that children can be spliced in. */
interface Step extends Visit {
  listed: boolean;
  /** How many of the children have steps of their own. */
  opened: number;
  next: Step | undefined;
  /** Set on a placeholder that stands for the children of `parent` that have no step yet. */
  parent: Step | undefined;
}

const newStep = (path: string, depth: number, next: Step | undefined, parent?: Step): Step => ({
  path,
  depth,
  children: NO_CHILDREN,
  error: undefined,
  value: undefined,
  listed: false,
  opened: 0,
  next,
  parent,
});

/**
 * Yields a subtree in batches, depth first, each node before its children. Many listings are in flight at once,
 * and memory follows the widest nodes, not the size of the tree. A node that vanishes meanwhile is left out.
 * It sees every write that was acknowledged before it began, also on a lagging follower.
 */
export async function* walk(client: Client, root: string, options: WalkOptions = {}): AsyncGenerator<Visit[]> {
  const { unsorted = false, watch = false, maxDepth, skip, branches } = options;
  const head = newStep('', -1, undefined);
  let wake = (): void => {};
  /** For each depth, a running average of how many children its nodes have. */
  const fanOut: number[] = [];

  let { readsValues = false } = options;
  let valuesUnderWay = 0;

  const adopt = (step: Step, children: readonly string[]): void => {
    const { path, depth } = step;
    if (children.length > HUGE_LISTING) client.session.options.onHugeListing?.();
    const names = skip ? children.filter((name) => !skip(childOf(path, name), depth + 1)) : children;
    step.children = unsorted ? names : (names as string[]).sort();
    if (depth !== maxDepth) step.next = newStep(path, depth, step.next, step);
  };

  const finish = (step: Step, error: Failure | undefined, children: readonly string[]): void => {
    const { depth } = step;
    step.listed = true;
    step.error = error;
    fanOut[depth] = ((fanOut[depth] ?? children.length) * 15 + children.length) / 16;
    if (children.length > 0) adopt(step, children);
    if (step === head.next) wake();
  };

  const list = (step: Step): void =>
    client.submit(call(ops.getChildren, { path: step.path, watch }), (error, reply) =>
      finish(step, error, error ? NO_CHILDREN : reply.children),
    );

  const read = (step: Step): void => {
    // Where children are likely, waiting for the Stat would cost a round trip at every level.
    const isLikelyLeaf = fanOut[step.depth] < 0.5;
    valuesUnderWay++;
    client.submit(call(ops.getData, { path: step.path, watch: false }), (error, reply) => {
      valuesUnderWay--;
      step.value = error ? undefined : reply;
      if (!error && reply.stat.dataLength > LARGE_VALUE) readsValues = false;
      if (!isLikelyLeaf) return;
      if (error || reply.stat.numChildren === 0) finish(step, error, NO_CHILDREN);
      else list(step);
    });
    if (!isLikelyLeaf) list(step);
  };

  const open = (after: Step, path: string, depth: number): Step => {
    const step = newStep(path, depth, after.next);
    after.next = step;
    if (depth === 0 && branches) finish(step, undefined, [...branches]);
    else (readsValues ? read : list)(step);
    return step;
  };

  const readAhead = (lookahead: number): void => {
    let at = head;
    for (let seen = 0; at.next && seen < lookahead; ) {
      const { parent } = at.next;
      if (parent && parent.opened === parent.children.length) {
        at.next = at.next.next;
        continue;
      }
      if (parent && valuesUnderWay >= VALUES_UNDER_WAY) return;
      at = parent ? open(at, childOf(parent.path, parent.children[parent.opened++]), parent.depth + 1) : at.next;
      seen += at.listed ? 1 : 1 + (fanOut[at.depth] ?? GUESSED_CHILDREN) / NAMES_COUNTED_AS_ONE_NODE;
    }
  };

  const since = Date.now();
  await afterCatchingUp(client, async () => open(head, root, 0));
  const perRoundTrip = (Date.now() - since) * LOOKAHEAD.perMs;
  const { lookahead = Math.min(Math.max(perRoundTrip, LOOKAHEAD.least), LOOKAHEAD.most) } = options;
  while (head.next) {
    if (!head.next.listed)
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    const batch = takeListed(head);
    if (batch.length > 0) yield batch;
    readAhead(lookahead);
  }
}

/** Unlinks the steps at the front that are ready. */
function takeListed(head: Step): Visit[] {
  const batch: Visit[] = [];
  for (let step: Step | undefined = head.next; step?.listed; step = head.next) {
    head.next = step.next;
    step.next = undefined;
    if (step.error && isGone(step)) continue;
    if (step.error && (step.depth === 0 || !hasCode(step.error, Code.NoAuth))) throw step.error;
    batch.push(step);
  }
  return batch;
}

const isGone = ({ depth, error }: Step): boolean => depth > 0 && hasCode(error, Code.NoNode);

/** Like `walk`, but fails at a node that may not be listed. */
export async function* walkAll(client: Client, root: string, options?: WalkOptions): AsyncGenerator<Visit[]> {
  for await (const batch of walk(client, root, options)) {
    const refused = batch.findIndex(({ error }) => error);
    yield refused === -1 ? batch : batch.slice(0, refused);
    if (refused !== -1) throw batch[refused].error;
  }
}

/** A `skip` that leaves out the server's own /zookeeper, where this client can see it. */
export const skippingSystem = (client: Client): ((path: string) => boolean) | undefined =>
  client.toServer('/') === '/' ? (path) => path === SYSTEM_ROOT : undefined;
