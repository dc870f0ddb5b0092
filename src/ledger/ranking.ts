// Turns the account's entries into candidates, by the salience of their headings and of each of their passages.
import { CHARACTERS_PER_TOKEN, type Item, type Salience, saliences } from '../salience/salience.ts';
import { type Candidate, type Draft, type Entry, isVisible, substanceOf, valueFrom } from './entry.ts';
import type { Passage } from './passages.ts';

/** Only the best texts are split into passages: as many as would fill the ledger this many times. */
const SHORTLIST = 4;
/** A text says most at its start. The passage at this place is worth 0.7 of the first. */
const OPENING_PASSAGES = 6;
/** Each further passage of one text adds less than the first of another. After this many, one is worth 0.7. */
const ENOUGH_PASSAGES = 3;

/** An entry's heading, or the text that it could quote. */
export interface Unranked {
  readonly entry: Entry;
  readonly item: Item;
  /** What things of its kind are worth beside the others in its list. */
  readonly weight: number;
  readonly into: Candidate[];
}

export interface Quotable extends Unranked {
  split(): Passage[];
  /** What a passage is worth beside the text's others. One that is worth 0 is never quoted. */
  weigh?(passage: Passage): number;
}

interface Piece {
  readonly of: Quotable;
  readonly whole: Salience;
  readonly passage: number;
  readonly weight: number;
  readonly item: Item;
}

function piecesOf(wholes: { of: Quotable; whole: Salience }[], draft: Draft): Piece[] {
  const charactersLeft = new Map<Candidate[], number>();
  const seen = new Set<string>();
  const pieces: Piece[] = [];
  for (const { of, whole } of wholes.sort(
    (a, b) => valueFrom(b.whole, b.of.weight) - valueFrom(a.whole, a.of.weight),
  )) {
    const left = charactersLeft.get(of.into) ?? SHORTLIST * CHARACTERS_PER_TOKEN * draft.tokens;
    if (left <= 0) continue;
    charactersLeft.set(of.into, left - Math.min(of.item.text.value.length, draft.tokens));
    of.entry.passages = of.split();
    for (const [passage, each] of of.entry.passages.entries()) {
      const weight = (of.weigh?.(each) ?? 1) / Math.sqrt(1 + passage / OPENING_PASSAGES);
      if (weight === 0 || seen.size === seen.add(each.text).size) continue;
      const text = draft.measured(each.text);
      if (!isVisible(text, draft))
        pieces.push({ of, whole, passage, weight, item: { ...of.item, text, tokens: undefined } });
    }
  }
  return pieces;
}

export function addRanked(headings: readonly Unranked[], quotables: readonly Quotable[], draft: Draft): void {
  const rank = (list: readonly { item: Item }[]): Salience[] =>
    saliences(
      list.map(({ item }) => item),
      draft.moment,
    );
  const ranked = rank([...headings, ...quotables]);
  for (const [at, { entry, weight, into }] of headings.entries())
    into.push({ entry, value: valueFrom(ranked[at], weight) });
  const pieces = piecesOf(
    quotables.map((of, at) => ({ of, whole: ranked[headings.length + at] })),
    draft,
  );
  const valued = rank(pieces).map((salience, at) => {
    const { of, whole, passage, weight, item } = pieces[at];
    // A passage is worth more in a text that matters as a whole.
    const value = (2 * valueFrom(salience, of.weight) + valueFrom(whole, of.weight)) / 3;
    return { of, passage, value: value * weight * substanceOf(item.text) };
  });
  const taken = new Map<Quotable, number>();
  for (const { of, passage, value } of valued.sort((a, b) => b.value - a.value)) {
    const better = taken.get(of) ?? 0;
    taken.set(of, better + 1);
    of.into.push({ entry: of.entry, passage, value: value / Math.sqrt(1 + better / ENOUGH_PASSAGES) });
  }
}
