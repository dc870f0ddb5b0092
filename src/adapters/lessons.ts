// What refusals have taught about each conversation, so that its later requests do not fail first. Requests carry no
// conversation id, so a lesson is filed under a hash of the model's last turn, which every later request repeats.
import type { Message } from '../formats/format.ts';
import { hash } from '../kernels/index.ts';

export interface Lesson {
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

/** Counts from another origin. Lessons are stored relative to their turn, as a client may drop older messages. */
const shifted = ({ budget, thinkingEnd }: Lesson, by: number): Lesson => ({
  budget,
  thinkingEnd: thinkingEnd === undefined ? undefined : thinkingEnd + by,
});

/** Holds hashes and numbers, and no text. The lessons used least recently make way. */
export class Lessons {
  readonly #lessons = new Map<string, Lesson>();
  /** The scopes whose host refused `drop_block`. */
  readonly #strictHosts = new Set<string>();

  find(scope: string, read: () => readonly Message[]): Lesson {
    const messages = this.#lessons.size ? read() : [];
    for (let index = messages.length - 1; index >= 0; index--) {
      if (messages[index].role !== 'model') continue;
      const key = fingerprint(scope, messages, index);
      const lesson = this.#lessons.get(key);
      if (!lesson) continue;
      this.#keep(key, lesson);
      return shifted(lesson, index);
    }
    return {};
  }

  learn(scope: string, messages: readonly Message[], lesson: Lesson): void {
    const index = messages.findLastIndex((message) => message.role === 'model');
    if (index >= 0) this.#keep(fingerprint(scope, messages, index), shifted(lesson, -index));
  }

  allowsDropBlock(scope: string): boolean {
    return !this.#strictHosts.has(String(hash(scope)));
  }

  forbidDropBlock(scope: string): void {
    if (this.#strictHosts.size >= CAPACITY) this.#strictHosts.clear();
    this.#strictHosts.add(String(hash(scope)));
  }

  #keep(key: string, lesson: Lesson): void {
    this.#lessons.delete(key);
    this.#lessons.set(key, lesson);
    if (this.#lessons.size > CAPACITY) this.#lessons.delete(this.#lessons.keys().next().value as string);
  }
}
