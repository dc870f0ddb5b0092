// The tuned numbers of chat memory. docs/results.md has what they achieve together.

/** How much is quoted. A limit is a share of the budget, and a number of tokens. */
export const ROOM = {
  /** The removed turns that bear on a question. */
  recalled: { share: 0.3, tokens: 2000 },
  /** The record of what the person said. */
  record: { share: 0.15, tokens: 1500 },
  /** Statements that are neither rules nor lasting facts leave this many of its tokens unused, unless they are this few. */
  plainSpare: 400,
  fewPlain: 8,
  /** The record takes no more than this share of what a cut has freed, or the next cut would come too soon. */
  recordOfFree: 0.3,
  /** A statement, or a message that only asks in passing, gets this share of what a question gets. */
  aside: 0.2,
  /** A message mostly asks if its questions make up more than this share of it. */
  mostlyAsking: 0.5,
  /** A question brings a cut forward if less than this share of its matches would fit without one. */
  leastFitting: 0.7,
} as const;

/** Lengths in characters. */
export const LENGTHS = {
  /** A message up to this long may be a bare answer, which means nothing without its question. */
  answer: 40,
  /** A statement up to this long may be a correction. */
  short: 120,
  /** A message up to this long is always quoted whole. */
  whole: 300,
  /** A longer one is searched in pieces of up to this length. */
  piece: 700,
  /** A piece is quoted with this much of each end of its message. */
  frame: 90,
  /** The person's own words stand this near to an end of a long message. The middle is likely a paste. */
  ownWords: 600,
  /** Only this much of each end of a huge message is searched, since an index takes many times the memory of its text. */
  searched: 100_000,
};

/** Chinese, Japanese and Korean say in one character about what other scripts say in three. */
const DENSE_SCRIPT = /[\u3040-\u9fff\uac00-\ud7af]{2}/;
const DENSE_LENGTHS = { ...LENGTHS, answer: 14, short: 40, whole: 100, piece: 240, frame: 30 };

export const lengthsFor = (text: string): typeof LENGTHS =>
  DENSE_SCRIPT.test(text.slice(0, LENGTHS.whole)) ? DENSE_LENGTHS : LENGTHS;

/** How a new message is matched against earlier ones. */
export const MATCHING = {
  /** Only this many of the latest pieces with a term are scored, so a look-up costs the same however long the chat is. */
  mostHolders: 64,
  /** A reply often leaves out the subject that the turn before it named, so a term lends credit to pieces this far off. */
  neighbourCredit: [1, 0.5, 0.4, 0.25, 0.2, 0.15, 0.15],
  /** The credit that a question lends to the turn that answers it. */
  answerCredit: 0.8,
  /** Length counts only up to this many times the mean, or a long piece among short ones would never match. */
  longestRelative: 2,
  /** A piece that scores less than this share of the best one is no match. */
  leastShare: 0.28,
  /** What the best piece must score for a question, as a share of a perfect match. */
  questionCoverage: 0.2,
  /** A statement must match better, and by as much as one word that was said once, so that "Go on" finds nothing. */
  statementBar: { rarity: 0.9, coverage: 0.6 },
  /** A term that no more than this many pieces have is rare. One that more have is a recurring subject. */
  rare: 4,
  /** A question brings back this many of the latest mentions of this many of its recurring subjects. */
  subjects: 2,
  latestMentions: 2,
} as const;

/** What the record takes first. */
export const STRENGTH = {
  /** A rule for replies, or a health condition. */
  vital: 4,
  /** Any other order, who the person is, or a code. */
  lasting: 3,
  /** Any other statement with a rare word. */
  plain: 2,
  /** What being in a short message adds to each of these. */
  short: 0.4,
  /** What is taken off for a question, which more often names a rule or a condition than states one. */
  asked: 1.5,
} as const;
