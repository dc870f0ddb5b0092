// Draws the chat. Text only ever goes into `textContent`, so no message can turn into markup.
import type { ChatState } from './chat.ts';
import type { Fate, SentRequest } from './sent-request.ts';

const FATES: Record<Fate, string> = {
  whole: '',
  shortened: 'Sent shortened',
  recalled: 'Recalled in full',
  'partly-recalled': 'Partly recalled',
  quoted: 'Quoted in full in the summary',
  'partly-quoted': 'Partly quoted in the summary',
  'left-out': 'Not sent; still stored',
};

interface Row {
  readonly role: string;
  readonly content: string;
  readonly fate?: Fate | 'waiting';
  readonly isPinned?: boolean;
}

export const byId = <Type extends HTMLElement>(id: string): Type => document.getElementById(id) as Type;
const list = byId('messages');
const scroller = byId('scroller');
let drawn: readonly Row[] = [];

/** Text that is the same is left alone, which keeps the reader's selection. */
function setText(node: Element | null, text: string): void {
  if (node && node.textContent !== text) node.textContent = text;
}

export function scrollToEnd(): void {
  scroller.scrollTop = scroller.scrollHeight;
}

/** Follows the end of the conversation only for a reader who is there. */
function keepingPlace(change: () => void): void {
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 30;
  change();
  if (isAtEnd) scrollToEnd();
}

function drawRow({ role, content, fate, isPinned }: Row, index: number): void {
  if (!list.children[index]) list.append(byId<HTMLTemplateElement>('message').content.cloneNode(true));
  const item = list.children[index] as HTMLElement;
  const pin = item.querySelector('button') as HTMLButtonElement;
  Object.assign(item.dataset, { role, fate: fate ?? 'new' });
  setText(item.querySelector('.text'), content);
  setText(item.querySelector('.fate'), fate === 'waiting' ? 'Waiting to be sent' : FATES[fate ?? 'whole']);
  setText(pin, isPinned ? 'Pinned' : 'Pin');
  Object.assign(pin, { value: index, hidden: fate === 'waiting', ariaPressed: String(Boolean(isPinned)) });
}

function drawRequest(request: SentRequest | undefined): void {
  byId('last-request').hidden = !request;
  byId('excess').hidden = !request?.excess;
  setText(byId('request'), request?.messages.map(({ role, content }) => `${role}:\n${content}`).join('\n\n') ?? '');
  if (!request) return;
  const [tokens, budget] = [request.tokens, request.budget].map((count) => count.toLocaleString('en'));
  const fit = request.tokens > request.budget ? 'over' : 'within';
  setText(byId('status'), `Last request: about ${tokens} tokens, ${fit} the budget of ${budget}`);
  setText(byId('excess'), `It could not be made to fit: ${request.excess}.`);
}

export function draw({ history, pins, waiting, isBusy, lastRequest }: ChatState): void {
  const rows: Row[] = [
    ...history.map((message, index) => ({
      ...message,
      fate: lastRequest?.fates[index],
      isPinned: pins.includes(index),
    })),
    ...waiting.map((content): Row => ({ role: 'user', content, fate: 'waiting' })),
  ];
  const isUnanswered = history.at(-1)?.role === 'user';
  keepingPlace(() => {
    rows.forEach(drawRow);
    while (list.children.length > rows.length) list.lastElementChild?.remove();
    byId('welcome').hidden = rows.length > 0;
    byId('draft').hidden = byId('stop').hidden = !(isUnanswered && isBusy);
    byId('unanswered').hidden = !isUnanswered || isBusy || waiting.length > 0;
    drawRequest(lastRequest);
  });
  // A screen reader is told of a reply once, when it is complete.
  const last = history.length - 1;
  if (drawn.length > 0 && !isUnanswered && drawn[last]?.role !== 'assistant') {
    setText(byId('announcement'), history[last]?.content ?? '');
  }
  drawn = rows;
}

export function drawDraft(text: string): void {
  keepingPlace(() => setText(byId('draft'), text));
}

export function drawError(message: string): void {
  keepingPlace(() => Object.assign(byId('error'), { hidden: !message, textContent: message }));
}
