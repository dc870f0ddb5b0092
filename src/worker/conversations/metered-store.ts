// Charges what a request reads from its conversation to that request's share of the isolate's memory.
import type { Context } from 'hono';
import type { ConversationStore } from '../../conversation/index.ts';
import { jsonPieces } from '../../json/stringify.ts';
import type { AppEnv } from '../env.ts';
import { reserve } from '../memory.ts';

/** The most characters of a view that are held. Running out of memory would take down every object in the isolate. */
export const MAX_READ_LENGTH = 24_000_000;
/** What is read is in memory as text, as objects, and as the copies that compaction makes. */
const BYTES_PER_CHARACTER = 3;
const MOST_BYTES = MAX_READ_LENGTH * BYTES_PER_CHARACTER;
const FIRST_BYTES = 2 ** 19;

export interface MeteredStore {
  readonly store: ConversationStore;
  /** Gives back all but what `reply` holds. The rest is released once the reply has been sent. */
  keepOnly(reply: unknown): Promise<void>;
}

const lengthOf = (pieces: readonly { readonly length: number }[]): number =>
  pieces.reduce((sum, { length }) => sum + length, 0);

export function metered(store: ConversationStore, c: Context<AppEnv>): MeteredStore {
  let [reserved, used] = [0, 0];

  async function grow(bytes: number): Promise<void> {
    reserved = Math.min(MOST_BYTES, Math.max(bytes, 2 * reserved));
    // A large read may turn out to be the largest. Saying so keeps two of them from waiting for each other.
    await reserve(c, reserved, reserved > 8 * FIRST_BYTES ? MOST_BYTES : 0);
  }

  /** The records, or how much memory they need if that has not been reserved. Nothing is then held during the wait. */
  async function tryRead(...range: Parameters<ConversationStore['read']>): Promise<string[] | number> {
    const texts = await store.read(...range);
    const needed = Math.min(MOST_BYTES, used + lengthOf(texts) * BYTES_PER_CHARACTER);
    if (needed > reserved) return needed;
    used = needed;
    return texts;
  }

  return {
    store: {
      ...store,
      async read(...range) {
        for (let found: string[] | number = reserved ? await tryRead(...range) : FIRST_BYTES; ; ) {
          if (typeof found !== 'number') return found;
          await grow(found);
          found = await tryRead(...range);
        }
      },
    },
    async keepOnly(reply) {
      if (reserved) await reserve(c, Math.min(reserved, lengthOf(jsonPieces(reply)) * BYTES_PER_CHARACTER));
    },
  };
}
