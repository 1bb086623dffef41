// Where everything goes. Several arrangements are tried, and the one that can be drawn largest wins.

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  x: number;
  y: number;
}

/** A node, or the pager among its children. */
export interface Box extends Size {
  key: string;
  children: Box[];
  isWatched: boolean;
}

export interface Placed extends Rect {
  /** The line from its parent: along `y` from `x` to `trunk`, and then to this box. */
  link?: { x: number; y: number; trunk: number };
  /** The height at which an arrow can reach it from the right, clear of its children. */
  lane: number;
}

export interface Layout extends Size {
  /** Tells arrangements apart, so that one can be kept while it is nearly as good as the best. */
  name: string;
  scale: number;
  /** It needs no scrolling. */
  fits: boolean;
  boxes: Map<string, Placed>;
  treeWidth: number;
  cards: Rect[];
  areCardsBelow: boolean;
}

export interface Cards extends Size {
  count: number;
  /** The room that arrows need between the tree and the cards. */
  gutter: number;
  /** Neither nodes nor cards may stand in several columns, since arrows would pass behind them. */
  needsClearWay: boolean;
}

interface Style {
  /** Children stand below their parent, as in an outline, and not beside it. */
  isOutline: boolean;
  /** Children that would be taller than this are set in columns. */
  tallest: number;
  gap: number;
}

/** A box with its descendants. */
interface Block extends Size {
  box: Box;
  boxY: number;
  isFromAbove: boolean;
  hasColumns: boolean;
  children: { block: Block; x: number; y: number }[];
}

const STUB = 14;
const REACH = 36;
const INDENT = 26;
const COLUMN_GAP = 14;
const HEADROOM = 24;
const MARGIN = 18;
const FEW_BOXES = 30;
const GAP = { airy: 16, tight: 5 };
/** At the smallest, a name is 11 pixels high and no text is under 10. What would need less scrolls. */
const SCALE = { largest: 1.6, smallest: 0.8, scrolled: 0.9 };
/** Heights to try for columns, in screens. */
const HEIGHTS = [0.62, 0.7, 0.78, 0.86, 0.93, 1, 1.08, 1.16, 1.25, 1.35, 1.45, 1.55, 1.66, 2, 2.6, 3.5, 5, 8, 14];
/** What an arrangement is worth beside the plainest one of the same size. */
const WORTH = { columns: 0.78, outline: 0.88, cardsBelow: 0.7, tight: 0.9, unchanged: 1.08 };

/** Splits blocks, in order, into as few columns as `tallest` allows, of about even height. */
function inColumns(blocks: Block[], tallest: number, gap: number): Block[][] {
  const split = (limit: number): Block[][] => {
    const columns: Block[][] = [];
    let height = Infinity;
    for (const block of blocks) {
      height += gap + block.height;
      if (columns.length === 0 || height > limit) {
        columns.push([]);
        height = block.height;
      }
      columns[columns.length - 1].push(block);
    }
    return columns;
  };
  const fewest = split(tallest);
  if (fewest.length === 1) return fewest;
  const even = blocks.reduce((sum, { height }) => sum + height + gap, 0) / fewest.length;
  for (let limit = even; limit < tallest; limit *= 1.04) {
    const columns = split(limit);
    if (columns.length === fewest.length) return columns;
  }
  return fewest;
}

function blockOf(box: Box, style: Style): Block {
  const { isOutline, tallest, gap } = style;
  const { width, height } = box;
  const block: Block = { box, width, height, boxY: 0, isFromAbove: false, hasColumns: false, children: [] };
  if (box.children.length === 0) return block;
  const room = tallest - height - gap;
  const blocks = box.children.map((child) => blockOf(child, { ...style, tallest: Math.max(room, tallest * 0.8) }));
  const columns = inColumns(blocks, room, gap);
  const isWrapped = columns.length > 1;
  block.hasColumns = isWrapped || blocks.some(({ hasColumns }) => hasColumns);
  block.isFromAbove = isWrapped || !isOutline;
  block.boxY = box.isWatched && block.isFromAbove ? HEADROOM : 0;
  const top = block.boxY + (isOutline ? height + gap : isWrapped ? height : 0);
  let x = isOutline ? INDENT : width + REACH;
  for (const column of columns) {
    let y = top;
    for (const child of column) {
      block.children.push({ block: child, x, y });
      block.width = Math.max(block.width, x + child.width);
      block.height = Math.max(block.height, y + child.height);
      y += child.height + gap;
    }
    x += Math.max(...column.map((child) => child.width)) + COLUMN_GAP + STUB;
  }
  if (!isOutline && !isWrapped) {
    const [first, last] = [0, -1].map((i) => block.children.at(i)).map((each) => (each ? each.y + each.block.boxY : 0));
    // The middle of a very long list would be out of sight.
    block.boxY = last - first > 700 ? first : (first + last) / 2;
  }
  return block;
}

function place(block: Block, x: number, y: number, boxes: Map<string, Placed>, link?: Placed['link']): void {
  const { key, width, height } = block.box;
  const middle = y + block.boxY + height / 2;
  boxes.set(key, { x, y: y + block.boxY, width, height, link, lane: block.isFromAbove ? y + 2 : middle });
  for (const child of block.children) {
    const from = { x: x + INDENT - STUB, y: middle, trunk: x + child.x - STUB };
    place(child.block, x + child.x, y + child.y, boxes, from);
  }
}

const countBoxes = (box: Box): number => box.children.reduce((sum, child) => sum + countBoxes(child), 1);

/** Beside the tree, cards fill columns. Below it, they fill rows as wide as the screen. */
function cardGrid(cards: Cards, areBelow: boolean, tallest: number, screen: Size) {
  const gap = cards.height > 40 ? 10 : 4;
  const [across, down] = [cards.width + gap, cards.height + gap];
  const fitting = areBelow
    ? (screen.width - 2 * MARGIN) / across
    : cards.count / Math.max(1, Math.floor(tallest / down));
  const wanted = cards.needsClearWay ? 1 : areBelow ? Math.floor(fitting) : Math.ceil(fitting);
  const columns = Math.min(cards.count, Math.max(1, wanted));
  const rows = Math.ceil(cards.count / (columns || 1));
  return { rows, across, down, width: Math.max(0, columns * across - gap), height: Math.max(0, rows * down - gap) };
}

export function layOut(root: Box, cards: Cards, screen: Size, before: string | undefined): Layout {
  const gaps = countBoxes(root) <= FEW_BOXES ? [GAP.airy, GAP.tight] : [GAP.tight];
  const styles = [false, true].flatMap((isOutline) => gaps.map((gap) => ({ isOutline, gap })));
  const { smallest } = SCALE;
  const tries = styles.flatMap(({ isOutline, gap }) =>
    [Infinity, ...(cards.needsClearWay ? [] : HEIGHTS)].flatMap((screens) => {
      const tallest = screens * screen.height - 2 * MARGIN;
      const block = blockOf(root, { isOutline, tallest, gap });
      return (cards.count > 0 ? [false, true] : [false]).map((areCardsBelow) => {
        const grid = cardGrid(cards, areCardsBelow, Math.min(tallest, Math.max(block.height, screen.height)), screen);
        const gutter = cards.count > 0 ? cards.gutter : 0;
        const size = areCardsBelow
          ? { width: Math.max(block.width, grid.width) + REACH, height: block.height + 2 * STUB + grid.height }
          : { width: block.width + gutter + grid.width, height: Math.max(block.height, grid.height) };
        const [width, height] = [size.width + 2 * MARGIN, size.height + 2 * MARGIN];
        const fit = Math.min(SCALE.largest, screen.width / width, screen.height / height);
        const name = `${isOutline} ${gap} ${areCardsBelow} ${block.hasColumns && screens}`;
        const worth =
          (block.hasColumns ? WORTH.columns : 1) *
          (isOutline && !block.hasColumns ? WORTH.outline : 1) *
          (areCardsBelow ? WORTH.cardsBelow : 1) *
          (gap === GAP.tight ? WORTH.tight : 1) *
          (name === before ? WORTH.unchanged : 1);
        const scale = fit >= smallest ? fit : Math.min(SCALE.scrolled, Math.max(smallest, screen.width / width));
        // What does not fit should scroll down, not sideways, and as little as it can.
        const sideways = Math.max(1, (width * SCALE.scrolled) / screen.width);
        const merit = fit >= smallest ? 1 + fit * worth : worth / (height * sideways ** 8);
        return { name, block, grid, areCardsBelow, width, height, scale, fits: fit >= smallest, merit };
      });
    }),
  );
  const { block, grid, merit: _merit, ...best } = tries.reduce((a, b) => (b.merit > a.merit ? b : a));
  const inside = Math.min(best.height, screen.height / best.scale) - 2 * MARGIN;
  const centred = (height: number): number => MARGIN + (best.areCardsBelow ? 0 : Math.max(0, (inside - height) / 2));
  const boxes = new Map<string, Placed>();
  place(block, MARGIN, centred(block.height), boxes);
  const left = best.areCardsBelow ? MARGIN : best.width - MARGIN - grid.width;
  const top = best.areCardsBelow ? best.height - MARGIN - grid.height : centred(grid.height);
  const rects = Array.from({ length: cards.count }, (_, i) => ({
    x: left + Math.floor(i / grid.rows) * grid.across,
    y: top + (i % grid.rows) * grid.down,
    width: cards.width,
    height: cards.height,
  }));
  return { ...best, boxes, treeWidth: MARGIN + block.width, cards: rects };
}
