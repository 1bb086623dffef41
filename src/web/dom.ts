export type Content = Node | string | false | undefined;

/** Strings become text nodes, so nothing from the tree is ever read as markup. */
export function fill<Target extends Element>(target: Target, ...content: Content[]): Target {
  target.replaceChildren(...content.filter((each): each is Node | string => each !== false && each !== undefined));
  return target;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  return fill(made, ...content);
}

/** An attribute that is undefined is removed. */
export function withAttributes<Target extends Element>(
  target: Target,
  attributes: Record<string, string | number | boolean | undefined>,
): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) target.removeAttribute(name);
    else if (target.getAttribute(name) !== String(value)) target.setAttribute(name, String(value));
  }
  return target;
}

export const svg = <Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
): SVGElementTagNameMap[Tag] => withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);

/** `label` is its tooltip, and its name where it shows only an icon. */
export function button(
  className: string,
  label: string,
  onClick: () => void,
  ...content: Content[]
): HTMLButtonElement {
  const made = withAttributes(element('button', className, ...content), { title: label, 'aria-label': label });
  made.addEventListener('click', onClick);
  return made;
}

export function textButton(className: string, text: string, onClick: () => void): HTMLButtonElement {
  const made = element('button', className, text);
  made.addEventListener('click', onClick);
  return made;
}

/** Makes these the children, without moving any that is in place, which would cost it its focus and its animation. */
export function arrange(parent: Element, children: readonly Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Plays the CSS animation of a class, even if it has been played before. */
export function animate(target: Element, className: string): void {
  function end(event: Event): void {
    if (event.target !== target) return;
    target.classList.remove(className);
    target.removeEventListener('animationend', end);
  }
  if (target.classList.contains(className))
    for (const animation of target.getAnimations({ subtree: true })) animation.currentTime = 0;
  else target.addEventListener('animationend', end);
  target.classList.add(className);
}

/** From its second move on, it has the class `placed`, since what has just appeared has no place to glide from. */
export function moveTo(target: HTMLElement, { x, y }: { x: number; y: number }): void {
  if (target.style.translate) target.classList.add('placed');
  target.style.translate = `${x}px ${y}px`;
}
