// The names and lines that a conversation has shown, by hash. There are tens of thousands and every cut walks them, so
// they are rows of one typed array, found through an open-addressed index, rather than objects in a Map.
import type { Topic } from './topics.ts';

/** A text that was put on record, and what it was about. */
export interface Reading {
  readonly text: string;
  readonly topic: Topic | undefined;
}

// The columns of a row.
/** The hash. A line is filed under the negative, since a name may be a whole line. */
export const KEY = 0;
/** Where it stands in its reading. A line comes with its indentation. */
export const START = 1;
export const END = 2;
/** How many blocks hold it, and the latest of their messages. */
export const SEEN = 3;
export const LAST_SEEN = 4;
/** How many of those blocks the model wrote, and the latest of their messages. */
export const USES = 5;
export const LAST_USED = 6;
/** The blocks that hold it, each weighed by its shortness, in thousandths: a line is more the point of a short text. */
export const PROMINENCE = 7;
/** 1 for a line that an edit took out of its file, or failed to put in. */
export const REPLACED = 8;
/** The last pass that marked it. */
export const STAMP = 9;
/** What its look says of it, in thousandths, or 0 until that is known. */
export const LOOK = 10;
export const WIDTH = 11;

const FIRST_CAPACITY = 256;

export class Facts {
  count = 0;
  /** Replaced when it grows, so read it anew after `add`. */
  cells = new Int32Array(FIRST_CAPACITY * WIDTH);
  /** For each row, where it was last seen. */
  readonly readings: Reading[] = [];
  /** Row numbers plus one. Never more than half full. */
  #index = new Int32Array(2 * FIRST_CAPACITY);
  #stamp = 0;

  nextStamp(): number {
    return ++this.#stamp;
  }

  /** The row of a key, or -1. */
  find(key: number): number {
    const index = this.#index;
    const mask = index.length - 1;
    for (let slot = key & mask; ; slot = (slot + 1) & mask) {
      const row = index[slot] - 1;
      if (row < 0 || this.cells[row * WIDTH + KEY] === key) return row;
    }
  }

  /** A new row, of zeros but for its key. */
  add(key: number, reading: Reading): number {
    if (this.count * WIDTH === this.cells.length) {
      const cells = new Int32Array(4 * this.cells.length);
      cells.set(this.cells);
      this.cells = cells;
      this.#index = new Int32Array(4 * this.#index.length);
      this.#reindex();
    }
    const row = this.count++;
    this.cells[row * WIDTH + KEY] = key;
    this.readings[row] = reading;
    this.#file(row);
    return row;
  }

  quote(row: number): string {
    return this.readings[row].text.slice(this.cells[row * WIDTH + START], this.cells[row * WIDTH + END]);
  }

  /** Keeps the rows whose worth is at least `least`, and renumbers them. */
  retain(worths: Float32Array, least: number): void {
    const { cells, readings } = this;
    let kept = 0;
    for (let row = 0; row < this.count; row++) {
      if (worths[row] < least) continue;
      for (let column = 0; column < WIDTH; column++) cells[kept * WIDTH + column] = cells[row * WIDTH + column];
      readings[kept++] = readings[row];
    }
    cells.fill(0, kept * WIDTH, this.count * WIDTH);
    readings.length = this.count = kept;
    this.#index.fill(0);
    this.#reindex();
  }

  #reindex(): void {
    for (let row = 0; row < this.count; row++) this.#file(row);
  }

  #file(row: number): void {
    const index = this.#index;
    const mask = index.length - 1;
    let slot = this.cells[row * WIDTH + KEY] & mask;
    while (index[slot] !== 0) slot = (slot + 1) & mask;
    index[slot] = row + 1;
  }
}
