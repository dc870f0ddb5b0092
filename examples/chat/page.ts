// Draws the chat. Text only ever goes into `textContent`, so no message can turn into markup.
import type { ChatState } from './chat.ts';
import type { Ending, Message } from './model.ts';
import { follow } from './scroll.ts';
import type { Fate, SentRequest } from './sent-request.ts';
import { oneTabStop } from './tab-stop.ts';

const FATES: Record<Fate, string> = {
  whole: '',
  shortened: 'Sent shortened',
  recalled: 'Recalled in full',
  'partly-recalled': 'Partly recalled',
  quoted: 'Quoted in full',
  'partly-quoted': 'Partly quoted',
  'left-out': 'Not sent; still stored',
};

const ENDINGS: Record<Ending, string> = {
  stopped: 'Incomplete: you stopped this reply.',
  interrupted: 'Incomplete: this reply was interrupted.',
  length: "Incomplete: this reply reached the model's length limit.",
  content_filter: "Incomplete: the server's content filter ended this reply.",
};

interface Row extends Message {
  readonly fate?: Fate | 'waiting';
  readonly isPinned?: boolean;
}

export const byId = <Type extends HTMLElement>(id: string): Type => document.getElementById(id) as Type;
const list = byId('messages');
const updateTabStop = oneTabStop(list);
export const scroller = follow(byId('scroller'));
let drawn: readonly Row[] = [];

/** Text that is the same is left alone, which keeps the reader's selection. */
function setText(node: Element | null, text: string): void {
  if (node && node.textContent !== text) node.textContent = text;
}

function drawRow({ role, content, ending, fate, isPinned }: Row, index: number): void {
  if (!list.children[index]) list.append(byId<HTMLTemplateElement>('message').content.cloneNode(true));
  const item = list.children[index] as HTMLElement;
  const pin = item.querySelector('button') as HTMLButtonElement;
  Object.assign(item.dataset, { role, fate: fate ?? 'new' });
  setText(item.querySelector('.text'), content);
  setText(item.querySelector('.ending'), ending ? ENDINGS[ending] : '');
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
  const last = history.at(-1);
  const isUnanswered = last?.role === 'user';
  const focused = document.activeElement;
  scroller.around(() => {
    rows.forEach(drawRow);
    while (list.children.length > rows.length) list.lastElementChild?.remove();
    byId('welcome').hidden = rows.length > 0;
    byId('draft').hidden = byId('stop').hidden = !(isUnanswered && isBusy);
    byId('unanswered').hidden = !(isUnanswered || last?.ending) || isBusy || waiting.length > 0;
    byId('no-reply').hidden = !isUnanswered;
    drawRequest(lastRequest);
  });
  updateTabStop();
  // A button such as Stop goes away once it has done its work, and would take the focus with it.
  if (focused && (!focused.isConnected || focused.closest('[hidden]'))) byId('text').focus();
  // A screen reader is told of a reply once, when it has ended.
  if (last && drawn.length > 0 && !isUnanswered && drawn[history.length - 1]?.role !== 'assistant') {
    setText(byId('announcement'), last.ending ? `${last.content} ${ENDINGS[last.ending]}` : last.content);
  }
  drawn = rows;
}

export function drawDraft(text: string): void {
  scroller.around(() => setText(byId('draft'), text));
}

export function drawError(message: string): void {
  scroller.around(() => Object.assign(byId('error'), { hidden: !message, textContent: message }));
}
