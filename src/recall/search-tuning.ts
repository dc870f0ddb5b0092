/** The tuned numbers of the search. docs/results.md has the measurements behind them. */
export const SEARCH = {
  /** Texts are searched in chunks of up to this many characters. */
  chunkLength: 600,
  mostQueryTerms: 64,
  /** What a term of the call counts for in a chunk of its result that lacks it. */
  callCredit: 0.8,
  /** Holding the query word for word adds this share of what all its terms are worth. */
  phraseWeight: 0.5,
  /** What was said cannot be fetched again, and says in few words what tool output says in many. */
  saidWeight: 1.2,
  /** How many of the best chunks are compared with each other for versions and copies. */
  shortlist: 80,
  /** A later chunk of a file that scores this share of an earlier one is taken for a newer version of it. */
  versionShare: 0.7,
  /** A chunk is left out if it scores less than this share of the best. */
  leastShare: 0.3,
  /** A chunk is also left out if better ones hold this share of its lines. */
  copiedShare: 0.9,
  mostHits: 8,
  /** This many of the best hits come with what stands before and after them. */
  widenedHits: 3,
  /** The reply to a person's message, or the message before a reply, comes along if it is no longer than this. */
  shortTurn: 600,
} as const;
