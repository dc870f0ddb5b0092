import type { Block, Cause } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { Steps } from '../history/steps.ts';
import { emptyWindow, type Window } from '../history/window.ts';
import type { ArrivalInput } from '../passes/pass.ts';
import { Repeats } from '../passes/repeats.ts';
import { HostStubs } from '../passes/stubs.ts';
import { ChatMemory } from '../recall/memory.ts';

/**
 * A cut only sets tokens aside for its ledger. The next cut would throw the text away, so it is written, within those
 * tokens, only for the request that is sent. No decision depends on whether it has been.
 */
export interface PlannedLedger {
  readonly tokens: number;
  /** How many blocks and steps there were at the cut, and the blocks that it left whole. */
  readonly blocks: number;
  readonly steps: number;
  readonly whole: ReadonlySet<Block>;
  /** Its text, and the look-ups that it was written with, as JSON. */
  written: { readonly text: string; readonly lookUps: string } | undefined;
}

/** What tells the model that something has left. */
export interface Note {
  /** It is an exchange of its own before its carrier, or opens its carrier's output, or follows its carrier's message. */
  readonly kind: 'exchange' | 'output' | 'appendix';
  readonly carrier: Block;
  /** The reference to the messages that it covers, if any has no marker of its own. */
  readonly reference: string | undefined;
  readonly ledger: PlannedLedger | undefined;
}

/** Text of ours that follows a user's message until the next cut. */
export interface Appendix {
  readonly message: number;
  /** Sealed for `APPENDIX_OWNER`, so that it is recognised in output that is fed back. */
  readonly text: string;
  readonly cause: Cause;
  /** The messages that it quotes. */
  readonly quoted?: readonly number[];
}

/** The tokens in the system and user roles, counting each request with the opening of its answer. */
export interface SpokenTokens {
  readonly all: number;
  /** Without what the host and tools have sent there. */
  readonly personal: number;
}

/** All that the fold knows at one point of its walk. */
export interface FoldState extends Window {
  /** Every block so far, whether it has left or not. */
  readonly blocks: Block[];
  readonly steps: Steps;
  readonly repeats: Repeats;
  readonly stubs: HostStubs;
  /** The message counts at which the history was cut. */
  readonly cuts: number[];
  /** The size that the last cut left, and whether that was still too large. */
  tokensAfterCut: number;
  isStuck: boolean;
  /** About how many bytes the window's text and media take. */
  bytes: number;
  note: Note | undefined;
  appendices: Appendix[];
  /** What was said in the first `memorised` blocks, and those blocks by message. */
  readonly memory: ChatMemory;
  readonly remembered: Map<number, Block[]>;
  memorised: number;
  /** The messages that are sent as the end of the one before, so that roles still alternate. */
  joined: ReadonlySet<number>;
  /** The reasoning that opened the model's current run of calls. */
  reasoning: Block | undefined;
  hasRequest: boolean;
  /** Of the whole history, and of what has been sent. */
  spoken: SpokenTokens;
  spokenSent: SpokenTokens;
}

export function emptyState(): FoldState {
  return {
    blocks: [],
    ...emptyWindow(),
    steps: new Steps(),
    repeats: new Repeats(),
    stubs: new HostStubs(),
    cuts: [],
    tokensAfterCut: 0,
    isStuck: false,
    bytes: 0,
    note: undefined,
    appendices: [],
    memory: new ChatMemory(),
    remembered: new Map(),
    memorised: 0,
    joined: new Set(),
    reasoning: undefined,
    hasRequest: false,
    spoken: { all: 0, personal: 0 },
    spokenSent: { all: 0, personal: 0 },
  };
}

/** What the passes of a cut are given. */
export function cutInput(state: FoldState, context: Context, recentFrom: number): ArrivalInput {
  const { repeats, stubs } = state;
  return { window: state, context, repeats, stubs, isCut: true, wasCut: true, editsFrom: 0, recentFrom };
}
