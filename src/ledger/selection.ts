// The entries and passages that a ledger holds so far, and the text that they make.
import type { Counter } from '../counting/counter.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Candidate, Entry } from './entry.ts';
import { GAP, HEADINGS, NAMES, OTHER_NAMES, quotable } from './labels.ts';
import type { Passage } from './passages.ts';

/** How many candidates in a row may be too large before a share counts as full. */
const PATIENCE = 20;

/** Masks and counts each heading and passage once, however many drafts and shares consider it. */
export class Prices {
  readonly #headings = new Map<Entry, number>();
  readonly #quotes = new Map<Passage, { text: string; tokens: number }>();
  readonly #counter: Counter;

  constructor(counter: Counter) {
    this.#counter = counter;
  }

  ofHeading(entry: Entry): number {
    const tokens = this.#headings.get(entry) ?? this.#counter.text(entry.heading) + 1;
    this.#headings.set(entry, tokens);
    return tokens;
  }

  quote(passage: Passage): { text: string; tokens: number } {
    let quote = this.#quotes.get(passage);
    if (!quote) {
      const text = quotable(withoutSecrets(passage.text));
      quote = { text, tokens: text ? this.#counter.text(text) + 1 : 0 };
      this.#quotes.set(passage, quote);
    }
    return quote;
  }
}

export class Selection {
  tokens = 0;
  /** For each entry, the text of its chosen passages by their number. */
  readonly #chosen = new Map<Entry, Map<number, string>>();
  readonly #prices: Prices;

  constructor(prices: Prices) {
    this.#prices = prices;
  }

  #take({ entry, passage }: Candidate, limit: number): boolean {
    if (passage === undefined ? this.#chosen.has(entry) : this.#chosen.get(entry)?.has(passage)) return true;
    const missing = [entry, ...(entry.needs ?? [])].filter(
      (each): each is Entry => each !== undefined && !this.#chosen.has(each),
    );
    const quote = passage === undefined ? undefined : this.#prices.quote(entry.passages[passage]);
    const tokens = missing.reduce((sum, each) => sum + this.#prices.ofHeading(each), quote?.tokens ?? 0);
    if (this.tokens + tokens > limit) return false;
    this.tokens += tokens;
    for (const each of missing) this.#chosen.set(each, new Map());
    if (quote && passage !== undefined) this.#chosen.get(entry)?.set(passage, quote.text);
    return true;
  }

  /** Takes candidates, which are sorted best first, for as long as the selection stays within `limit`. */
  fill(candidates: readonly Candidate[], limit: number): void {
    let misses = 0;
    for (const candidate of candidates) {
      if (!this.#take(candidate, limit) && ++misses > PATIENCE) return;
    }
  }

  #entryText(entry: Entry, chosen: ReadonlyMap<number, string>): string {
    let quote = '';
    let next = 0;
    for (const at of [...chosen.keys()].sort((a, b) => a - b)) {
      const joint = at === next && at > 0 ? entry.passages[at].joint : undefined;
      quote = joint === undefined ? quote.trimEnd() + (at ? `\n${GAP}\n` : '\n') : quote + joint;
      quote += chosen.get(at);
      next = at + 1;
    }
    if (quote && next < entry.passages.length) quote = `${quote.trimEnd()}\n${GAP}`;
    quote = quote.replace(/(\n…)+(?=\n|$)/g, `\n${GAP}`);
    return entry.heading + (entry.heading === HEADINGS.said ? quote.trim().replace(/^…\n/, '… ') : quote.trimEnd());
  }

  /** The ledger's text. A name whose entry is not among those chosen is listed at the end. */
  write(names: ReadonlyMap<Entry | undefined, readonly string[]> = new Map()): string {
    const listed = (label: string, list: readonly string[] = []): string => (list.length ? label + list.join(' ') : '');
    const entries = [...this.#chosen].sort(([a], [b]) => a.order - b.order);
    const texts = entries.map(
      ([entry, chosen]) => this.#entryText(entry, chosen) + listed(`\n${NAMES}`, names.get(entry)),
    );
    const others = [...names].flatMap(([entry, list]) => (entry && this.#chosen.has(entry) ? [] : list));
    // A call's arguments may hold half of a surrogate pair as an escape, which providers refuse as a character.
    return [...texts, listed(OTHER_NAMES, others)].join('\n\n').trim().toWellFormed();
  }
}
