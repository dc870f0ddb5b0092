import { indexedDbStore, openConversation } from 'contextfold/conversation/lite';
import { byId, element } from '../../web/dom.ts';
import { type ChatMessage, reply, smallTalk } from './stand-in.ts';

/** Tiny, so that compaction shows within a few turns. A real app would give most of its model's window. */
const BUDGET = 800;
const ID = 'contextfold-example-chat';

const chat = openConversation({ store: indexedDbStore(ID), budget: BUDGET });
const otherTabs = new BroadcastChannel(ID);
const text = byId<HTMLInputElement>('text');

async function send(content: string): Promise<void> {
  await chat.turn(async () => {
    await chat.append([{ role: 'user', content }]);
    // Compacts first if the conversation is near its budget. The originals stay in the store.
    const { body, tokens } = await chat.prepare();
    await chat.append([await reply(body as { messages: ChatMessage[] }, tokens)]);
  });
}

async function draw(): Promise<void> {
  const history = (await chat.history()) as unknown as ChatMessage[];
  const view = history.length > 0 ? await chat.view() : undefined;
  const sent = new Set(view?.sources);
  const list = byId('messages');
  list.replaceChildren(
    ...history.map(({ role, content }, i) => element('li', sent.has(i) ? role : `${role} left`, content)),
  );
  list.scrollTop = list.scrollHeight;
  const kept = history.filter((_, index) => sent.has(index)).length;
  byId('status').textContent = `The model sees ${kept} of ${history.length} messages, within ${BUDGET} tokens`;
  byId('request').textContent = JSON.stringify(view?.body ?? {}, undefined, 2);
}

/** Runs a change, then redraws. The lock makes changes take turns, across tabs too. */
async function act(change?: () => Promise<unknown>): Promise<void> {
  try {
    await navigator.locks.request(ID, async () => {
      await change?.();
      await draw();
    });
    if (change) otherTabs.postMessage('changed');
    byId('error').hidden = true;
  } catch (error) {
    Object.assign(byId('error'), { hidden: false, textContent: (error as Error).message });
  }
}

byId('composer').addEventListener('submit', (event) => {
  event.preventDefault();
  const content = text.value;
  if (!content.trim()) return;
  text.value = '';
  void act(() =>
    send(content).catch((error) => {
      // What the user typed must not vanish with a failure.
      text.value ||= content;
      throw error;
    }),
  );
});
byId('fill').addEventListener('click', () =>
  act(async () => {
    const turns = Math.floor((await chat.status()).length / 2);
    for (let turn = turns; turn < turns + 10; turn++) await send(smallTalk(turn));
  }),
);
byId('clear').addEventListener('click', () => confirm('Delete the whole conversation?') && act(() => chat.delete()));
otherTabs.addEventListener('message', () => act());
void act();
