import type { Context } from '../history/context.ts';
import type { Files } from '../history/files.ts';
import type { Step } from '../history/step.ts';
import type { Moment } from '../salience/moment.ts';
import type { LaterCommands } from './later-commands.ts';
import type { Candidate, Selection } from './selection.ts';
import { OPENED, type SHARES } from './tuning.ts';

/** All that the sections of a ledger are written from. */
export interface Draft {
  /** The steps before the place of the notes. Nothing else is told of. */
  readonly steps: readonly Step[];
  /** Whether the request has lost a step, or some of its output. */
  isGone(step: Step): boolean;
  /** A step's reference, in brackets. */
  citation(step: Step): string;
  /** The steps that a section has told of, so that the outline can do without them. */
  readonly told: Set<Step>;
  /** The files of those steps, and of the later ones. */
  readonly files: Files;
  readonly laterCommands: LaterCommands;
  /** The request that the latest step served. */
  readonly asked: string | undefined;
  /** The messages that the model has looked up. */
  readonly lookedUp: ReadonlySet<number>;
  /** The hashes of the lines of output that the request shows. */
  readonly visibleLines: ReadonlySet<number>;
  readonly moment: Moment;
  readonly context: Context;
  /** The tokens that the ledger may take. */
  readonly tokens: number;
  /** What the ledger could hold, by the kind of memory that it serves. */
  readonly candidates: Readonly<Record<keyof typeof SHARES, Candidate[]>>;
}

/** A section adds its candidates to the draft, and returns a function that writes those that were chosen. */
export type Section = (draft: Draft) => (selection: Selection) => string[];

/** The most promising things by a cheap guess, for as long as opening them stays in proportion to the ledger's size. */
export function shortlist<Thing>(
  things: readonly Thing[],
  guess: (thing: Thing) => number,
  charactersOf: (thing: Thing) => number,
  tokens: number,
): Thing[] {
  const most = Math.max(OPENED.least, OPENED.perToken * tokens);
  const chosen: Thing[] = [];
  let left = most;
  for (const { thing } of things
    .map((each) => ({ thing: each, value: guess(each) }))
    .sort((a, b) => b.value - a.value)) {
    if (left <= 0) break;
    chosen.push(thing);
    // One huge text must not keep all others off the list.
    left -= Math.min(charactersOf(thing), most / 8);
  }
  return chosen;
}
