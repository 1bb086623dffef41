import type { Say } from '../../language/language.ts';
import type { EventView, SessionsView, TreeView } from '../../workshop/view/messages.ts';
import { animate, element, fill, svg } from '../dom.ts';
import { Arrows } from './arrows.ts';
import { Cards, type SessionAction } from './cards.ts';
import { type Density, densityOf, leaner } from './density.ts';
import { type Box, type Layout, layOut, type Size } from './layout.ts';
import { Nodes } from './nodes.ts';
import { Palette } from './palette.ts';
import { Scene } from './scene.ts';
import { TreeInput } from './tree-input.ts';
import type { Wishes } from './wishes.ts';

const SIGHT_MARGIN = 48;

/** The drawing: the tree, the sessions and the arrows between them, scaled together to fit. */
export class Stage {
  readonly element = element('div', 'stage');
  readonly scene = new Scene();
  readonly palette = new Palette();
  private readonly nodes: Nodes;
  private readonly cards: Cards;
  private readonly arrows: Arrows;
  private readonly input: TreeInput;
  private readonly canvas: HTMLElement;
  /** Has the canvas's size on screen, which a transform does not give it. */
  private readonly extent: HTMLElement;
  private layout: Layout | undefined;
  private offset = { x: 0, y: 0 };
  private shape = '';
  private hasChips = false;
  private drawnTree: TreeView | undefined;

  constructor(wishes: Wishes, say: Say, action: SessionAction | undefined) {
    this.nodes = new Nodes(wishes, this.palette, say);
    this.cards = new Cards(this.palette, say, action);
    this.arrows = new Arrows(this.palette, say);
    this.input = new TreeInput(this.nodes.element, wishes, (key) => this.bringIntoSight(key));
    const wires = fill(svg('svg', { class: 'wires', 'aria-hidden': 'true' }), this.nodes.lines, this.arrows.element);
    const { labels, travellers } = this.arrows;
    this.canvas = element('div', 'canvas', wires, this.nodes.element, this.cards.element, labels, travellers);
    this.extent = element('div', 'extent', this.canvas);
    this.element.append(this.extent);
    // Its content can be scrolled by keys, so it needs no tab stop of its own.
    this.element.tabIndex = -1;
    this.canvas.addEventListener('pointerover', ({ target }) => this.spotlight(target as Element));
    this.canvas.addEventListener('pointerleave', () => this.spotlight(undefined));
  }

  draw(tree: TreeView | undefined, sessions: SessionsView, events: readonly EventView[], selected?: string): void {
    const { scene, nodes, cards, arrows } = this;
    const screen = { width: this.element.clientWidth, height: this.element.clientHeight };
    const standing = sessions.list.map(({ id, name, state, hasExpired, watches }) => [
      id,
      name,
      state,
      hasExpired,
      watches,
    ]);
    const shape = JSON.stringify([screen, standing, sessions.unlisted > 0, selected]);
    const isStill = tree === this.drawnTree && shape === this.shape && scene.nextLeaving > Date.now();
    // Most frames move nothing but heartbeats and countdowns.
    if (isStill && events.length === 0) return void cards.draw(sessions, this.hasChips);
    this.shape = shape;
    this.drawnTree = tree;
    scene.update(tree, sessions.list, events);
    this.palette.update(
      sessions.list,
      [...scene.figures.values()].flatMap(({ view }) => view.owner ?? []),
    );
    this.extent.hidden = !scene.root;
    if (!scene.root || screen.width === 0 || screen.height === 0) return;
    const fullest = densityOf(scene, sessions.list.length, screen);
    this.input.beforeDrawing();
    const { layout, density } = this.arrange(nodes.draw(scene, scene.root, fullest), sessions, fullest, screen);
    this.hasChips = density.hasChips;
    cards.draw(sessions, density.hasChips);
    nodes.place(layout);
    arrows.draw(scene, layout, cards.place(layout.cards), density);
    this.fit(layout, screen.width, screen.height);
    this.input.afterDrawing((key) => nodes.elementOf(scene.nearest(key)));
    for (const { event, key } of scene.fired) {
      arrows.send(event, key);
      cards.hear(event);
    }
  }

  /** Scrolls to a node, or to the closest one above it, and lights it up. */
  pointOut(path: string, takesFocus: boolean): void {
    const key = this.scene.nearest(path);
    const item = this.nodes.elementOf(key);
    if (!item) return;
    this.bringIntoSight(key);
    if (takesFocus) item.focus({ preventScroll: true });
    if (takesFocus || key !== path) animate(item, 'changed');
  }

  private arrange(
    tree: Box,
    sessions: SessionsView,
    density: Density,
    screen: Size,
  ): { layout: Layout; density: Density } {
    const { hasChips, needsClearWay } = density;
    const gutter = density.gutter + this.arrows.drawLabels(this.scene, density);
    const cards = { ...this.cards.measure(sessions, hasChips), gutter, needsClearWay };
    const layout = layOut(tree, cards, screen, this.layout?.name);
    const next = layout.fits ? undefined : leaner(density);
    return next ? this.arrange(tree, sessions, next, screen) : { layout, density };
  }

  private bringIntoSight(key: string): void {
    const box = this.layout?.boxes.get(key);
    if (!box || !this.layout) return;
    const { scale } = this.layout;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    const nearest = (now: number, start: number, length: number, room: number): number =>
      Math.min(Math.max(now, start + length + SIGHT_MARGIN - room), start - SIGHT_MARGIN);
    this.element.scrollTo(
      nearest(scrollLeft, this.offset.x + box.x * scale, box.width * scale, clientWidth),
      nearest(scrollTop, this.offset.y + box.y * scale, box.height * scale, clientHeight),
    );
  }

  private fit(layout: Layout, width: number, height: number): void {
    const [drawnWidth, drawnHeight] = [layout.width, layout.height].map((length) => Math.floor(length * layout.scale));
    this.offset = { x: Math.max(0, width - drawnWidth) >> 1, y: Math.max(0, height - drawnHeight) >> 1 };
    this.extent.style.width = `${drawnWidth}px`;
    this.extent.style.height = `${drawnHeight}px`;
    this.canvas.style.transform = `translate(${this.offset.x}px, ${this.offset.y}px) scale(${layout.scale})`;
    // Gliding helps the eye to follow a few nodes, and only costs time in a crowd.
    this.canvas.classList.toggle('glides', this.layout !== undefined && !this.hasChips);
    this.layout = layout;
  }

  /** Pointing at anything of a session's brings out all that is that session's. */
  private spotlight(target: Element | undefined): void {
    const session = target?.closest<HTMLElement>('[data-session]')?.dataset.session;
    for (const each of this.canvas.querySelectorAll<HTMLElement>('[data-session]'))
      each.classList.toggle('lit', each.dataset.session === session);
  }
}
