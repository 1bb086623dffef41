import { ENGLISH, type Language } from '../../language/language.ts';
import type { EventView, Frame, ToModel, ToPicture } from '../../workshop/view/messages.ts';
import { element, withAttributes } from '../dom.ts';
import type { SessionAction } from './cards.ts';
import { Changes } from './changes.ts';
import { Details } from './details.ts';
import { Follower } from './follower.ts';
import { showLegend } from './legend.ts';
import { Stage } from './stage.ts';
import { StatusLight } from './status.ts';
import { STYLES } from './styles/index.ts';
import { type Tool, Toolbar } from './toolbar.ts';
import { Wishes } from './wishes.ts';

export interface PictureOptions {
  /** Carries a message to the model. */
  send(message: ToModel): void;
  language?: Language;
  /** Shown on every session that has not ended. */
  sessionAction?: SessionAction;
  /** What is open and selected is kept under this name, for a reload. */
  storageKey?: string;
  heading?: string;
  tools?: readonly Tool[];
}

export interface Picture {
  /** Takes a message from the model. */
  receive(message: ToPicture): void;
  unmount(): void;
}

/** The area in which one more node can be drawn and still be read, in square pixels. */
const AREA_PER_NODE = 8000;
const LEAST_ROOM = 40;
const KEPT_EVENTS = 100;

/**
 * Draws the live picture in `parent`, which it fills, so `parent` needs a height. Its styles are its own, in a shadow
 * tree, and take their colours from theme.css.
 */
export function mountPicture(parent: HTMLElement, options: PictureOptions): Picture {
  const { send, language = ENGLISH, sessionAction, storageKey, heading, tools = [] } = options;
  const { say } = language;
  const wishes = new Wishes(send, storageKey);
  const deselect = (): void => wishes.change({ selected: undefined });
  const stage = new Stage(wishes, say, sessionAction);
  const follower = new Follower(wishes, stage);
  const goTo = (path: string): void => follower.goTo(path);
  const status = new StatusLight(say, (liveness) => withAttributes(frame, { 'data-liveness': liveness }));
  const toolbar = new Toolbar(
    wishes,
    say,
    goTo,
    [heading && element('h1', '', heading), status.place, status.light],
    tools,
  );
  const details = new Details(say, deselect);
  const changes = new Changes(say, goTo);
  const legend = withAttributes(element('div', 'legend'), { 'aria-hidden': true });
  const noMatch = element('p', 'no-match', say('No name in the picture matches. Open a node to look inside it.'));
  const drawing = element('div', 'drawing', stage.element, legend, noMatch, status.banner);
  const frame = element('div', 'frame', toolbar.element, drawing, details.element, changes.element);

  const host = withAttributes(element('div', 'zksh-picture'), { lang: language.code });
  const shadow = host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(frame);
  parent.append(host);

  let latest: Partial<Frame> = {};
  let events: EventView[] = [];
  let drawRequest = 0;
  let leaving: ReturnType<typeof setTimeout> | undefined;

  function draw(): void {
    const { tree, sessions = { list: [], unlisted: 0 } } = latest;
    const { selected, filter } = wishes.now;
    drawRequest = 0;
    toolbar.show();
    frame.classList.toggle('with-panel', toolbar.isPanelOpen);
    const selection = selected === undefined ? {} : latest;
    details.show(selection.details ?? undefined, selection.value ?? undefined, (id) => stage.palette.nameOf(id));
    changes.show(latest.changes ?? [], latest.status?.hasFeed ?? true);
    stage.draw(tree, sessions, events.splice(0), selected);
    showLegend(legend, stage.scene, say);
    noMatch.hidden = !filter || tree?.root?.children?.length !== 0;
    if (tree) follower.keepUp(latest.changes, tree);
    clearTimeout(leaving);
    const { nextLeaving } = stage.scene;
    if (nextLeaving < Infinity) leaving = setTimeout(drawSoon, nextLeaving - Date.now() + 1);
  }

  function drawSoon(): void {
    drawRequest ||= requestAnimationFrame(draw);
  }

  const roomNow = (): number =>
    Math.max(LEAST_ROOM, Math.round((host.clientWidth * host.clientHeight) / AREA_PER_NODE));
  const sizes = new ResizeObserver(() =>
    roomNow() === wishes.now.room ? drawSoon() : wishes.change({ room: roomNow() }),
  );
  sizes.observe(stage.element);
  wishes.now.room = roomNow();
  wishes.onChange = drawSoon;
  if (wishes.now.selected) follower.seek(wishes.now.selected, false);
  frame.addEventListener('keydown', (event) => {
    if (event.target === toolbar.search) return;
    if (event.key === 'Escape' && !details.shrink()) deselect();
    // The slash lands in the box, as the start of a path.
    if (event.key === '/') {
      toolbar.search.focus();
      toolbar.search.select();
    }
  });
  // The model may be attached after this returns.
  queueMicrotask(() => wishes.tell(true));
  draw();

  return {
    receive(message) {
      if (message.type === 'hello') return wishes.tell(true);
      status.hear(message.status);
      // What happened while nobody was looking is not played back.
      if (latest.tree && !document.hidden) events = [...events, ...(message.events ?? [])].slice(-KEPT_EVENTS);
      // A part that has not changed is left out or, where nothing has turned the message into JSON, undefined.
      latest = { ...latest, ...Object.fromEntries(Object.entries(message).filter(([, part]) => part !== undefined)) };
      drawSoon();
    },
    unmount() {
      sizes.disconnect();
      status.stop();
      follower.stop();
      clearTimeout(leaving);
      cancelAnimationFrame(drawRequest);
      host.remove();
    },
  };
}
