// The words that give the note and its ledger their structure. Every other line in them is quoted from the conversation.
import { withoutSecrets } from './secrets.ts';

export const NOTE = {
  end: 'end of notes',
  outputFollows: 'the output of this call follows',
  tookPlace: 'They did take place',
  /** How the line before a summary begins. */
  summaryStart: '\n[The block below is a summary',
} as const;

/** What opens each part of the ledger but a step's line. */
export const HEADINGS = {
  asked: 'Asked: ',
  said: 'Said: ',
  unlisted: 'Not listed: ',
  tasks: 'Task list: ',
  file: 'File: ',
  since: 'Ran since: ',
} as const;

/** What stands between a step's title and its outcome. */
export const ARROW = ' → ';
export const GAP = '…';

const REFERENCE = String.raw`m\d[\w.-]*`;
/** A step's line: its reference in brackets, and what is told of it. */
export const STEP_LINE = new RegExp(String.raw`^\[(${REFERENCE})\] (.*)`);
/** A pattern for the start of each of the ledger's own lines. */
export const OWN_LINE_START = String.raw`${Object.values(HEADINGS).join('|')}|\[${REFERENCE}\] `;

const POSING_LINE = new RegExp(
  String.raw`^[\t\p{Zs}\p{Cf}]*(?:${OWN_LINE_START}|\[contextfold|\[The block below is a summary).*`,
  'gmu',
);

/** A text without credentials, and with a gap for each line that starts like the ledger's own, so that no tool can pose as its frame. */
export const quotable = (text: string): string => withoutSecrets(text).replace(POSING_LINE, GAP);

export const withoutDoubleGaps = (lines: readonly string[]): string[] =>
  lines.filter((line, at) => line !== GAP || lines[at - 1] !== GAP);
