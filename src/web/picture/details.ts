import type { Say } from '../../language/language.ts';
import type { NodeDetails, ValueView } from '../../workshop/view/messages.ts';
import { animate, button, element, fill, withAttributes } from '../dom.ts';
import { icon } from './icons.ts';
import { lifetimeName } from './text.ts';

/** A long value is set in pieces, and the browser lays out only those in sight. */
const PIECE = /.{1,8000}(?:\n|$)|.{1,8000}/gsu;
const COPIED_MS = 1500;

/** Returns whether it could. Unlike `navigator.clipboard`, this needs neither HTTPS nor a permission. */
function copy(text: string): boolean {
  const put = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', put);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', put);
  return isCopied;
}

/** The selected node's value, Stat and ACL, with what differs from its last state marked until it changes again. */
export class Details {
  readonly element: HTMLElement;
  private readonly heading = element('h3', '');
  private readonly summary = element('p', 'quiet');
  private readonly form = element('span', 'form');
  private readonly fault = element('p', 'fault');
  private readonly text = withAttributes(element('pre', 'value'), { tabindex: 0 });
  private readonly stat = element('table', '');
  private readonly acl = element('pre', 'acl');
  private readonly body: HTMLElement;
  private readonly data: HTMLElement;
  private details: NodeDetails | undefined;
  private value: ValueView | undefined;

  constructor(
    private readonly say: Say,
    close: () => void,
  ) {
    const copied = element('span', '', say('Copy'));
    const copyValue = (): void => {
      if (!copy(this.value?.original ?? this.value?.text ?? '')) return;
      copied.textContent = say('Copied');
      setTimeout(() => fill(copied, say('Copy')), COPIED_MS);
    };
    const tools = [
      button('tool', say('Copy the value'), copyValue, icon('copy'), copied),
      button('tool', say('Enlarge the value'), () => this.data.classList.toggle('enlarged'), icon('enlarge')),
    ];
    const bar = element('div', 'bar', element('h2', '', say('Data')), this.form, ...tools);
    this.data = element('div', 'data', bar, this.fault, this.text);
    this.body = element('div', '', this.data, element('h2', '', 'Stat'), this.stat, element('h2', '', 'ACL'), this.acl);
    const top = element('div', 'bar', this.heading, button('tool', say('Close'), close, icon('close')));
    this.element = withAttributes(element('section', 'details', top, this.summary, this.body), { hidden: true });
  }

  /** Returns whether the value was enlarged. */
  shrink(): boolean {
    const wasEnlarged = this.data.classList.contains('enlarged');
    this.data.classList.remove('enlarged');
    return wasEnlarged;
  }

  show(details: NodeDetails | undefined, value: ValueView | undefined, ownerName: (id: string) => string): void {
    this.element.hidden = !details;
    if (!details) this.shrink();
    if (details && details !== this.details) this.showDetails(details, ownerName);
    if (value && value !== this.value) this.showValue(value);
    this.details = details;
    this.value = value;
  }

  private showDetails(details: NodeDetails, ownerName: (id: string) => string): void {
    const { say } = this;
    const { label, problem, lifetime = 'persistent', ttl, stat = [], acl = [] } = details;
    const before = this.details?.path === details.path && this.details.stat ? this.details : details;
    const owner = lifetime === 'ephemeral' && stat.find(([field]) => field === 'ephemeralOwner')?.[1];
    const kind = [
      lifetimeName(lifetime, say),
      ttl && `${ttl} ms`,
      owner && say('session {name}', { name: ownerName(owner) }),
    ];
    const problems = {
      missing: say('There is no such node.'),
      locked: say('Its ACL does not let this session read it.'),
    };
    this.heading.textContent = label;
    this.summary.textContent = problem ? problems[problem] : kind.filter(Boolean).join(' · ');
    this.body.hidden = problem !== undefined;
    if (problem) this.text.replaceChildren();
    const rows = stat.map(([field, now], i) => {
      const old = before.stat?.[i][1];
      const was = old !== now && !field.endsWith('time') && element('del', '', old);
      return element('tr', old === now ? '' : 'marked', element('th', '', field), element('td', '', now, was));
    });
    fill(this.stat, ...rows);
    this.acl.textContent = acl.join('\n');
    this.acl.classList.toggle('marked', String(before.acl) !== String(acl));
  }

  private showValue({ path, form, text, fault }: ValueView): void {
    const isSameNode = this.value?.path === path;
    const pieces = form === 'null' ? [] : (text.match(PIECE) ?? []);
    this.form.textContent = form === 'text' || form === 'null' ? '' : form;
    this.fault.textContent = fault ?? '';
    if (!isSameNode || pieces.length === 0 || this.text.querySelector('i')) this.text.replaceChildren();
    // Pieces are reused, since the scroll position rests on their heights.
    for (const [i, piece] of pieces.entries()) {
      const holder = this.text.children[i] ?? this.text.appendChild(element('span', ''));
      if (holder.textContent !== piece) holder.textContent = piece;
    }
    while (this.text.children.length > pieces.length) this.text.lastElementChild?.remove();
    if (pieces.length === 0) this.text.append(element('i', 'quiet', form === 'null' ? 'null' : this.say('empty')));
    if (isSameNode) animate(this.text, 'changed');
    else {
      this.text.classList.remove('changed');
      this.text.scrollTop = 0;
    }
  }
}
