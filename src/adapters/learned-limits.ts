// The limits that refusals have shown for each conversation, so that its later requests do not fail first. Requests
// carry no conversation id, so limits are filed under a hash of the model's last turn, which later requests repeat.
import { LRUCache } from 'lru-cache';
import type { Message } from '../formats/format.ts';
import { hash } from '../kernels/index.ts';

export interface Limits {
  /** A budget that the model's window is known to take. */
  readonly budget?: number;
  /** The thinking in this many messages from the start must stay out. It may reach past the end. */
  readonly thinkingEnd?: number;
}

const CAPACITY = 4096;
const SEALS = /"(?:signature|data|redactedData)":"[^"]*"/g;

function fingerprint(scope: string, messages: readonly Message[], index: number): string {
  const { parts, raw } = messages[index];
  const said = [...(messages[index - 1]?.parts ?? []), ...parts].map((part) => `${part.id}:${hash(part.text)}`);
  const seals = parts.some((part) => part.signed) ? JSON.stringify(raw).match(SEALS) : '';
  return String(hash(`${scope} ${said} ${seals}`));
}

/** Counts from another origin. Limits are stored relative to their turn, as a client may drop older messages. */
const shifted = ({ budget, thinkingEnd }: Limits, by: number): Limits => ({
  budget,
  thinkingEnd: thinkingEnd === undefined ? undefined : thinkingEnd + by,
});

/** Holds hashes and numbers, and no text. The limits used least recently make way. */
export class LearnedLimits {
  readonly #limits = new LRUCache<string, Limits>({ max: CAPACITY });
  /** The scopes whose host refused `drop_block`. */
  readonly #strictHosts = new LRUCache<bigint, true>({ max: CAPACITY });

  find(scope: string, read: () => readonly Message[]): Limits {
    const messages = this.#limits.size ? read() : [];
    for (let index = messages.length - 1; index >= 0; index--) {
      if (messages[index].role !== 'model') continue;
      const limits = this.#limits.get(fingerprint(scope, messages, index));
      if (limits) return shifted(limits, index);
    }
    return {};
  }

  keep(scope: string, messages: readonly Message[], limits: Limits): void {
    const index = messages.findLastIndex((message) => message.role === 'model');
    if (index >= 0) this.#limits.set(fingerprint(scope, messages, index), shifted(limits, -index));
  }

  refusesDropBlock(scope: string): boolean {
    return this.#strictHosts.has(hash(scope));
  }

  noteDropBlockRefused(scope: string): void {
    this.#strictHosts.set(hash(scope), true);
  }
}
