import { countHead, FRAME_TOKENS, firstRead, type HeadCount } from '../counting/counter.ts';
import type { Part, Transcript } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { type Context, createContext, instrumentsFor, settingsFor } from '../history/context.ts';
import { pinnedParts } from '../history/pins.ts';
import { type Grouping, groupMessages } from '../history/units.ts';
import { type CompactOptions, checkCompactOptions } from '../options.ts';
import { offersRecall } from '../text/markers.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';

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
}

export function createJob(tokenizer: Tokenizer, request: unknown, rawOptions: unknown): Job {
  const options = checkCompactOptions(rawOptions);
  const transcript = readTranscript(request, options.format);
  const instruments = instrumentsFor(tokenizer, transcript, options);
  const head = countHead(transcript, instruments.counter);
  const grouping = groupMessages(transcript.messages, firstRead(transcript));
  const settings = settingsFor(transcript, options, offersRecall(head.toolsText));
  return {
    ...grouping,
    request,
    tokenizer,
    options,
    transcript,
    context: createContext(instruments, settings),
    pinned: pinnedParts(transcript.messages, grouping, options),
    head,
    headTokens: head.system + head.tools + FRAME_TOKENS,
  };
}
