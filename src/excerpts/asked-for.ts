// An excerpt of a huge list should hold the rows that the person or the call named.
import { MOST_MATCHES, MOST_TERMS } from './tuning.ts';

/** In these scripts a word may begin or end anywhere, so each pair of characters is a term. */
const UNSPACED = /[\p{sc=Han}\p{sc=Kana}\p{sc=Hira}\p{sc=Hang}](?=([\p{sc=Han}\p{sc=Kana}\p{sc=Hira}\p{sc=Hang}]))/gu;
const TERM = /[\p{sc=Han}\p{sc=Kana}\p{sc=Hira}\p{sc=Hang}]{2}|[\p{L}\p{N}][\p{L}\p{N}_@.-]{2,80}[\p{L}\p{N}]/gu;

function matchesOf(term: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(term); at >= 0 && count <= MOST_MATCHES; at = text.indexOf(term, at + 1)) count++;
  return count;
}

/** The words of a question that occur in a text, but seldom. They are in lower case, the rarest first. */
export function tellingTerms(question: string, text: string): string[] {
  const terms = [...new Set(question.toLowerCase().replace(UNSPACED, ' $&$1 ').match(TERM))].slice(-MOST_TERMS);
  const lower = terms.length ? text.toLowerCase() : '';
  return terms
    .map((term) => ({ term, count: matchesOf(term, lower) }))
    .filter(({ count }) => count > 0 && count <= MOST_MATCHES)
    .sort((a, b) => a.count - b.count || b.term.length - a.term.length)
    .map(({ term }) => term);
}

/** The indices of the rows that hold the terms, in the terms' order, for as long as they fit in `room` characters. */
export function holdersOf(rows: readonly string[], terms: readonly string[], room: number): number[] {
  const lower = terms.length ? rows.map((row) => row.toLowerCase()) : [];
  const found = new Set<number>();
  let left = room;
  for (const term of terms) {
    for (let i = 0; i < lower.length; i++) {
      if (found.has(i) || rows[i].length > left || !lower[i].includes(term)) continue;
      found.add(i);
      left -= rows[i].length;
    }
  }
  return [...found];
}
