// The tuned numbers of the ledger. docs/results.md has what they achieve together.

/** The kinds of memory take their shares in this order. What one cannot use goes to the next. */
export const SHARES = { reports: 0.25, lines: 0.26, code: 0.58, outputs: 0.09, remarks: 0.07 };
/** A model that can look a step up gains more from its line, so lines then take some of the share of code. */
export const LINES_WITH_RECALL = 0.42;
/** The ledger looks further back than the window does, so recency halves this many times more slowly in it. */
export const HORIZON = 5;
/** Only the most promising texts are opened: so many characters for each of the ledger's tokens. */
export const OPENED = { perToken: 4, least: 30_000 };
/** What the line of a step is worth beside others: if it may have changed something, if it had much more to tell
 * than to hear, and if a later step repeats it. */
export const CHANGE_WEIGHT = 3;
export const TELLING_WEIGHT = 3;
export const REPEAT_WEIGHT = 0.25;
/** What a line and an output are worth for their kind and size alone, however old they are. */
export const LEAST_RECENCY = 0.03;
export const LEAST_SALIENCE = 0.3;
/** An output or a remark of up to this many characters is quoted whole. A longer one gets an excerpt of half that. */
export const SHORT_TEXT = 2400;
/** A tool counts as seldom called above this rarity, which is that of a tool with four calls. */
export const RARE_TOOL = 0.5;
/** A remark with fewer characters mostly announces the next call, which its line shows anyway. */
export const SUBSTANTIAL_REMARK = 300;
/** The characters by which a request is named, and those at its end whose rare words an excerpt looks for. */
export const REQUEST_LENGTH = 60;
export const QUESTION_LENGTH = 200;
/** Shorter lines, such as `return nil`, stand in too many places to say which part of a file is meant. */
export const TELLING_LINE = 14;
/** What an excerpt is worth beside a whole output of the same size. */
export const EXCERPT_WEIGHT = 0.5;
/** A passage of a file ends at a blank line once it has the least length, and at any line once it has the most. */
export const PASSAGE = { least: 280, most: 640 };
/** What a file that the latest request has touched is worth beside another. */
export const TASK_WEIGHT = 2;
/** A step that touched this many characters of a file was less about any one of its lines. */
export const BROAD_TOUCH = 2400;
/** How much more likely to be edited next a line is if the model wrote it than if it only read it. */
export const WRITTEN_LINE_WEIGHT = 2;
