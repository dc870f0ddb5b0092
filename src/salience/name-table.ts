// The names that a conversation has shown, such as identifiers, paths and ids, by hash. There are tens of thousands, so
// they are rows of one typed array, found through an open-addressed index. No other file knows that layout.
import type { Block } from '../history/block.ts';
import type { Text } from '../history/text.ts';

/** A text in which names were found, and the block that it belongs to. */
export interface Source {
  readonly text: string;
  readonly block: Block;
}

// The columns of a row.
const HASH = 0;
const START = 1;
const END = 2;
const SEEN = 3;
const LAST_SEEN = 4;
const USES = 5;
const LAST_USED = 6;
const WIDTH = 7;

const FIRST_CAPACITY = 256;
/** Of a huge text, only this many names are entered, so that one result cannot flood the table. */
const MOST_FROM_ONE_TEXT = 2000;

export class NameTable {
  /** How many rows there are. They are numbered from 0. */
  size = 0;
  #cells = new Int32Array(FIRST_CAPACITY * WIDTH);
  readonly #sources: Source[] = [];
  /** Row numbers plus one. It is never more than half full. */
  #index = new Int32Array(2 * FIRST_CAPACITY);

  /** Enters the names of a text. `isUse` says that the model wrote it. */
  enter({ value, scan: { names } }: Text, block: Block, isUse: boolean): void {
    const source = { text: value, block };
    for (let i = 0, end = Math.min(names.length, 3 * MOST_FROM_ONE_TEXT); i < end; i += 3) {
      const known = this.find(names[i]);
      const row = known < 0 ? this.#add(names[i]) : known;
      const cells = this.#cells;
      const at = row * WIDTH;
      cells[at + START] = names[i + 1];
      cells[at + END] = names[i + 2];
      cells[at + SEEN]++;
      cells[at + LAST_SEEN] = block.message;
      this.#sources[row] = source;
      if (isUse) {
        cells[at + USES]++;
        cells[at + LAST_USED] = block.message;
      }
    }
  }

  /** The row of a name's hash, or -1. */
  find(hash: number): number {
    const index = this.#index;
    const mask = index.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const row = index[slot] - 1;
      if (row < 0 || this.#cells[row * WIDTH + HASH] === hash) return row;
    }
  }

  /** The text in which the name last stood, and where in it. */
  sourceOf(row: number): Source {
    return this.#sources[row];
  }

  startOf(row: number): number {
    return this.#cells[row * WIDTH + START];
  }

  endOf(row: number): number {
    return this.#cells[row * WIDTH + END];
  }

  /** How many texts hold the name, and the message of the latest. */
  timesSeen(row: number): number {
    return this.#cells[row * WIDTH + SEEN];
  }

  lastSeen(row: number): number {
    return this.#cells[row * WIDTH + LAST_SEEN];
  }

  /** How many of those texts the model wrote, and the message of the latest. */
  timesUsed(row: number): number {
    return this.#cells[row * WIDTH + USES];
  }

  lastUsed(row: number): number {
    return this.#cells[row * WIDTH + LAST_USED];
  }

  #add(hash: number): number {
    if (this.size * WIDTH === this.#cells.length) {
      const cells = new Int32Array(4 * this.#cells.length);
      cells.set(this.#cells);
      this.#cells = cells;
      this.#index = new Int32Array(4 * this.#index.length);
      for (let row = 0; row < this.size; row++) this.#file(row);
    }
    this.#cells[this.size * WIDTH + HASH] = hash;
    this.#file(this.size);
    return this.size++;
  }

  #file(row: number): void {
    const index = this.#index;
    const mask = index.length - 1;
    let slot = this.#cells[row * WIDTH + HASH] & mask;
    while (index[slot] !== 0) slot = (slot + 1) & mask;
    index[slot] = row + 1;
  }
}
