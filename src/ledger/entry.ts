// The ledger is a list of entries. Each has a heading, and may quote passages and list names under it.
import type { Block, Form } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import type { Moment, Salience } from '../salience/salience.ts';
import type { Usage } from '../salience/usage.ts';
import type { Passage } from './passages.ts';
import type { WorkRecord } from './record.ts';

export interface Entry {
  /** Its first lines: what it is about, and how that ended. */
  readonly heading: string;
  /** Entries are written in this order. */
  readonly order: number;
  /** The entries that are written whenever it is: the request that it served, and the later success of what failed. */
  readonly needs?: readonly (Entry | undefined)[];
  /** What it could quote, in order. */
  passages: readonly Passage[];
}

/** An entry's heading, or one of its passages, that the ledger could hold. */
export interface Candidate {
  readonly entry: Entry;
  readonly passage?: number;
  /** What it is worth for its size. Higher values are taken first. */
  readonly value: number;
}

/** The candidates by the kind of memory that they serve. Each kind has a share of the ledger. */
export interface Candidates {
  /** What others told the agent, and it could not fetch again: answers, reports, and its own task list. */
  readonly reports: Candidate[];
  /** What was changed, and what still fails. */
  readonly essential: Candidate[];
  /** The rest of the account: what the agent said and ran. */
  readonly account: Candidate[];
  /** The text of the files that are being worked on. */
  readonly code: Candidate[];
  /** Passages and records from other output. */
  readonly findings: Candidate[];
}

/** All that a ledger is written from. */
export interface Sources {
  readonly record: WorkRecord;
  readonly usage: Usage;
  readonly moment: Moment;
  readonly context: Context;
  /** The blocks that the cut left in the request, as it left them. */
  readonly visible: ReadonlyMap<Block, Form>;
}

export interface Draft extends Sources {
  /** The tokens that the ledger may take. */
  readonly tokens: number;
  /** The hashes of the lines that the request shows. */
  readonly visibleLines: ReadonlySet<number>;
  readonly candidates: Candidates;
  /** The entry under which each block's names are listed. */
  readonly entryOf: Map<Block, Entry>;
  measured(text: string): Text;
}

/** Even what has no salience is worth a little, so that its kind still decides among such things. */
const LEAST_SALIENCE = 0.05;

/** A candidate's value: its salience, times what things of its kind are worth beside others. */
export const valueFrom = ({ score }: Salience, kindWeight: number): number =>
  kindWeight * (LEAST_SALIENCE + Math.max(0, score));

/** A passage this short with nothing exact in it is mostly a courtesy. */
const SHORT_PASSAGE = 100;
const RULE = /\b(must|never|always|required?s?|only|do not|should|default)\b|必须|禁止|必ず/i;

/** How much a passage of prose is likely to settle: more if it has names or figures or lays down a rule, less if it asks. */
export function substanceOf({ value, scan }: Text): number {
  const isExact = scan.names.length > 0 || /\d/.test(value);
  return (
    (isExact ? 1 : value.length < SHORT_PASSAGE ? 0.15 : 0.5) *
    (RULE.test(value) ? 1.5 : 1) *
    (/[?？](\s|$)/.test(value) ? 0.4 : 1)
  );
}

/** Whether the request already shows all of a text's lines. */
export const isVisible = ({ scan: { lines } }: Text, { visibleLines }: Draft): boolean =>
  lines.every((line) => line === 0 || visibleLines.has(line));
