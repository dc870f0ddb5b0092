// The card that shows the conversation itself: the list of messages, the request as the model reads it, and recall.
import { byId, element } from '../dom.ts';
import { messageList } from './message-list.ts';
import { FATES } from './message-row.ts';
import type { MessageView, Outcome, Section } from './protocol.ts';
import { messageLink, printable } from './quoting.ts';
import { remote } from './remote.ts';

const VIEWS = ['messages', 'request', 'recall'] as const;
type View = (typeof VIEWS)[number];

export interface Reader {
  reset(messages: readonly MessageView[]): void;
  show(outcomes: readonly Outcome[], pins: readonly number[], holdRows: boolean): void;
}

export function reader(togglePin: (message: number) => void): Reader {
  const list = messageList(togglePin);
  const tab = (view: View): HTMLInputElement => byId(`${view}-tab`);
  let outcomes: readonly Outcome[] = [];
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
    const nodes = new DocumentFragment();
    for (const section of await remote('sections')) nodes.append(sectionNode(section));
    byId('request').replaceChildren(nodes);
  }

  function drawPins(pins: readonly number[]): void {
    const chips = pins.map((message) => {
      const unpin = Object.assign(element('button', 'link', '×'), { ariaLabel: `Unpin message ${message}` });
      unpin.addEventListener('click', () => togglePin(message));
      return element('span', 'chip', messageLink(message, jump), unpin);
    });
    byId('pins').replaceChildren(...(chips.length > 0 ? chips : ['none. Pin a message to keep it whole.']));
  }

  /** Where the recalled passages come from, and whether the request has those messages anyway. */
  function drawRecallSources(): void {
    byId('recall-sources').replaceChildren(
      ...recalled.map((message) =>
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
