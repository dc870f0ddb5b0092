// This process's copies of records, in front of the user's store. Requests read and write the copy, so a store that
// fails or hangs loses only what other instances have written.
import { decodeEntries, type Entry, encodeEntries, mergeEntries, sizeOf } from './entries.ts';
import { Recent } from './recent.ts';
import { RECORD_LIFETIME_MS, type StateStore } from './store.ts';

const MAX_CHARACTERS = 8_000_000;
/** How long a request waits for the store. */
const PATIENCE_MS = 1000;
/** The wait is counted in steps, so that time in which this process is busy is not blamed on the store. */
const STEPS = 10;

/** One record, as one request sees it. */
export interface Place {
  readonly key: string;
  readonly store: StateStore | undefined;
  isOwn(entry: Entry): boolean;
}

type Errand = 'load' | 'save';

export class Copies {
  readonly #records = new Recent<readonly Entry[]>(MAX_CHARACTERS, RECORD_LIFETIME_MS);
  /** What the store was last late with. One that reads at once may still hang when it is written to. */
  readonly #late = new Set<Errand>();
  #hasWarned = false;

  /** Requests should not wait for this errand until the store has done one in time. Saving includes loading. */
  isSlowTo(errand: Errand): boolean {
    return this.#late.has(errand) || this.#late.has('load');
  }

  entries(key: string): readonly Entry[] {
    return this.#records.get(key) ?? [];
  }

  add({ key, isOwn }: Place, entries: readonly Entry[]): void {
    if (!entries.length) return;
    const merged = mergeEntries([...entries, ...this.entries(key)], isOwn);
    const size = merged.reduce((sum, entry) => sum + sizeOf(entry), 0);
    this.#records.set(key, merged, size);
  }

  /** Adds what the store has to the copy, also if that comes late. */
  load(place: Place): Promise<void> {
    return this.#ask('load', () => this.#read(place));
  }

  /** Writes only once it has read, so as not to write over what another instance has added meanwhile. */
  save(place: Place): Promise<void> {
    const { store, key } = place;
    return this.#ask('save', async () => {
      await this.#read(place);
      await store?.set(key, encodeEntries(this.entries(key)), RECORD_LIFETIME_MS);
    });
  }

  async #read(place: Place): Promise<void> {
    const stored = await place.store?.get(place.key);
    if (!stored) return;
    const entries = decodeEntries(stored);
    if (entries) this.add(place, entries);
    else await place.store?.delete(place.key);
  }

  /** Resolves when the store has answered, has failed or has taken too long. */
  #ask(errand: Errand, question: () => Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      let steps = 0;
      const end = (): void => {
        clearInterval(timer);
        if (steps < STEPS) this.#late.delete(errand);
        else {
          this.#late.add(errand);
          this.#warn(`it did not answer in ${PATIENCE_MS} ms`);
        }
        resolve();
      };
      const timer = setInterval(() => ++steps < STEPS || end(), PATIENCE_MS / STEPS);
      // A store's error may quote the value or a password, so only its kind is printed.
      void question()
        .catch((error) => this.#warn(error?.code ?? error?.name))
        .then(end);
    });
  }

  #warn(cause: unknown): void {
    if (!this.#hasWarned) console.warn(`contextfold: the state store failed (${cause}); going on from memory`);
    this.#hasWarned = true;
  }
}
