import { Branches } from './branches.ts';
import type { Frame, ToPicture, TreeView, Wish } from './messages.ts';
import type { Onlooker } from './onlooker.ts';
import { Selection } from './selection.ts';
import { readWish } from './wish.ts';

/** The model's side of one picture: what it wants to see, and what it has been sent. */
export class Viewer {
  /** Its wish has changed since its tree was read. */
  isWaiting = false;
  private wish: Wish | undefined;
  private tree: TreeView | undefined;
  private readonly selection = new Selection();
  private readonly sent = new Map<string, { part: unknown; json: string }>();

  constructor(readonly send: (message: ToPicture) => void) {}

  /** Anything but a wish is ignored. */
  hear(message: unknown): void {
    const { type, wish, isFirst } = Object(message);
    if (type !== 'wish') return;
    this.wish = readWish(wish);
    this.isWaiting = true;
    if (isFirst) this.sent.clear();
  }

  async read(onlooker: Onlooker, epoch: number): Promise<void> {
    const { wish } = this;
    if (!wish) return;
    this.isWaiting = false;
    const [root] = await Promise.all([
      new Branches(onlooker.reader, wish).read(),
      this.selection.read(onlooker, wish.selected, epoch),
    ]);
    this.tree = { epoch, root };
  }

  /** Sends the parts that it does not have yet. */
  show({ status, events, ...shared }: Frame): void {
    // Without a tree there is nothing that could be called live.
    if (!this.wish || (!this.tree && status.state === 'live')) return;
    const { details, value } = this.selection;
    const news = Object.entries({ ...shared, tree: this.tree, details, value }).filter(([name, part]) => {
      const old = this.sent.get(name);
      if (part === old?.part) return false;
      const json = JSON.stringify(part);
      this.sent.set(name, { part, json });
      return json !== old?.json;
    });
    const state = status.state === 'live' && !this.tree?.root ? 'missing' : status.state;
    this.send({ type: 'frame', status: { ...status, state }, events, ...Object.fromEntries(news) });
  }
}
