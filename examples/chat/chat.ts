// The conversation: storing it, compacting it and getting replies, in any number of tabs. It knows nothing of the page.
import { indexedDbStore, openConversation } from 'contextfold/conversation/lite';
import { del, get, set } from 'idb-keyval';
import * as drafts from './drafts.ts';
import { type Ending, type Message, type Model, Unreachable } from './model.ts';
import * as outbox from './outbox.ts';
import { describeRequest, type SentRequest } from './sent-request.ts';

const ID = 'contextfold-example-chat';
/** The lock that pinning and preparing take, since both change what the next request holds. */
const VIEW = `${ID}:view`;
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
  /** Some tab has stored a reply or deleted the conversation, so earlier errors no longer hold. */
  onSuccess(): void;
  /** Work that this tab took over from a closed one has failed. */
  onError(error: unknown): void;
}

export interface Chat {
  read(): Promise<ChatState>;
  /** Throws at once if the message could not be saved. The promise is for the reply. */
  send(text: string): Promise<void>;
  /** Asks again for a reply to the user's last message, in the place of an incomplete one if there is one. */
  retry(): Promise<void>;
  /** Finishes what a reload interrupted. */
  resume(): Promise<void>;
  /** Ends the reply that is being written, in any tab, and keeps what has arrived. */
  stop(): void;
  setPinned(index: number, isPinned: boolean): Promise<void>;
  /** Adds ready-made messages. No request is made. */
  addMessages(make: (length: number) => Message[]): Promise<void>;
  delete(): Promise<void>;
}

export function openChat({ settings, onChange, onDraft, onSuccess, onError }: ChatOptions): Chat {
  const conversation = openConversation({ store: indexedDbStore(ID) });
  const otherTabs = new BroadcastChannel(ID);
  /** Each tab holds a lock of its own name for as long as it is open. */
  const thisTab = crypto.randomUUID();
  void navigator.locks.request(thisTab, () => new Promise(() => {}));
  const watchedTabs = new Set<string>([thisTab]);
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

  function succeeded(): void {
    onSuccess();
    otherTabs.postMessage({ type: 'success' });
  }

  /** The messages to send next. `prepare` compacts the conversation first if it is near the budget. */
  async function nextRequest(signal: AbortSignal): Promise<Message[]> {
    const { budget } = settings();
    const prepared = await navigator.locks.request(VIEW, () =>
      conversation.prepare<{ messages: Message[] }>({ budget, signal }),
    );
    await set(LAST_REQUEST, describeRequest(prepared, await history(), budget));
    changed();
    return prepared.body.messages;
  }

  async function storeReply(content: string, ending?: Ending): Promise<void> {
    await conversation.append([{ role: 'assistant', content, ending }]);
    drafts.remove('reply');
    succeeded();
  }

  async function answer(question: string): Promise<void> {
    reply = new AbortController();
    const { signal } = reply;
    const [{ length }, earlierRequest] = await Promise.all([conversation.status(), get(LAST_REQUEST)]);
    let content = '';
    let ending: Ending | undefined;
    try {
      for await (const piece of settings().model(await nextRequest(signal), signal)) {
        content += piece.content;
        ending ??= piece.ending;
        drafts.save('reply', { index: length - 1, question, content });
        showDraft(content);
      }
      if (!content.trim()) throw new Error(`The model sent an empty reply${ending ? ` (${ending})` : ''}.`);
    } catch (error) {
      if (error instanceof Unreachable && !signal.aborted) await set(LAST_REQUEST, earlierRequest);
      if (!signal.aborted) throw error;
      ending = 'stopped';
    }
    if (content.trim()) await storeReply(content, ending);
  }

  /** Stores what had arrived of a reply when the page was reloaded, if its message still waits for one. */
  async function storeInterrupted({ index, question, content }: drafts.Drafts['reply']): Promise<void> {
    const isAwaited = (await conversation.status()).length === index + 1 && (await unanswered()) === question;
    if (isAwaited && content.trim()) await storeReply(content, 'interrupted');
    else drafts.remove('reply');
  }

  /** Moves the outbox into the conversation, and tells whether that leaves a new message to answer. */
  async function emptyOutbox(): Promise<boolean> {
    let hasNewMessage = false;
    for (let [entry] = outbox.list(); entry; [entry] = outbox.list()) {
      if (entry.type === 'delete') {
        await Promise.all([conversation.delete(), del(LAST_REQUEST)]);
        drafts.remove('reply');
        succeeded();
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

  async function catchUp(isRetry = false): Promise<void> {
    const wantsReply = (await emptyOutbox()) || isRetry;
    const question = await unanswered();
    if (wantsReply && question) await answer(question);
  }

  /** Waits for each other tab that has something in the outbox to close, and then sends what it has left there. */
  function watchOutbox(): void {
    for (const { tab } of outbox.list()) {
      if (watchedTabs.has(tab)) continue;
      watchedTabs.add(tab);
      const takeOver = () => outbox.list().some((entry) => entry.tab === tab) && inTurn(catchUp);
      navigator.locks.request(tab, takeOver).catch(onError);
    }
    onChange();
  }

  function submit(change: outbox.Change): Promise<void> {
    outbox.add(change, thisTab);
    changed();
    return inTurn(catchUp);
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

  function stop(): void {
    reply?.abort();
    otherTabs.postMessage({ type: 'stop' });
  }

  otherTabs.addEventListener('message', ({ data }) => {
    if (data.type === 'stop') reply?.abort();
    else if (data.type === 'draft') onDraft(data.text);
    else if (data.type === 'success') onSuccess();
    else onChange();
  });
  addEventListener('storage', watchOutbox);

  return {
    read,
    stop,
    send: (text) => submit({ type: 'send', text }),
    retry: () =>
      inTurn(async () => {
        const messages = await history();
        if (messages.at(-1)?.ending) await conversation.rewind(messages.length - 1);
        await catchUp(true);
      }),
    async resume() {
      const interrupted = drafts.load('reply');
      const stored = interrupted && inTurn(() => storeInterrupted(interrupted));
      watchOutbox();
      await stored;
    },
    async setPinned(index, isPinned) {
      await navigator.locks.request(VIEW, () => (isPinned ? conversation.pin(index) : conversation.unpin(index)));
      changed();
    },
    addMessages: (make) =>
      inTurn(async () => {
        await conversation.append(make((await conversation.status()).length));
        succeeded();
      }),
    delete() {
      stop();
      return submit({ type: 'delete' });
    },
  };
}
