// The card that shows the conversation itself: the list of messages, the request as the model reads it, and recall.
import { byId, element } from '../dom.ts';
import { messageLink } from './message-link.ts';
import { type MessageList, messageList } from './message-list.ts';
import { FATES, type TogglePin } from './message-row.ts';
import { printable } from './printable.ts';
import type { Outcome, Section } from './protocol.ts';
import { READER_MARKUP } from './reader-markup.ts';
import { remote } from './remote.ts';

const VIEWS = ['messages', 'request', 'recall'] as const;
type View = (typeof VIEWS)[number];

export type Reader = Omit<MessageList, 'jumpTo'>;

/** Fills the page's `#reader`. Without `togglePin`, messages cannot be pinned. */
export function reader(togglePin?: TogglePin): Reader {
  byId('reader').innerHTML = READER_MARKUP;
  byId('pin-line').hidden = !togglePin;
  const list = messageList(togglePin);
  const tab = (view: View): HTMLInputElement => byId(`${view}-tab`);
  let outcomes: readonly Outcome[] = [];
  let drawnSections: string[] = [];
  let recalled: number[] = [];

  function showView(view: View): void {
    tab(view).checked = true;
    for (const each of VIEWS) byId(`${each}-view`).hidden = each !== view;
    void drawRequest();
  }

  function jump(message: number): void {
    showView('messages');
    list.jumpTo(message);
  }

  function sectionNode({ title, messages, stretches }: Section): HTMLElement {
    const texts = stretches.map(({ text, isAdded }) => element(isAdded ? 'mark' : 'span', '', printable(text)));
    const heading = element('h3', '', ...messages.map((message) => messageLink(message, jump)), title);
    return element('li', '', heading, element('pre', '', ...texts));
  }

  async function drawRequest(): Promise<void> {
    if (!tab('request').checked) return;
    const sections = await remote('sections');
    const keys = sections.map((section) => JSON.stringify(section));
    // The sections before the first difference stay, so that a request that grows does not move under its reader.
    const firstChanged = keys.findIndex((key, place) => key !== drawnSections[place]);
    const kept = firstChanged < 0 ? keys.length : firstChanged;
    drawnSections = keys;
    for (const node of [...byId('request').children].slice(kept)) node.remove();
    for (const section of sections.slice(kept)) byId('request').append(sectionNode(section));
  }

  function drawPins(pins: readonly number[]): void {
    const chips = pins.map((message) => {
      const unpin = Object.assign(element('button', 'link', '×'), { ariaLabel: `Unpin message ${message}` });
      unpin.addEventListener('click', () => togglePin?.(message));
      return element('span', 'chip', messageLink(message, jump), unpin);
    });
    byId('pins').replaceChildren(...(chips.length > 0 ? chips : ['none. Pin a message to keep it whole.']));
  }

  /** Where the recalled passages come from, and whether the request has those messages anyway. */
  function drawRecallSources(): void {
    byId('recall-sources').replaceChildren(
      // A running agent's history can shrink, as when it is rewound.
      ...recalled
        .filter((message) => message < outcomes.length)
        .map((message) =>
          element('span', 'chip', messageLink(message, jump), FATES[outcomes[message].fate].toLowerCase()),
        ),
    );
  }

  function drawRecall(text: string, messages: number[]): void {
    Object.assign(byId('recalled'), { hidden: !text, textContent: printable(text) });
    recalled = messages;
    drawRecallSources();
  }

  for (const view of VIEWS) tab(view).addEventListener('change', () => showView(view));
  byId('recall-form').addEventListener('submit', (event) => {
    event.preventDefault();
    remote('recall', byId<HTMLInputElement>('query').value).then(
      ({ text, messages }) => drawRecall(text, messages),
      (error: Error) => drawRecall(error.message, []),
    );
  });

  return {
    update: list.update,
    reset(messages) {
      list.reset(messages);
      drawRecall('', []);
    },
    show(nextOutcomes, pins, holdRows) {
      outcomes = nextOutcomes;
      list.show(outcomes, pins, holdRows);
      drawPins(pins);
      drawRecallSources();
      void drawRequest();
    },
  };
}
