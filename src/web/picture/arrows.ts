import type { Say } from '../../language/language.ts';
import type { EventView } from '../../workshop/view/messages.ts';
import { arrange, element, fill, moveTo, svg, withAttributes } from '../dom.ts';
import type { Density } from './density.ts';
import { icon } from './icons.ts';
import type { Layout, Placed, Rect } from './layout.ts';
import type { Palette } from './palette.ts';
import { type Arrow, byTarget, FAREWELL_MS, type Scene } from './scene.ts';
import { cutMiddle, WATCH_NAMES } from './text.ts';

const TRAVEL_MS = FAREWELL_MS - 300;
/** Between the tree and a label, or the curve of an arrow that has none. */
const CLEARANCE = 18;
const HEAD = 10;

/** From the session to its node: a curve to the edge of the tree, a straight lane, and a turn down if need be. */
function route(card: Rect, node: Placed, layout: Layout, spread: number, lead: number): { line: string; head: string } {
  const isFromAbove = node.lane < node.y;
  const lane = node.lane + spread;
  const start = { x: layout.areCardsBelow ? card.x + card.width : card.x, y: card.y + Math.min(20, card.height / 2) };
  const edge = layout.areCardsBelow
    ? Math.max(node.x + node.width + HEAD + 4, layout.treeWidth - 20)
    : layout.treeWidth + lead;
  const [pullStart, pullEnd] = layout.areCardsBelow
    ? [layout.width, layout.width]
    : [start.x - (start.x - edge) * 0.6, edge + (start.x - edge) * 0.6];
  const curve = `M${start.x} ${start.y}C${pullStart} ${start.y} ${pullEnd} ${lane} ${edge} ${lane}`;
  if (!isFromAbove) {
    const tip = node.x + node.width + 2;
    return {
      line: `${curve}L${tip + HEAD} ${lane}Q${tip + HEAD} ${lane} ${tip + HEAD - 1} ${lane}`,
      head: `M${tip} ${lane}l${HEAD} -5l0 10z`,
    };
  }
  const [x, tip] = [node.x + Math.max(node.width / 2, node.width - 34) + spread, node.y - 2];
  const turn = Math.min(12, Math.max(0, tip - HEAD - lane));
  return {
    line: `${curve}L${x + 12} ${lane}Q${x} ${lane} ${x} ${lane + turn}V${tip - HEAD + 1}`,
    head: `M${x} ${tip}l-5 ${-HEAD}l10 0z`,
  };
}

/** A watch is an arrow from its session to its node. An event travels back along it, and a one-shot goes with it. */
export class Arrows {
  readonly element = svg('g', { class: 'arrows' });
  /** Labels and travelling events, which are drawn over the nodes. */
  readonly labels = element('div', 'labels');
  readonly travellers = element('div', 'travellers');
  private drawn = new Map<string, SVGGElement>();
  /** By the node that their arrows point at. */
  private drawnLabels = new Map<string, HTMLElement>();
  private labelWidth = 0;

  constructor(
    private readonly palette: Palette,
    private readonly say: Say,
  ) {}

  /** Returns the room that they take. */
  drawLabels({ arrows }: Scene, { watches }: Density): number {
    const standing = byTarget(watches === 'labels' ? arrows.filter(({ leavesAt }) => !leavesAt) : []);
    this.drawnLabels = new Map([...standing].map(([target, own]) => [target, this.label(own)]));
    fill(this.labels, ...this.drawnLabels.values()).hidden = false;
    const widths = [...this.drawnLabels.values()].map(({ offsetWidth }) => offsetWidth);
    // An event's way must not move when the last label goes.
    if (widths.length > 0 || watches !== 'labels' || arrows.length === 0) this.labelWidth = Math.max(0, ...widths);
    return this.labelWidth;
  }

  draw({ arrows }: Scene, layout: Layout, cards: Map<string, Rect>, { watches }: Density): void {
    const isFew = watches !== 'tags';
    const old = this.drawn;
    this.drawn = new Map();
    for (const [target, own] of byTarget(arrows)) {
      const node = layout.boxes.get(target) as Placed;
      for (const [i, arrow] of own.entries()) {
        const spread = isFew ? (i - (own.length - 1) / 2) * Math.min(6, 14 / own.length) : 0;
        const { line, head } = route(
          cards.get(arrow.session) as Rect,
          node,
          layout,
          spread,
          CLEARANCE + this.labelWidth,
        );
        const group =
          old.get(arrow.key) ?? fill(svg('g'), svg('path', { class: 'line' }), svg('path', { class: 'head' }));
        const lasts = arrow.kinds.some((kind) => kind === 'persistent' || kind === 'recursive');
        const looks = ['arrow', lasts && 'lasting', arrow.isDormant && 'dormant', arrow.leavesAt && 'spent'];
        withAttributes(group, { class: looks.filter(Boolean).join(' '), 'data-target': target });
        withAttributes(group.children[0], { d: line, pathLength: arrow.isDormant ? undefined : 1 });
        withAttributes(group.children[1], { d: head });
        this.drawn.set(arrow.key, this.palette.paint(group, arrow.session));
      }
      const label = this.drawnLabels.get(target);
      if (label) moveTo(label, { x: layout.treeWidth + CLEARANCE, y: node.lane });
    }
    this.element.classList.toggle('many', !isFew);
    this.element.style.setProperty('--count', String(arrows.length));
    arrange(this.element, [...this.drawn.values()]);
    this.labels.hidden = layout.areCardsBelow;
  }

  /** Sends an event along an arrow, from its head to its session. */
  send(event: EventView, key: string): void {
    const line = this.drawn.get(key)?.firstElementChild?.getAttribute('d');
    if (!line) return;
    const traveller = this.palette.paint(element('div', 'traveller', icon('bolt'), event.type), event.session);
    traveller.style.offsetPath = `path("${line}")`;
    traveller.style.animationDuration = `${TRAVEL_MS}ms`;
    this.travellers.append(traveller);
    setTimeout(() => traveller.remove(), TRAVEL_MS);
  }

  /** A watch on a node that is out of sight says which. */
  private label(arrows: Arrow[]): HTMLElement {
    const kinds = [...new Set(arrows.flatMap((arrow) => arrow.kinds))].map((kind) => this.say(WATCH_NAMES[kind]));
    const hidden = arrows.find(({ path, target }) => path !== target);
    const text = kinds.length > 1 ? `${kinds[0]} +${kinds.length - 1}` : kinds[0];
    const label = element('div', 'label', icon('eye'), hidden ? cutMiddle(hidden.label, 18) : text);
    label.title = kinds.join(', ');
    return arrows.length === 1 ? this.palette.paint(label, arrows[0].session) : label;
  }
}
