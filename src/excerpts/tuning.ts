// The tuned numbers of excerpts.

/** So many of a question's last words are looked for. */
export const MOST_TERMS = 60;
/** A term that occurs more often than this picks nothing out. */
export const MOST_MATCHES = 12;

/** How many lines at each end of a result are searched for how it ended. */
export const END_LINES = 12;
export const END_CHARACTERS = 1500;

/** Below this many characters, a value is not worth showing in part. */
export const LEAST_ROOM = 40;

/** How many lines in a row may be too long before the excerpt counts as full. */
export const PATIENCE = 12;
/** Of one long line, so many places are shown besides its start. */
export const MOST_PLACES = 4;

/** A pattern with up to so many rows is rare. No excerpt has room for more patterns than this. */
export const RARE_ROWS = 20;
export const MOST_PATTERNS = 5000;
/** Rows are compared only in a text of at least so many. */
export const LEAST_ROWS = 200;
