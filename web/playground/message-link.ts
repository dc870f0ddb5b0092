import { element } from '../dom.ts';

/** A button that leads to a message in the list. */
export function messageLink(message: number, jump: (message: number) => void): HTMLElement {
  const link = Object.assign(element('button', 'link', `m${message}`), { title: `Go to message ${message}` });
  link.addEventListener('click', () => jump(message));
  return link;
}
