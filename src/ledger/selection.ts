// A ledger is made of pieces. Each is written and counted only if it comes up for a place.
import type { Counter } from '../counting/counter.ts';

/** How many candidates may be too large before a share counts as full. */
const PATIENCE = 20;

export class Piece {
  /** The pieces without which it would mislead. They are taken with it. */
  readonly needs: readonly (Piece | undefined)[];
  readonly #write: () => string;
  #text: string | undefined;
  #tokens: number | undefined;

  constructor(write: () => string, ...needs: (Piece | undefined)[]) {
    this.#write = write;
    this.needs = needs;
  }

  get text(): string {
    this.#text ??= this.#write();
    return this.#text;
  }

  /** With the line break after it. */
  tokens(counter: Counter): number {
    this.#tokens ??= counter.text(`${this.text}\n`);
    return this.#tokens;
  }
}

export interface Candidate {
  readonly piece: Piece;
  /** What it is worth for its size. Higher values are taken first. */
  readonly value: number;
}

/** The pieces that a ledger holds so far. */
export class Selection {
  tokens = 0;
  readonly #chosen = new Set<Piece>();
  /** The same pieces, each candidate together with those that were taken for its sake. */
  readonly #groups: Set<Piece>[] = [];
  readonly #counter: Counter;

  constructor(counter: Counter) {
    this.#counter = counter;
  }

  has(piece: Piece | undefined): piece is Piece {
    return this.#chosen.has(piece as Piece);
  }

  /** The texts of those pieces that have been chosen. */
  textsOf(pieces: readonly (Piece | undefined)[]): string[] {
    return pieces.filter((piece) => this.has(piece)).map(({ text }) => text);
  }

  #take(piece: Piece, limit: number): boolean {
    let { tokens } = this;
    // The loop goes on to the pieces that it adds.
    const wanted = new Set([piece]);
    for (const each of wanted) {
      tokens += each.tokens(this.#counter);
      if (tokens > limit) return false;
      for (const needed of each.needs) if (needed && !this.#chosen.has(needed)) wanted.add(needed);
    }
    this.tokens = tokens;
    this.#groups.push(wanted);
    for (const each of wanted) this.#chosen.add(each);
    return true;
  }

  /** Takes candidates, which are sorted best first, for as long as the selection stays within `limit`. */
  fill(candidates: readonly Candidate[], limit: number): void {
    let misses = 0;
    for (const { piece } of candidates) {
      if (!this.#chosen.has(piece) && piece.text && !this.#take(piece, limit) && ++misses > PATIENCE) return;
    }
  }

  /** Gives up the candidates that were taken last, until `tokens` are free. */
  shed(tokens: number): void {
    for (const limit = this.tokens - tokens; this.tokens > limit && this.#groups.length; ) {
      for (const piece of this.#groups.pop() ?? []) {
        this.#chosen.delete(piece);
        this.tokens -= piece.tokens(this.#counter);
      }
    }
  }
}
