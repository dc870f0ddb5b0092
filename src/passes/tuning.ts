// The tuned numbers of the passes.

/** The characters of the longest line that can stand for a result. */
export const MAX_LINE = 160;
/** An old result's excerpt takes this share of its tokens, within these bounds. */
export const EXCERPT_TOKENS = { least: 120, most: 400, share: 0.25 };

/** As with tokens, a cut goes deep so that the next one is far off. */
export const KEPT_SHARE = 0.5;

/** How much further an opening may run to finish its first sentence. */
export const LAST_SENTENCE = 140;

/** A result with fewer characters is not worth a back-reference. */
export const MIN_REPEAT = 600;

/** A host's stub has no more characters than this. */
export const MAX_STUB = 400;

/** A tool counts as much-called from so many calls on, and so many of its latest results are spared. */
export const MIN_CALLS = 6;
export const KEPT_RESULTS = 3;

/** A run of repeated lines is left out only from this size on. */
export const MIN_LINES = 5;
export const MIN_CHARACTERS = 200;
