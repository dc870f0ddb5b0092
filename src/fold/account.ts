// What a conversation's requests have cost with and without its cuts, in tokens of ordinary input. The provider's cache
// is taken to hold all of the request before, unless it is known to be cold.
import type { Pricing } from '../models/budget.ts';

/** The most that cuts may add to the bill of a conversation that ends right after one of them. */
const ACCEPTED_LOSS = 0.1;

/** One request, in tokens. */
export interface Sent {
  /** Its size without any cut, and how much of that the cache would not have held. */
  readonly uncut: number;
  readonly written: number;
  /** What cuts have removed from it, and what one more would. */
  readonly removed: number;
  readonly removable: number;
  readonly isCold: boolean;
}

/** After how many requests a sum has grown by `wanted`, if each adds `step` more than the one before. */
function requestsUntil(wanted: number, lastAdded: number, step: number): number {
  if (wanted <= 0) return 0;
  return (2 * wanted) / (lastAdded + Math.sqrt(lastAdded * lastAdded + 2 * step * wanted));
}

export class Account {
  /** What reading the removable part of the history has cost since the last cut. */
  reads = 0;
  /** What cuts have saved, and the loss that is accepted, less what cuts have cost. */
  credit = 0;
  readonly #pricing: Pricing;
  #lastReads = 0;
  #lastCredit = 0;

  constructor(pricing: Pricing) {
    this.#pricing = pricing;
  }

  /** What a cut adds to its own request's bill: some cached tokens are written again, and others no longer read. */
  priceOfCut(rewritten: number, removed: number): number {
    const { read, write } = this.#pricing;
    return Math.max(0, (write - read) * rewritten - read * removed);
  }

  addCut(price: number): void {
    this.reads = 0;
    this.credit -= price;
  }

  addRequest({ uncut, written, removed, removable, isCold }: Sent): void {
    const { read, write } = this.#pricing;
    const warmBill = read * (uncut - written) + write * written;
    this.#lastReads = read * removable;
    this.#lastCredit = read * removed + ACCEPTED_LOSS * warmBill;
    this.reads += this.#lastReads;
    this.credit += isCold ? write * (removed + ACCEPTED_LOSS * uncut) : this.#lastCredit;
  }

  /** About how many more requests it takes until a cut of this price is due, if each adds `growth` tokens. */
  requestsUntilDue(price: number, growth: number): number {
    const step = this.#pricing.read * growth;
    return Math.max(
      requestsUntil(price - this.reads, this.#lastReads, step),
      requestsUntil(price - this.credit, this.#lastCredit, ACCEPTED_LOSS * step),
    );
  }
}
