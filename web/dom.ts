type Child = Node | string | false | undefined;

/** Builds an element. Strings become text nodes, so conversation text can never turn into markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

export function byId<Type extends Element = HTMLElement>(id: string): Type {
  const node = document.querySelector<Type>(`#${id}`);
  if (!node) throw new Error(`The page has no #${id}`);
  return node;
}

/** Leaves text that is the same alone, since a screen reader would read it out again and a selection would be lost. */
export function setText(node: Element, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}
