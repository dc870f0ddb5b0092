// The latest request of each of a run's conversations, as it came and as it went on. They are only held in memory.
import { LRUCache } from 'lru-cache';
import type { AdapterReport } from '../../adapters/hooks.ts';
import type { Call } from '../../adapters/send.ts';
import type { Transcript } from '../../formats/format.ts';
import { shortHash } from '../../state/history-hashes.ts';
import { flatten } from '../../text/clip.ts';
import type { LiveConversation, LiveEntry } from './live-data.ts';

/** An agent can start any number of sub-agents, so only the latest conversations are held. */
const MOST_HELD = 12;
const TITLE_LENGTH = 80;

/** What the user's side said before the model first spoke. Every later request repeats it. */
function openingOf({ messages }: Transcript): string[] {
  const firstReply = messages.findIndex(({ role }) => role === 'model');
  const opening = firstReply < 0 ? messages : messages.slice(0, firstReply);
  return opening.flatMap(({ parts }) => parts.flatMap(({ kind, text }) => (kind === 'user' ? text : [])));
}

/** Clients put their own text, in tags, around the person's. */
const titleOf = (opening: readonly string[]): string =>
  flatten(opening.findLast((text) => !/^\s*</.test(text)) ?? opening.at(-1) ?? '', TITLE_LENGTH);

export class Conversations {
  readonly #held = new LRUCache<string, { entry: LiveEntry; latest: LiveConversation }>({ max: MOST_HELD });
  #version = 0;

  /** Returns whether this is the first that the run has seen of the conversation. */
  add(call: Call, report: AdapterReport): boolean {
    const { request, body, transcript, additions } = call;
    const opening = openingOf(transcript);
    const id = shortHash(opening.join('\0'));
    const entry = {
      id,
      version: ++this.#version,
      title: titleOf(opening),
      model: report.model,
      messages: transcript.messages.length,
      updatedAt: Date.now(),
    };
    const isNew = !this.#held.has(id);
    this.#held.set(id, { entry, latest: { request, sent: body, report, summary: additions?.summary } });
    return isNew;
  }

  list(): LiveEntry[] {
    return [...this.#held.values()].map(({ entry }) => entry).sort((a, b) => b.messages - a.messages);
  }

  latest(id: string): LiveConversation | undefined {
    return this.#held.get(id)?.latest;
  }
}
