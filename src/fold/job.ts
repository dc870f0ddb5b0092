import { resolveLimit } from '../counting/budget.ts';
import { countHead, FRAME_TOKENS, firstRead, type HeadCount } from '../counting/counter.ts';
import type { Part, Transcript } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { type Context, createContext, instrumentsFor, settingsFor } from '../history/context.ts';
import type { LookUp } from '../history/look-up.ts';
import { pinnedParts } from '../history/pins.ts';
import { Text } from '../history/text.ts';
import { type Grouping, groupMessages } from '../history/units.ts';
import { type CompactOptions, checkCompactOptions } from '../options.ts';
import { offersRecall } from '../text/markers.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { optionsForPieces } from './renumber.ts';

/** What an adapter adds to each request from the first cut on. */
export interface Additions {
  /** The adapter offers the recall tool, so markers name it. */
  readonly offersRecall?: boolean;
  /** How many tokens of the budget the fold leaves free for the adapter. It must not change within a conversation. */
  reserve?(budget: number): number;
  /** A fenced summary to place after the note. It takes reserved room, and moves no cut. */
  readonly summary?: string;
  /** Numbers of messages. The provider's cache had certainly expired for the first request that had so many. */
  readonly coldAt?: readonly number[];
  /** The conversation buys the cache's short lifetime, which makes cuts cheaper. A change moves past cuts. */
  readonly isCacheBrief?: boolean;
  /** Where the budget cannot be met anyway, the history gets room to work in. */
  readonly leavesRoom?: boolean;
  /** The look-ups that the adapter has answered and the caller's history does not show, oldest first. */
  readonly lookUps?: readonly LookUp[];
  /** Where the request is only part of a history: each message's index in that, with which quotes are labelled. */
  readonly places?: readonly number[];
}

/** One request, read and checked, with all that is fixed for the length of a call. */
export interface Job extends Grouping {
  readonly request: unknown;
  readonly tokenizer: Tokenizer;
  readonly options: CompactOptions;
  readonly transcript: Transcript;
  readonly context: Context;
  readonly pinned: ReadonlySet<Part>;
  readonly head: HeadCount;
  /** System text, tools and the request's own frame. */
  readonly headTokens: number;
  readonly summary: string | undefined;
  readonly cutAt: readonly number[];
  readonly coldAt: readonly number[];
  readonly lookUps: readonly LookUp[];
  readonly places: readonly number[] | undefined;
  /** The texts that `textOf` has given, by message and part. */
  readonly texts: Text[][];
}

/** The text of a part. It is the same object each time, so that it is measured once. */
export function textOf({ texts, transcript, context }: Job, message: number, index: number): Text {
  texts[message] ??= transcript.messages[message].parts.map(({ text }) => new Text(text, context));
  return texts[message][index] ?? new Text('', context);
}

/** A caller that has read the request already gives that as `read`. */
export function createJob(
  tokenizer: Tokenizer,
  request: unknown,
  rawOptions: unknown,
  additions: Additions = {},
  read?: Transcript,
): Job {
  const given = checkCompactOptions(rawOptions);
  const transcript = read ?? readTranscript(request, given.format);
  const options = optionsForPieces(transcript, given);
  const instruments = instrumentsFor(tokenizer, transcript, options);
  const head = countHead(transcript, instruments.counter);
  const grouping = groupMessages(transcript.messages, firstRead(transcript), options.notices);
  const settings = settingsFor(transcript, options, instruments.counter, head, {
    canRecall: Boolean(additions.offersRecall) || offersRecall(head.toolsText),
    isCacheBrief: additions.isCacheBrief,
  });
  const reserve = Math.ceil((settings.budget && additions.reserve?.(settings.budget)) ?? 0);
  const ceiling = additions.leavesRoom ? resolveLimit('auto', transcript, instruments.counter, head) : undefined;
  return {
    request,
    ...grouping,
    tokenizer,
    options,
    transcript,
    context: createContext(instruments, { ...settings, reserve, ceiling }, transcript),
    pinned: pinnedParts(transcript.messages, grouping, options),
    head,
    summary: additions.summary,
    cutAt: options.cutAt ?? [],
    coldAt: additions.coldAt ?? [],
    lookUps: additions.lookUps ?? [],
    places: additions.places,
    texts: [],
    headTokens: head.system + head.tools + FRAME_TOKENS,
  };
}
