// All that the tests know of how markers are worded.

const OPENING = '[contextfold: ';
export const GAP = /\[… \d+ [^\n\]]*…\]/;

export const isMarkerLine = (line) => line.startsWith(OPENING) && line.endsWith(']');

/** The reference in the marker that closes a text. */
export const referenceIn = (text) => /\bref (m\S+) #[a-z]+\]$/.exec(text)?.[1];

/** For a back-reference, how many results back its referent stands. */
export function distanceIn(text) {
  const found = /^\[contextfold: [^\n]*result (\d+) back[^\n]*\]$/.exec(text);
  return found ? Number(found[1]) : undefined;
}

/** A result's text, apart from the note that may ride in it. `ledger` is that note if it has a ledger. */
export function splitLedger(text) {
  const ledger = /^\[contextfold: notes[^\n]*\n(?:[\s\S]*?\n)??\[contextfold: end of notes[^\n]*\n?/i.exec(text)?.[0];
  const note = ledger ?? /^\[contextfold: the output of this call follows[^\n]*\n/.exec(text)?.[0];
  return { ledger, note, own: text.slice(note?.length ?? 0) };
}

const APPENDIX =
  /(?:^|\n\n)\[contextfold: (?!\d+ (?:image|document|file|audio)|Attached passages|Excerpt|Output omitted|Text in full)/;

/** A user's text, apart from a note before it and from what has been appended to it. */
export function splitAdditions(text) {
  const { note = '', own } = splitLedger(text);
  const start = own.search(APPENDIX);
  return start < 0 ? { own, added: note } : { own: own.slice(0, start), added: note + own.slice(start) };
}

/** The references of the notes in a text. */
export const noteReferencesIn = (text = '') =>
  [...text.matchAll(/did take place; [^\n]*?ref (m\S+) #/g)].map((found) => found[1]);
