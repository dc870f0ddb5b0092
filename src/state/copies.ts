// This process's copies of records, in front of the user's store. Requests read and write the copy, so a store that
// fails or hangs loses only what other instances have written.
import { decodeEntries, type Entry, encodeEntries, mergeEntries, sizeOf } from './entries.ts';
import { Recent } from './recent.ts';
import { RECORD_LIFETIME_MS, type StateStore } from './store.ts';

const MAX_CHARACTERS = 8_000_000;
/** How long a request waits for the store. */
const PATIENCE_MS = 1000;

/** One record, as one request sees it. */
export interface Place {
  readonly key: string;
  readonly store: StateStore | undefined;
  isOwn(entry: Entry): boolean;
}

export class Copies {
  readonly #records = new Recent<readonly Entry[]>(MAX_CHARACTERS, RECORD_LIFETIME_MS);
  /** The store's last answer came late, so requests do not wait for it until one comes in time. */
  #isSlow = false;
  #hasWarned = false;

  entries(key: string): readonly Entry[] {
    return this.#records.get(key) ?? [];
  }

  add({ key, isOwn }: Place, entries: readonly Entry[]): void {
    if (!entries.length) return;
    const merged = mergeEntries([...entries, ...this.entries(key)], isOwn);
    const size = merged.reduce((sum, entry) => sum + sizeOf(entry), 0);
    this.#records.set(key, merged, size);
  }

  /** Adds what the store has to the copy. */
  async load(place: Place): Promise<void> {
    const stored = await place.store?.get(place.key);
    if (!stored) return;
    const entries = decodeEntries(stored);
    if (entries) this.add(place, entries);
    else await place.store?.delete(place.key);
  }

  /** Reads first, so as not to write over what another instance has added meanwhile. */
  async save(place: Place): Promise<void> {
    await this.load(place);
    await place.store?.set(place.key, encodeEntries(this.entries(place.key)), RECORD_LIFETIME_MS);
  }

  /**
   * Watches work on the store. `done` settles when that is over, or has taken too long. `worthWaiting` does so at once
   * if the store is known to be slow. Neither rejects.
   */
  watch(work: Promise<unknown>): { done: Promise<void>; worthWaiting?: Promise<void> } {
    const done = new Promise<void>((resolve) => {
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = this.#isSlow = true;
        this.#warn(`it did not answer in ${PATIENCE_MS} ms`);
        resolve();
      }, PATIENCE_MS);
      // A store's error may quote the value or a password, so only its kind is printed.
      const settled = work.catch((error) => this.#warn(error?.code ?? error?.name));
      void settled.then(() => {
        clearTimeout(timer);
        this.#isSlow = isLate;
        resolve();
      });
    });
    return { done, worthWaiting: this.#isSlow ? undefined : done };
  }

  #warn(cause: unknown): void {
    if (!this.#hasWarned) console.warn(`contextfold: the state store failed (${cause}); going on from memory`);
    this.#hasWarned = true;
  }
}
