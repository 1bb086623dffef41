import type { WatchEvent } from '../../client/watches.ts';
import { hex } from '../../protocol/stat.ts';
import { CHANGE_VERBS } from '../../protocol/watches.ts';
import { forTerminal } from '../../shell/values/for-terminal.ts';
import type { ChangeView } from './messages.ts';

const KEPT = 100;

/** The latest changes, kept for viewers that come late. */
export class ChangeList {
  private entries: ChangeView[] = [];
  private lastId = 0;
  private dropped = 0;
  private view: ChangeView[] | undefined;

  /** Newest first. It stays the same array until something is added. */
  get all(): ChangeView[] {
    this.trim();
    const skipped: ChangeView[] =
      this.dropped > 0 ? [{ id: -this.dropped, time: 0, verb: 'skipped', count: this.dropped }] : [];
    this.view ??= [...this.entries.toReversed(), ...skipped];
    return this.view;
  }

  hear({ type, path, zxid }: WatchEvent): void {
    const verb = CHANGE_VERBS[type];
    if (!verb || path === null) return;
    this.add({ ...this.stamp(), verb, path, label: forTerminal(path), zxid: zxid > 0n ? hex(zxid) : undefined });
  }

  /** Another tree has nothing to do with the old one's changes. */
  startOver(): void {
    this.entries = [];
    this.dropped = 0;
    this.add({ ...this.stamp(), verb: 'moved' });
  }

  markGap(): void {
    if (this.entries.at(-1)?.verb === 'reconnected') this.entries.pop();
    this.add({ ...this.stamp(), verb: 'reconnected' });
  }

  private stamp(): { id: number; time: number } {
    return { id: ++this.lastId, time: Date.now() };
  }

  private add(entry: ChangeView): void {
    this.view = undefined;
    if (this.entries.push(entry) >= 2 * KEPT) this.trim();
  }

  private trim(): void {
    this.dropped += this.entries.splice(0, this.entries.length - KEPT).filter((entry) => 'path' in entry).length;
  }
}
