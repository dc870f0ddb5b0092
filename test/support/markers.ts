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

/** A result's text, apart from the ledger that may ride in it. */
export function splitLedger(text) {
  const found = /^\[contextfold: notes[^\n]*\n[\s\S]*?\n\[contextfold: [^\n]*\n/i.exec(text);
  return { ledger: found?.[0], own: text.slice(found?.[0].length ?? 0) };
}
