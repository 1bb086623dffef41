import type { Say } from '../../language/language.ts';
import type { EventView, SessionsView, SessionView } from '../../workshop/view/messages.ts';
import { animate, arrange, button, element, fill, moveTo, withAttributes } from '../dom.ts';
import { type IconName, icon } from './icons.ts';
import type { Rect, Size } from './layout.ts';
import type { Palette } from './palette.ts';
import { cutMiddle } from './text.ts';

/** Something that can be done to a session, such as expiring it. */
export interface SessionAction {
  label: string;
  /** `id` is in hex, as `0x100000a`. */
  run(id: string): void;
}

const FULL = { width: 244, height: 78 };
const COMPACT = { width: 124, height: 24 };
const COMPACT_WITH_ACTION = { ...COMPACT, width: 152 };

/** Clients ping at least every third of their timeout, so one that is quiet for half of it is in trouble. */
const QUIET = 0.5;
const LOCAL_BEAT_MS = 2400;

type Health = 'well' | 'quiet' | 'cut' | 'expired' | 'closed';

const ICONS: Record<Health, IconName> = {
  well: 'heart',
  quiet: 'heart',
  cut: 'cut',
  expired: 'close',
  closed: 'close',
};

function healthOf({ state, hasExpired, timeLeft, timeout }: SessionView): Health {
  if (hasExpired) return 'expired';
  if (state !== 'CONNECTED') return state === 'CLOSED' ? 'closed' : 'cut';
  return timeLeft < timeout * QUIET ? 'quiet' : 'well';
}

class Card {
  readonly element: HTMLElement;
  private readonly pulse = element('span', 'pulse');
  private readonly name = element('span', 'name');
  private readonly state = element('span', 'state');
  private readonly note = element('span', 'note');
  private readonly life = element('span', 'life');
  private readonly news = element('span', 'news');
  private beat: number | undefined;
  private hasNews = false;

  constructor(
    id: string,
    private readonly say: Say,
    private readonly action: SessionAction | undefined,
  ) {
    const act =
      action && button('action', action.label, () => action.run(id), icon('close'), element('span', '', action.label));
    const parts = [this.pulse, this.name, this.state, this.note, element('span', 'gauge', this.life), this.news, act];
    this.element = withAttributes(element('li', 'card', ...parts), { 'data-key': id });
  }

  show(session: SessionView, name: string, isCompact: boolean): void {
    const { id, state, heartbeat, timeLeft, timeout, address, watchCount } = session;
    const health = healthOf(session);
    const note = this.noteOn(session, health);
    const isCounting = health === 'cut' || health === 'quiet';
    const setText = (target: HTMLElement, text: string): void => {
      if (target.textContent !== text) target.textContent = text;
    };
    if (health !== this.element.dataset.health) fill(this.pulse, icon(ICONS[health]));
    // A local session sends no pings, so its heart keeps time for as long as frames say that its link is open.
    const beat = heartbeat ?? (isCompact ? 0 : Math.floor(Date.now() / LOCAL_BEAT_MS));
    if (health === 'well' && beat !== (this.beat ?? beat)) animate(this.pulse, 'beat');
    this.beat = beat;
    setText(this.name, name);
    setText(this.state, state);
    setText(
      this.note,
      isCompact ? (isCounting ? this.say('{seconds} s', { seconds: Math.ceil(timeLeft / 1000) }) : '') : note,
    );
    if (!this.hasNews) setText(this.news, id);
    this.life.style.scale = `${Math.min(1, health === 'closed' ? 0 : timeLeft / timeout)} 1`;
    const watches = watchCount > 0 && this.say('watches: {count}', { count: watchCount });
    withAttributes(this.element, {
      title: [name, id, address, state, note, watches].filter(Boolean).join('\n'),
      'data-health': health,
      'aria-current': session.isCurrent || undefined,
    });
    const act = this.element.querySelector('button');
    if (act)
      withAttributes(act, { 'aria-label': `${this.action?.label} ${name}`, hidden: state === 'CLOSED' || undefined });
  }

  hear({ type, label }: EventView): void {
    this.hasNews = true;
    fill(this.news, icon('bolt'), element('b', '', type), element('span', '', cutMiddle(label, 40)));
    this.news.title = `${type} ${label}`;
    animate(this.element, 'woken');
  }

  private noteOn({ state, timeLeft, timeout }: SessionView, health: Health): string {
    const { say } = this;
    const seconds = Math.ceil(timeLeft / 1000);
    if (health === 'well') return say('heartbeat · timeout {seconds} s', { seconds: Math.round(timeout / 100) / 10 });
    if (health === 'quiet') return say('silent · expires in {seconds} s', { seconds });
    if (health === 'closed') return say('closed');
    if (health === 'expired') return state === 'CLOSED' ? say('expired') : say('expired, and does not know it');
    return state === 'NOT_CONNECTED'
      ? say('has not reached a server')
      : say('cut off · expires in {seconds} s', { seconds });
  }
}

/** The sessions beside the tree: a card for each of a few, and a chip for each of many. */
export class Cards {
  readonly element: HTMLElement;
  private cards = new Map<string, Card>();
  private readonly rest = element('li', 'card rest');

  constructor(
    private readonly palette: Palette,
    private readonly say: Say,
    private readonly action: SessionAction | undefined,
  ) {
    this.element = withAttributes(element('ul', 'cards'), { 'aria-label': say('Sessions') });
  }

  /** How many cards there are, and the size of one. */
  measure({ list, unlisted }: SessionsView, isCompact: boolean): Size & { count: number } {
    const chip = this.action ? COMPACT_WITH_ACTION : COMPACT;
    return { ...(isCompact ? chip : FULL), count: list.length + Number(unlisted > 0) };
  }

  draw(sessions: SessionsView, isCompact: boolean): void {
    const { list, unlisted } = sessions;
    const size = this.measure(sessions, isCompact);
    const old = this.cards;
    // A session that has never connected has no id of its own.
    const keyOf = ({ id, name, state }: SessionView): string => (id === '0x0' ? `${name} ${state}` : id);
    this.cards = new Map(
      list.map((session) => {
        const card = old.get(keyOf(session)) ?? new Card(session.id, this.say, this.action);
        card.show(session, this.palette.nameOf(session.id), isCompact);
        this.palette.paint(card.element, session.id);
        return [keyOf(session), card];
      }),
    );
    this.rest.textContent = this.say('and {count} more', { count: unlisted });
    const all = [...[...this.cards.values()].map((card) => card.element), ...(unlisted > 0 ? [this.rest] : [])];
    arrange(this.element, all);
    this.element.className = `cards ${isCompact ? 'compact' : 'full'} ${list.length > 1 ? 'several' : ''}`;
    this.element.style.setProperty('--width', `${size.width}px`);
    this.element.style.setProperty('--height', `${size.height}px`);
  }

  /** Returns each session's place. */
  place(rects: readonly Rect[]): Map<string, Rect> {
    const elements = [...this.element.children] as HTMLElement[];
    for (const [i, rect] of rects.entries()) moveTo(elements[i], rect);
    return new Map([...this.cards.keys()].map((id, i) => [id, rects[i]]));
  }

  hear(event: EventView): void {
    this.cards.get(event.session)?.hear(event);
  }
}
