// The conversation: storing it, compacting it and getting replies, in any number of tabs. It knows nothing of the page.
import { ContextfoldError, indexedDbStore, openConversation } from 'contextfold/conversation/lite';
import { del, get, set } from 'idb-keyval';
import type { Message, Model } from './model.ts';
import * as outbox from './outbox.ts';
import { describeRequest, type SentRequest } from './sent-request.ts';

const ID = 'contextfold-example-chat';
const LAST_REQUEST = `${ID}:last-request`;

export interface ChatState {
  /** Every message as it was written. Compaction changes what is sent, never what is stored. */
  readonly history: readonly Message[];
  readonly pins: readonly number[];
  /** What the user has sent that the history does not hold yet. */
  readonly waiting: readonly string[];
  /** Whether some tab is at work on the conversation. */
  readonly isBusy: boolean;
  readonly lastRequest?: SentRequest;
}

export interface ChatOptions {
  /** Asked before each request, so that the user can change them at any time. */
  settings(): { model: Model; budget: number };
  /** `read` has something new. */
  onChange(): void;
  /** The reply so far, from whichever tab is getting it. */
  onDraft(text: string): void;
}

export interface Chat {
  read(): Promise<ChatState>;
  /** Throws at once if the message could not be saved. The promise is for the reply. */
  send(text: string): Promise<void>;
  /** Asks again for a reply to the last message. */
  retry(): Promise<void>;
  /** Finishes what a reload interrupted. */
  resume(): Promise<void>;
  /** Ends the reply that is being written, in any tab, and keeps what has arrived. */
  stop(): void;
  setPinned(index: number, isPinned: boolean): Promise<void>;
  /** Adds ready-made messages, and compacts as if the last user message among them had been sent. */
  addMessages(make: (length: number) => Message[]): Promise<void>;
  delete(): Promise<void>;
}

export function openChat({ settings, onChange, onDraft }: ChatOptions): Chat {
  const conversation = openConversation({ store: indexedDbStore(ID) });
  const otherTabs = new BroadcastChannel(ID);
  let reply: AbortController | undefined;

  const history = async (): Promise<Message[]> => (await conversation.history()) as unknown as Message[];

  /** The last message, if it has had no reply. To send the same text again is to retry it. */
  async function unanswered(): Promise<string | undefined> {
    const last = (await history()).at(-1);
    return last?.role === 'user' ? last.content : undefined;
  }

  function changed(): void {
    onChange();
    otherTabs.postMessage({ type: 'changed' });
  }

  function showDraft(text: string): void {
    onDraft(text);
    otherTabs.postMessage({ type: 'draft', text });
  }

  /** The messages to send next. `prepare` compacts the conversation first if it is near the budget. */
  async function nextRequest(signal?: AbortSignal): Promise<Message[]> {
    const { budget } = settings();
    const prepared = await conversation.prepare<{ messages: Message[] }>({ budget, signal });
    await set(LAST_REQUEST, describeRequest(prepared, await history(), budget));
    changed();
    return prepared.body.messages;
  }

  async function answer(): Promise<void> {
    reply = new AbortController();
    const { signal } = reply;
    let content = '';
    try {
      for await (const piece of settings().model(await nextRequest(signal), signal)) {
        content += piece;
        showDraft(content);
      }
      if (!content.trim()) throw new Error('The model sent an empty reply.');
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    if (content.trim()) await conversation.append([{ role: 'assistant', content }]);
  }

  /** Moves the outbox into the conversation, and tells whether that leaves a new message to answer. */
  async function emptyOutbox(): Promise<boolean> {
    let hasNewMessage = false;
    for (let [entry] = outbox.list(); entry; [entry] = outbox.list()) {
      if (entry.type === 'delete') {
        await Promise.all([conversation.delete(), del(LAST_REQUEST)]);
      } else if (hasNewMessage || entry.text !== (await unanswered())) {
        // With a key, an append that is repeated after a reload adds nothing.
        await conversation.append([{ role: 'user', content: entry.text }], { key: entry.id });
      }
      outbox.remove(entry);
      changed();
      hasNewMessage = entry.type === 'send';
    }
    return hasNewMessage;
  }

  /** Tabs take turns to write, so that each reply follows its own message. A tab that closes gives up its turn. */
  async function inTurn(work: () => Promise<unknown>): Promise<void> {
    try {
      await navigator.locks.request(ID, () => {
        showDraft('');
        changed();
        return work();
      });
    } finally {
      changed();
    }
  }

  const catchUp = (isRetry = false): Promise<void> =>
    inTurn(async () => {
      const wantsReply = (await emptyOutbox()) || isRetry;
      if (wantsReply && (await unanswered())) await answer();
    });

  function submit(change: outbox.Change): Promise<void> {
    outbox.add(change);
    changed();
    return catchUp();
  }

  let isWatching = false;
  /** A tab that closes in its turn tells nobody, so this waits for the lock to come free. */
  async function watchLock(): Promise<void> {
    if (isWatching) return;
    isWatching = true;
    await navigator.locks.request(ID, { mode: 'shared' }, () => {});
    isWatching = false;
    onChange();
  }

  /** It takes no turn, so a reply that hangs in one tab holds up no drawing in another. */
  async function read(): Promise<ChatState> {
    const { held = [] } = await navigator.locks.query();
    const isBusy = held.some(({ name, mode }) => name === ID && mode === 'exclusive');
    if (isBusy) void watchLock();
    const [messages, { pins }, lastRequest] = await Promise.all([history(), conversation.status(), get(LAST_REQUEST)]);
    const entries = outbox.list();
    const deletion = entries.findLastIndex(({ type }) => type === 'delete');
    const waiting = entries.slice(deletion + 1).flatMap((entry) => (entry.type === 'send' ? entry.text : []));
    return deletion < 0
      ? { history: messages, pins, waiting, isBusy, lastRequest }
      : { history: [], pins: [], waiting, isBusy };
  }

  /** A message that has been compacted away cannot be pinned, so compactions are undone until it is back. */
  async function pin(index: number): Promise<void> {
    try {
      await conversation.pin(index);
    } catch (error) {
      if (!ContextfoldError.is(error) || error.code !== 'conflict') throw error;
      await conversation.undo();
      await pin(index);
    }
  }

  function stop(): void {
    reply?.abort();
    otherTabs.postMessage({ type: 'stop' });
  }

  otherTabs.addEventListener('message', ({ data }) => {
    if (data.type === 'stop') reply?.abort();
    else if (data.type === 'draft') onDraft(data.text);
    else onChange();
  });
  addEventListener('storage', onChange);

  return {
    read,
    stop,
    send: (text) => submit({ type: 'send', text }),
    retry: () => catchUp(true),
    async resume() {
      onChange();
      if (outbox.list().length > 0) await catchUp();
    },
    async setPinned(index, isPinned) {
      await (isPinned ? pin(index) : conversation.unpin(index));
      changed();
    },
    addMessages: (make) =>
      inTurn(async () => {
        const messages = make((await conversation.status()).length);
        const asked = messages.findLastIndex(({ role }) => role === 'user') + 1;
        await conversation.append(messages.slice(0, asked));
        await nextRequest();
        await conversation.append(messages.slice(asked));
      }),
    delete() {
      stop();
      return submit({ type: 'delete' });
    },
  };
}
