// A pass looks at spans and returns the changes that it wants. It makes none itself.
import type { Block, Form, Level, Span } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { Context } from '../history/context.ts';
import type { Window } from '../history/window.ts';
import type { Repeats } from './repeats.ts';
import type { HostStubs } from './stubs.ts';

/** What a cut has decided to keep. The passes that lose text carry it out. */
export interface Decisions {
  /** The exchanges, replies and system messages that stay. */
  readonly spans: ReadonlySet<Span>;
  /** The blocks in the user role that stay, whether or not the exchange beside them does. */
  readonly requests: ReadonlySet<Block>;
  /** The shorter forms of those that do not stay whole. */
  readonly shortRequests: ReadonlyMap<Block, Form>;
  /** The spans in which the model's text stays whole. */
  readonly narrated: ReadonlySet<Span>;
  /** The first message of the latest steps, which stay word for word. */
  readonly wholeFrom: number;
  /** How many characters the model's other texts keep. */
  readonly opening: number;
  /** The results that step down first because their tool is called over and over. */
  readonly repetitive: ReadonlySet<Block>;
  levelOf(block: Block): Level;
}

export interface ArrivalInput {
  readonly window: Window;
  readonly context: Context;
  readonly repeats: Repeats;
  readonly stubs: HostStubs;
  /** Whether a cut is being made. Otherwise the spans have just arrived. */
  readonly isCut: boolean;
  /** Whether there has been a cut, this one included. */
  readonly wasCut: boolean;
  /** The first message that may be edited. Those before it are in a cached or signed prefix that is to hold. */
  readonly editsFrom: number;
  /** The first message of the recent turns, which a cut leaves alone. */
  readonly recentFrom: number;
}

export interface CutInput extends ArrivalInput {
  readonly plan: Decisions;
  /** What the person last asked, for excerpts to look for. */
  readonly question: string;
  /** The message before which the notes stand, if they are a result of their own. */
  readonly notesAt?: number;
}

export type Pass<Input = CutInput> = (spans: readonly Span[], input: Input) => Change[];
/** A pass that needs no plan, and so can also run as messages arrive. */
export type ArrivalPass = Pass<ArrivalInput>;

type Wanted = Change | readonly Change[] | undefined;

function add(changes: Change[], wanted: Wanted): void {
  if (!wanted) return;
  if ('kind' in wanted) changes.push(wanted);
  else for (const change of wanted) changes.push(change);
}

/** The changes that are wanted for each span. Passes run for every message, and `flatMap` would be most of their cost. */
export function changesFor(spans: readonly Span[], wanted: (span: Span) => Wanted): Change[] {
  const changes: Change[] = [];
  for (const span of spans) add(changes, wanted(span));
  return changes;
}

/** The changes that are wanted for each block. */
export function changesForBlocks(spans: readonly Span[], wanted: (block: Block, span: Span) => Wanted): Change[] {
  const changes: Change[] = [];
  for (const span of spans) for (const block of span.blocks) add(changes, wanted(block, span));
  return changes;
}
