const FIRST_SLOTS = 64;
const KEPT_SLOTS = 1 << 15;

/** Records in order of first use, each found again by the hash that is its first value. Reused from scan to scan. */
export class Distinct {
  values = new Int32Array(0);
  length = 0;
  readonly #width: number;
  /** One more than a record's index, or 0. Only the slots up to `#mask` are in use. */
  #slots = new Int32Array(0);
  #mask = 0;

  constructor(width: number) {
    this.#width = width;
  }

  /** Empties the list, with space for about `expected` records. Call again after a large scan to free its memory. */
  reset(expected: number): void {
    this.length = 0;
    if (this.#slots.length > KEPT_SLOTS) this.#slots = new Int32Array(0);
    this.#resize(Math.min(KEPT_SLOTS, Math.max(FIRST_SLOTS, 4 << (31 - Math.clz32(expected | 1)))));
  }

  #resize(slots: number): void {
    if (slots > this.#slots.length) {
      const kept = this.values.subarray(0, this.length);
      this.#slots = new Int32Array(slots);
      this.values = new Int32Array((slots / 2) * this.#width);
      this.values.set(kept);
    } else this.#slots.fill(0, 0, slots);
    this.#mask = slots - 1;
    for (let index = 0; index < this.length; index += this.#width) {
      this.#slots[this.#slotOf(this.values[index])] = index + 1;
    }
  }

  #slotOf(hash: number): number {
    const slots = this.#slots;
    let slot = hash & this.#mask;
    while (slots[slot] !== 0 && this.values[slots[slot] - 1] !== hash) slot = (slot + 1) & this.#mask;
    return slot;
  }

  /** The index of the record with this hash. A new record's second value is 0. */
  indexOf(hash: number): number {
    if (2 * this.length > this.#mask * this.#width) this.#resize(2 * (this.#mask + 1));
    const slot = this.#slotOf(hash);
    if (this.#slots[slot] === 0) {
      this.#slots[slot] = this.length + 1;
      this.values[this.length] = hash;
      this.values[this.length + 1] = 0;
      this.length += this.#width;
    }
    return this.#slots[slot] - 1;
  }
}
