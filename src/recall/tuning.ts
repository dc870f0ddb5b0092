// The tuned numbers of chat memory. docs/results.md has what they achieve together.

/** The removed turns that bear on a question take no more than this share of the budget, and this many tokens. */
export const RECALLED_SHARE = 0.3;
export const RECALLED_TOKENS = 2000;
/** A statement, or a message that only asks in passing, gets this share of what a question gets. */
export const ASIDE_SHARE = 0.2;
/** A question brings a cut forward if less than this share of its matches would fit without one. */
export const LEAST_FITTING = 0.7;

/** The same limits for the record of what the person said. */
export const RECORD_SHARE = 0.15;
export const RECORD_TOKENS = 1500;
/** The record takes no more than this share of what a cut has freed, or the next cut would come too soon. */
export const RECORD_OF_FREE = 0.3;
/** Small talk leaves this many of the record's tokens unused, unless there are only `FEW_PLAIN` statements without a cue. */
export const PLAIN_SPARE = 400;
export const FEW_PLAIN = 8;
/** Up to the first share of rare words a statement counts as small talk, and from the second on it may fill the record. */
export const SMALL_TALK = 0.3;
export const TELLING = 0.85;

/** The strength of a rule for replies or a health condition. The record takes the strongest first. */
export const VITAL = 4;
/** That of any other order, of who the person is, and of a code. Without a cue, it is the share of rare words. */
export const LASTING = 3;
/** What being in a short message adds. In a long one, a cue word is more often an accident. */
export const SHORT_CREDIT = 1.2;
/** What is taken off for a question, which more often names a rule or a condition than states one. */
export const ASKED_DOUBT = 2.5;

/** Lengths in characters. */
export const LENGTHS = {
  /** A message up to this long may be a bare answer, which means nothing without its question. */
  answer: 40,
  /** A statement up to this long may be a correction. */
  short: 120,
  /** A message of the person up to this long is always quoted whole. A longer one may be a paste. */
  long: 300,
  /** Where there is room, one up to this long is quoted whole too. */
  whole: 600,
  /** A message is searched in pieces of up to this length. */
  piece: 700,
  /** Where there is room, a piece of a long message is quoted with this much of each end. */
  frame: 220,
  /** It always has this much of them. As much stands for a reply or a lead-in. */
  hint: 90,
  /** The person's own words stand this near to an end of a long message. The middle is likely a paste. */
  ownWords: 600,
  /** Only this much of each end of a huge message is searched, since an index takes many times the memory of its text. */
  searched: 100_000,
};

/** Chinese, Japanese and Korean say in one character about what other scripts say in three. */
const DENSE_SCRIPT = /[\u3040-\u9fff\uac00-\ud7af]{2}/;
const DENSE_LENGTHS = { ...LENGTHS, answer: 14, short: 40, long: 100, whole: 200, piece: 240, frame: 75, hint: 30 };

export const lengthsFor = (text: string): typeof LENGTHS =>
  DENSE_SCRIPT.test(text.slice(0, LENGTHS.long)) ? DENSE_LENGTHS : LENGTHS;

/** Only this many of the latest pieces with a term are scored, so a look-up costs the same however long the chat is. */
export const MOST_HOLDERS = 64;
/** A reply often leaves out the subject that the turn before it named, so a term lends credit to pieces this far off. */
export const NEIGHBOUR_CREDIT = [1, 0.5, 0.4, 0.25, 0.2, 0.15, 0.15];
/** The credit that a question lends to the turn that answers it. */
export const ANSWER_CREDIT = 0.8;
/** Length counts only up to this many times the mean, or a long piece among short ones would never match. */
export const LONGEST_RELATIVE = 2;
/** A piece that scores less than this share of the best one is no match. */
export const LEAST_SHARE = 0.28;
/** What the best piece must score for a question, as a share of a perfect match. */
export const QUESTION_COVERAGE = 0.2;
/** A statement must match better, and by about as much as one word that was said once, so that "Go on" finds nothing. */
export const STATEMENT_COVERAGE = 0.6;
export const STATEMENT_RARITY = 0.9;
/** A term that no more than this many pieces have is rare. One that more have is a recurring subject. */
export const RARE = 4;
/** A message brings back the latest mentions of this many of its recurring subjects. */
export const SUBJECTS = 2;
/** Its known terms share this many mentions, so a question about one subject gets more of them. Each has two at least. */
export const MENTIONS = 12;
