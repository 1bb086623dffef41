import type { Size } from './layout.ts';
import type { Scene } from './scene.ts';

/** How much is said about each thing, which depends on how many things there are. */
export interface Density {
  /** Values are cut shorter. */
  isCrowd: boolean;
  /** Sessions are chips, and not cards. */
  hasChips: boolean;
  /** `labels` name each arrow's kind. With `tags`, arrows are faint and each node names its watchers. */
  watches: 'labels' | 'bare' | 'tags';
  /** Only arrows tell who watches what, so none may pass behind a node or a session. */
  needsClearWay: boolean;
  /** The room between the tree and the sessions, besides that of labels. */
  gutter: number;
}

const MOST = { nodes: 32, nodesInPane: 10, cards: 6, arrows: 10 };
/** The least height on screen that each takes in a column, in pixels. */
const ROW = { node: 29, card: 80, chip: 26 };
const PANE_WIDTH = 760;
const GUTTER = { firstWatch: 200, arrows: 84, plain: 48 };

export function densityOf({ figures, arrows }: Scene, sessions: number, screen: Size): Density {
  const isCrowd = figures.size > MOST.nodes;
  const hasChips = isCrowd || sessions > MOST.cards || sessions * ROW.card > screen.height;
  const needsColumns = Math.max(figures.size * ROW.node, sessions * ROW.chip) > screen.height;
  const isPane = screen.width < PANE_WIDTH;
  const lacksRoom = isPane && figures.size > MOST.nodesInPane;
  const watches = isCrowd || needsColumns || arrows.length > MOST.arrows ? 'tags' : lacksRoom ? 'bare' : 'labels';
  const needsClearWay = watches !== 'tags' && arrows.length > 0;
  // A large screen keeps room for labels, so that the first watch does not move everything.
  const awaitsWatch = watches === 'labels' && !isPane && figures.size <= MOST.nodesInPane;
  const gutter = needsClearWay ? GUTTER.arrows : awaitsWatch ? GUTTER.firstWatch : GUTTER.plain;
  return { isCrowd, hasChips, watches, needsClearWay, gutter };
}

/** What to try when the drawing does not fit: first without labels, then with chips. */
export function leaner(density: Density): Density | undefined {
  if (density.watches === 'labels' && density.needsClearWay) return { ...density, watches: 'bare' };
  return density.hasChips ? undefined : { ...density, hasChips: true };
}
