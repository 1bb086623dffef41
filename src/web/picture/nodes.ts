import type { Say } from '../../language/language.ts';
import type { NodeView } from '../../workshop/view/messages.ts';
import { animate, arrange, button, type Content, element, fill, moveTo, svg, withAttributes } from '../dom.ts';
import type { Density } from './density.ts';
import { icon } from './icons.ts';
import type { Box, Layout, Placed } from './layout.ts';
import type { Palette } from './palette.ts';
import { byTarget, type Figure, type Scene } from './scene.ts';
import { cutEnd, cutMiddle, lifetimeName } from './text.ts';
import type { Wishes } from './wishes.ts';

const NODE_HEIGHT = 28;
const COLUMNS = { name: 26, preview: 22, previewInCrowd: 10, session: 12 };

const DIGITS = 10;

/** No path ends in a slash, so this is no node's key. */
const pagerKey = (path: string): string => `${path}//`;

interface Drawn {
  element: HTMLElement;
  line: SVGPathElement;
  /** All that its content depends on. */
  look: string;
  revision?: string;
  width: number;
}

function linkPath({ x, y, height, link }: Placed): string {
  if (!link) return '';
  const end = y + height / 2;
  const bend = Math.max(-7, Math.min(7, (end - link.y) / 2));
  const first = Math.min(Math.abs(bend), link.trunk - link.x);
  return (
    `M${link.x} ${link.y}H${link.trunk - first}Q${link.trunk} ${link.y} ${link.trunk} ${link.y + bend}` +
    `V${end - bend}Q${link.trunk} ${end} ${link.trunk + Math.abs(bend)} ${end}H${x}`
  );
}

/** Draws the nodes and the lines between them. Elements stand in the tree's order, and last as long as their node. */
export class Nodes {
  readonly element: HTMLElement;
  readonly lines = svg('g', { class: 'lines' });
  private drawn = new Map<string, Drawn>();

  constructor(
    private readonly wishes: Wishes,
    private readonly palette: Palette,
    private readonly say: Say,
  ) {
    this.element = withAttributes(element('div', 'nodes'), { role: 'tree', 'aria-label': say('The tree') });
  }

  elementOf(key: string): HTMLElement | undefined {
    return this.drawn.get(key)?.element;
  }

  /** Brings the elements up to date, and returns their sizes. */
  draw(scene: Scene, root: Figure, density: Density): Box {
    const old = this.drawn;
    this.drawn = new Map();
    const watchers = byTarget(scene.arrows);
    const { isCrowd, watches } = density;
    const keep = (key: string, level: number, looks: unknown[], render: (target: HTMLElement) => void): Drawn => {
      const drawn = old.get(key) ?? { element: this.newItem(key), line: svg('path'), look: '', width: 0 };
      const look = JSON.stringify(looks);
      if (look !== drawn.look) {
        render(withAttributes(drawn.element, { 'aria-level': level }));
        Object.assign(drawn, { look, width: 0 });
      }
      this.drawn.set(key, drawn);
      return drawn;
    };
    const visit = (figure: Figure, level: number): Box => {
      const { view, presence, children } = figure;
      const { path, page, owner } = view;
      const watching = watches === 'tags' ? (watchers.get(path) ?? []).map(({ session }) => session) : [];
      const names = [owner, ...watching].map((id) => id && this.palette.nameOf(id));
      const looks = [{ ...view, children: !view.children, revision: 0 }, presence, names, watching, isCrowd];
      const drawn = keep(path, level, looks, (target) => this.renderNode(target, figure, watching, isCrowd));
      if (figure.isNew) animate(drawn.element, 'new');
      else if (drawn.revision && drawn.revision !== view.revision) animate(drawn.element, 'changed');
      drawn.revision = view.revision;
      drawn.line.setAttribute('class', presence);
      withAttributes(drawn.element, { 'aria-selected': path === this.wishes.now.selected });
      const pager: Box[] = [];
      if (page) {
        keep(pagerKey(path), level + 1, [page], (target) => this.renderPager(target, path, page));
        pager.push({ key: pagerKey(path), width: 0, height: NODE_HEIGHT, children: [], isWatched: false });
      }
      const below = [...pager, ...children.map((child) => visit(child, level + 1))];
      return { key: path, width: 0, height: NODE_HEIGHT, children: below, isWatched: watchers.has(path) };
    };
    const box = visit(root, 1);
    const all = [...this.drawn.values()];
    arrange(
      this.element,
      all.map((each) => each.element),
    );
    arrange(
      this.lines,
      all.map((each) => each.line),
    );
    // All are measured after all have changed, which costs the browser one layout.
    const measure = (each: Box): void => {
      const drawn = this.drawn.get(each.key) as Drawn;
      drawn.width ||= drawn.element.offsetWidth;
      each.width = drawn.width;
      each.children.forEach(measure);
    };
    measure(box);
    return box;
  }

  place({ boxes }: Layout): void {
    for (const [key, placed] of boxes) {
      const { element: item, line } = this.drawn.get(key) as Drawn;
      moveTo(item, placed);
      withAttributes(line, { d: linkPath(placed) });
    }
  }

  private newItem(key: string): HTMLElement {
    const item = withAttributes(element('div', 'item'), { role: 'treeitem', tabindex: -1 });
    item.dataset.key = key;
    return item;
  }

  private renderNode(target: HTMLElement, { view, presence }: Figure, watchers: string[], isCrowd: boolean): void {
    const { say, palette } = this;
    const { name, lifetime, place, owner, isLocked, preview, numChildren, children } = view;
    const canOpen = numChildren > 0 && !isLocked && presence === 'present';
    const tag = (id: string, className: string, ...lead: Content[]): HTMLElement =>
      palette.paint(element('span', className, ...lead, cutEnd(palette.nameOf(id), COLUMNS.session)), id);
    const facts = [
      presence === 'absent' ? say('not there yet') : lifetimeName(lifetime, say),
      owner && say('session {name}', { name: palette.nameOf(owner) }),
      owner && place && say('number {place} in line', { place }),
      isLocked && say('locked by its ACL'),
    ].filter(Boolean);
    target.classList.add('node');
    withAttributes(target, {
      title: `${name}\n${facts.join(', ')}`,
      'aria-label': [name, preview, ...facts].filter(Boolean).join(', '),
      'aria-expanded': canOpen ? children !== undefined : undefined,
      'aria-hidden': presence === 'deleted' || undefined,
      'data-lifetime': lifetime,
      'data-presence': presence,
      'data-locked': isLocked,
      'data-session': undefined,
    });
    if (owner) palette.paint(target, owner);
    const others = watchers.length - 1;
    fill(
      target,
      !!owner && !!place && element('span', place === 1 ? 'place first' : 'place', String(place)),
      isLocked && icon('padlock'),
      this.nameOf(view),
      preview && element('span', 'preview', cutEnd(preview, isCrowd ? COLUMNS.previewInCrowd : COLUMNS.preview)),
      presence === 'absent' && element('span', 'note', say('not there yet')),
      (lifetime === 'container' || lifetime === 'ttl') && element('span', 'kind', lifetimeName(lifetime, say)),
      owner && tag(owner, 'owner'),
      watchers.length > 0 && tag(watchers[0], 'watcher', icon('eye')),
      others > 0 && element('span', 'note', `+${others}`),
      canOpen && element('span', 'toggle', children ? '−' : `+${numChildren}`),
    );
  }

  /** A sequence number is kept whole, with its zeros played down. */
  private nameOf({ name, place }: NodeView): HTMLElement {
    if (!place) return element('span', 'name', cutMiddle(name, COLUMNS.name));
    const [, zeros, digits] = /^(0*)(.+)$/.exec(name.slice(-DIGITS)) ?? [];
    const number = element('span', 'number', element('span', 'zeros', zeros), digits);
    return element('span', 'name', cutMiddle(name.slice(0, -DIGITS), COLUMNS.name - DIGITS), number);
  }

  private renderPager(target: HTMLElement, path: string, { skip, size, total }: NonNullable<NodeView['page']>): void {
    const { say, wishes } = this;
    const range = say('{first}–{last} of {total}', { first: skip + 1, last: Math.min(skip + size, total), total });
    const turn = (name: 'first' | 'previous' | 'next' | 'last', label: string, to: number): HTMLElement => {
      const go = (): void => wishes.change({ skip: { ...wishes.now.skip, [path]: to } });
      const isOff = to < 0 || to >= total || to === skip;
      return withAttributes(button(name, label, go, icon(name)), { tabindex: -1, disabled: isOff || undefined });
    };
    target.classList.add('pager');
    fill(
      withAttributes(target, { 'aria-label': range }),
      turn('first', say('First page'), 0),
      turn('previous', say('Previous page'), skip - size),
      element('span', '', range),
      turn('next', say('Next page'), skip + size),
      turn('last', say('Last page'), Math.floor((total - 1) / size) * size),
    );
  }
}
