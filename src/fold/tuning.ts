// The tuned numbers of what a cut keeps. docs/results.md has what they achieve together.

/** The most that each of these takes of the tokens that a cut has to give. */
export const SHARES = {
  /** The person's standing rules and latest turns, when old turns may leave. */
  rules: 0.15,
  turns: 0.3,
  /** What could not be fetched again: for the task in progress, and from earlier ones. */
  lasting: 0.6,
  earlierLasting: 0.2,
  /** Whole replies, where a ledger needs the rest. */
  replies: 0.4,
  /** The latest steps, word for word. */
  stretch: 0.4,
};
/** Openings get shorter once requests and openings take these shares of the available tokens. */
export const BRIEF_OPENINGS_FROM = 0.25;
export const LEAST_OPENINGS_FROM = 0.6;
/** However much a small ledger could use, a cut leaves no more than this share of the open tokens filled. */
export const MOST_KEPT = 0.75;
/** Nor does it take the room that so many steps of the usual size need, or nearly every request would be a cut. */
export const STEPS_BETWEEN_CUTS = 2;
/** Noting all of the steps takes about this share of the tokens that they had. */
export const LEDGER_DEMAND = 0.6;
/**
 * Replies and the latest steps leave the ledger this share of the free tokens, up to a size beyond which it gains
 * little. A model that can look things up needs less of it.
 */
export const LEDGER_FLOOR = { alone: { share: 0.9, tokens: 15_000 }, withRecall: { share: 0.7, tokens: 9000 } };
/** Where what had to stay has taken those tokens, the ledger still gets this share of them. */
export const SQUEEZED_LEDGER = 0.5;
/** The ledger takes no more than this share of the tokens that are left, or the next request would be cut again. */
export const MOST_OF_THE_REST = 0.65;
/** Of the old outputs that could stay in place, only the latest are ranked: as many as would fill the room this many times. */
export const SHORTLIST = 8;
/** What an old result of a much-called tool is worth beside another. */
export const REPETITIVE_WEIGHT = 0.5;
/** For `reduce`, in steps beyond the recent ones: until when a result is an excerpt, and until when its exchange stays. */
export const BY_AGE = { excerpt: 8, exchange: 40, ledgerTokens: 4000 };
