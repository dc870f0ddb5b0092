// Tells a reference from words to search for. Models and people rarely type a reference exactly as it was given.
import { parseReference } from '../text/references.ts';

/** The characters of a reference, without the punctuation that may follow one. */
const WORD = /[\p{L}\p{N}]+(?:(?:\.\.|[.@_/-])[\p{L}\p{N}]+)*/gu;
/** A range written with spaces, a dash of another length, or no second `m`. */
const LOOSE_RANGE = /(?<=\bm\d+(?:-[a-z]{5})?) ?(?:[-–—]|\.\.) ?m?(?=\d+\b)/g;

const isReference = (word: string): boolean => parseReference(word) !== undefined;

/**
 * The references that a query names: those that follow the word "ref", as in a pasted marker, or else all its words if
 * it has no others. So `M6` is a reference, and `M6 bolts` is a search.
 */
export function referencesIn(query: string): string[] {
  const words = query.toLowerCase().replace(LOOSE_RANGE, '-m').match(WORD) ?? [];
  const cited = words.filter((word, at) => words[at - 1] === 'ref' && isReference(word));
  return [...new Set(cited.length || !words.every(isReference) ? cited : words)];
}
