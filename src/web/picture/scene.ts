// What is on stage: the model's tree and watches, and what has just left them but is still to be seen going.
import { isWithin, lineage, nameOf, parentOf } from '../../protocol/paths.ts';
import type { EventView, NodeView, SessionView, TreeView, WatchKind } from '../../workshop/view/messages.ts';

/** How long a deleted node stays, and an event takes to travel. */
export const FAREWELL_MS = 1600;
const MOST_EVENTS = 24;

export interface Figure {
  view: NodeView;
  children: Figure[];
  /** `absent` is a node that a session waits for. */
  presence: 'present' | 'deleted' | 'absent';
  leavesAt?: number;
  /** It has just been created, and has not merely come into view. */
  isNew?: boolean;
}

export interface Arrow {
  key: string;
  session: string;
  /** The watched path, and the nearest figure to it. */
  path: string;
  label: string;
  target: string;
  kinds: WatchKind[];
  /** Its session is cut off, so only the client still has the watch. */
  isDormant?: boolean;
  /** It has been used up, and stays only until this time. */
  leavesAt?: number;
}

export function byTarget(arrows: readonly Arrow[]): Map<string, Arrow[]> {
  const groups = new Map<string, Arrow[]>();
  for (const arrow of arrows) groups.set(arrow.target, [...(groups.get(arrow.target) ?? []), arrow]);
  return groups;
}

const flatten = (figure: Figure): Figure[] => [figure, ...figure.children.flatMap(flatten)];

const showsAllChildren = ({ children, numChildren, isLocked }: NodeView): boolean =>
  !isLocked && (children?.length ?? 0) >= numChildren;

const asDeleted = (figure: Figure, now: number): Figure => ({
  ...figure,
  presence: 'deleted',
  isNew: false,
  leavesAt: figure.leavesAt ?? now + FAREWELL_MS,
  children: figure.children.filter(({ presence }) => presence !== 'absent').map((child) => asDeleted(child, now)),
});

/** A child that is missing from a complete listing has been deleted. It keeps its place for a moment. */
function merge(view: NodeView, old: Figure | undefined, now: number): Figure {
  const before = new Map(old?.children.map((child) => [child.view.path, child]));
  const children = (view.children ?? []).map((child): Figure => {
    const was = before.get(child.path);
    return { ...merge(child, was, now), isNew: old && showsAllChildren(old.view) && was?.presence !== 'present' };
  });
  const present = new Set(view.children?.map(({ path }) => path));
  for (const [i, child] of showsAllChildren(view) && old ? old.children.entries() : []) {
    const isLeaving = !present.has(child.view.path) && child.presence !== 'absent';
    if (isLeaving && (child.leavesAt ?? Infinity) > now) children.splice(i, 0, asDeleted(child, now));
  }
  return { view, children, presence: 'present' };
}

export class Scene {
  root: Figure | undefined;
  /** In the tree's order. */
  figures = new Map<string, Figure>();
  arrows: Arrow[] = [];
  /** The events of the last update, each with the arrow that it travels along. */
  fired: { event: EventView; key: string }[] = [];
  private epoch: number | undefined;

  /** When the next figure or arrow is due to leave. */
  get nextLeaving(): number {
    return Math.min(...[...this.figures.values(), ...this.arrows].map(({ leavesAt }) => leavesAt ?? Infinity));
  }

  /** The figure of a path, or else of the closest node above it. */
  nearest(path: string): string {
    return lineage(path).findLast((each) => this.figures.has(each)) ?? '/';
  }

  update(tree: TreeView | undefined, sessions: readonly SessionView[], events: readonly EventView[]): void {
    const now = Date.now();
    const isSameTree = tree?.epoch === this.epoch;
    this.epoch = tree?.epoch;
    this.root = tree?.root && merge(tree.root, isSameTree ? this.root : undefined, now);
    const arrows = this.arrowsOf(sessions, events.slice(-MOST_EVENTS), isSameTree ? this.arrows : [], now);
    this.index();
    for (const arrow of arrows) if (!arrow.leavesAt) this.addAwaited(arrow);
    this.index();
    this.arrows = this.root ? arrows.map((arrow) => ({ ...arrow, target: this.nearest(arrow.path) })) : [];
  }

  private index(): void {
    this.figures = new Map(this.root && flatten(this.root).map((figure) => [figure.view.path, figure]));
  }

  private arrowsOf(sessions: readonly SessionView[], events: EventView[], old: Arrow[], now: number): Arrow[] {
    const arrows = new Map<string, Arrow>();
    const blank = (session: string, { path, label }: { path: string; label: string }): Arrow => ({
      key: `${session} ${path}`,
      session,
      path,
      label,
      target: path,
      kinds: [],
    });
    for (const { id, watches, state, hasExpired } of sessions) {
      for (const watch of hasExpired ? [] : watches) {
        const made = blank(id, watch);
        const arrow = arrows.get(made.key) ?? { ...made, isDormant: state !== 'CONNECTED' };
        arrow.kinds.push(watch.kind);
        arrows.set(arrow.key, arrow);
      }
    }
    for (const arrow of old) if ((arrow.leavesAt ?? 0) > now && !arrows.has(arrow.key)) arrows.set(arrow.key, arrow);
    const shown = new Set(sessions.map(({ id }) => id));
    this.fired = events
      .filter(({ session }) => shown.has(session))
      .map((event) => {
        const own = [...old, ...arrows.values()].filter(({ session }) => session === event.session);
        // A watch that was set and used up between two frames has no arrow yet.
        const arrow =
          own.find(({ path }) => path === event.path) ??
          own.find(({ path, kinds }) => kinds.includes('recursive') && isWithin(event.path, path)) ??
          blank(event.session, event);
        if (!arrows.has(arrow.key)) arrows.set(arrow.key, { ...arrow, isDormant: false, leavesAt: now + FAREWELL_MS });
        return { event, key: arrow.key };
      });
    const listed = [...arrows.values()];
    return listed.filter(({ session }) => shown.has(session));
  }

  private addAwaited({ path, label }: Arrow): void {
    const parent = this.figures.get(parentOf(path));
    if (this.figures.has(path) || parent?.presence !== 'present' || !showsAllChildren(parent.view)) return;
    const view = { path, name: nameOf(label), lifetime: 'persistent', numChildren: 0, revision: '' };
    const figure: Figure = { view, children: [], presence: 'absent' };
    parent.children.push(figure);
    this.figures.set(path, figure);
  }
}
