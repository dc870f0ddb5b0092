// How the page's panels quote a conversation and point at its messages.
import { element } from '../dom.ts';

/** Fonts have no shape for the escape character, so it is spelt as terminals spell it. */
export const printable = (text: string): string => text.replaceAll('\u001b', '^[');

/** A button that leads to a message in the list. */
export function messageLink(message: number, jump: (message: number) => void): HTMLElement {
  const link = Object.assign(element('button', 'link', `m${message}`), { title: `Go to message ${message}` });
  link.addEventListener('click', () => jump(message));
  return link;
}
