import { ContextfoldError } from '../errors.ts';
import type { Media, Message, Part, Transcript } from '../formats/format.ts';
import { jsonAt } from '../formats/shape.ts';
import { type Source, stringOf } from '../kernels/text-handle.ts';
import { countAt } from '../models/fields.ts';
import { type Model, modelFor } from '../models/model.ts';
import type { CompactOptions } from '../options.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { mediaTokens } from './media-tokens.ts';

/** What a provider adds to each message, and to the request as a whole, to frame it. */
export const FRAME_TOKENS = 4;

/** The one measure behind every decision and every figure in a report. */
export interface Counter {
  readonly model: Model;
  /** Whether text is counted exactly, with nothing estimated on top. */
  readonly exact: boolean;
  /** About how many of the model's tokens one of its tokens is. It is 1 for any counter but plain o200k. */
  readonly modelTokens: number;
  /** About how many of its tokens an o200k token is. */
  readonly scale: number;
  text(text: Source): number;
  /** What a part costs besides its text and media. */
  extra(part: Part): number;
  media(media: readonly Media[] | undefined): number;
  /** The instructions that a provider adds to a request with tools. */
  readonly toolPreamble: number;
}

/** The model that a request is for. */
export function modelOf(transcript: Transcript, options: Pick<CompactOptions, 'model' | 'modelInfo'>): Model {
  // An Ollama request sets its own window.
  const window = options.modelInfo?.window ?? (countAt(transcript.withMessages([]), 'options.num_ctx') || undefined);
  return modelFor(options.model ?? transcript.model, transcript.format.name, { ...options.modelInfo, window });
}

function checked(count: (text: string) => number): (text: Source) => number {
  return (text) => {
    const tokens = count(stringOf(text));
    if (Number.isFinite(tokens) && tokens >= 0) return Math.ceil(tokens);
    throw new ContextfoldError('invalid_option', 'must return a number of tokens, zero or more', { path: 'counter' });
  };
}

export function createCounter(tokenizer: Tokenizer, transcript: Transcript, options: CompactOptions): Counter {
  const { counter = 'model', engine } = options;
  const model = modelOf(transcript, options);
  const visibleOnly = counter === 'o200k';
  const {
    tokenScale: scale,
    toolFrame,
    toolPreamble,
  } = counter === 'model' ? model : { tokenScale: 1, toolFrame: 0, toolPreamble: 0 };
  const count =
    typeof counter === 'function'
      ? checked(counter)
      : (text: Source): number => Math.ceil(tokenizer.count(text, engine) * scale);
  const text = (value: Source): number => (stringOf(value) ? count(value) : 0);
  const attachment = (media: Media): number =>
    media.text ? text(media.text) : visibleOnly ? 0 : mediaTokens(media, model, tokenizer);
  return {
    model,
    exact: visibleOnly && tokenizer.exact,
    modelTokens: visibleOnly ? model.tokenScale : 1,
    scale,
    text,
    extra: ({ kind, hiddenTokens = 0 }) => {
      if (visibleOnly) return 0;
      const hidden = Math.ceil(hiddenTokens * (kind === 'thinking' ? model.sealedScale : scale));
      return hidden + (kind === 'call' || kind === 'result' ? toolFrame : 0);
    },
    media: (media) => media?.reduce((sum, entry) => sum + attachment(entry), 0) ?? 0,
    toolPreamble,
  };
}

export interface HeadCount {
  readonly system: number;
  readonly tools: number;
  readonly toolsText: string;
}

export function messageTokens({ parts }: Message, counter: Counter): number {
  let tokens = FRAME_TOKENS;
  for (const part of parts) tokens += counter.text(part.text) + counter.extra(part) + counter.media(part.media);
  return tokens;
}

/**
 * What the model reads of the messages before the provider's summary. That does not stand for system messages, nor for
 * the user's where the client has dropped the rest.
 */
function tokensAhead(transcript: Transcript, counter: Counter): number {
  const ahead = transcript.messages.slice(0, firstRead(transcript));
  const isAllRead = transcript.format.name === 'openai-responses' && ahead.every(({ role }) => role !== 'model');
  const read = isAllRead ? ahead : ahead.filter(({ role }) => role === 'system');
  return read.reduce((sum, message) => sum + messageTokens(message, counter), 0);
}

/** The tokens of what a request holds besides the messages that can be cut. */
export function countHead(transcript: Transcript, counter: Counter): HeadCount {
  const { system, tools } = transcript;
  const systemTokens = counter.text(system.join('\n'));
  const ahead = tokensAhead(transcript, counter);
  if (!tools) return { system: systemTokens + ahead, tools: 0, toolsText: '' };
  const toolsText = jsonAt(tools, 'tools');
  const both = counter.text([...system, toolsText].join('\n'));
  return { system: systemTokens + ahead, tools: both - systemTokens + counter.toolPreamble, toolsText };
}

/** Where the model starts to read: at the provider's latest summary, which stands for all before it. */
export function firstRead({ messages }: Transcript): number {
  return Math.max(
    0,
    messages.findLastIndex(({ parts }) => parts.some((part) => part.supersedes)),
  );
}

/** A count is exact only if it leaves out nothing that is priced by estimate. */
export function isExact({ messages, serverHeld }: Transcript, counter: Counter): boolean {
  return counter.exact && !serverHeld && !messages.some(({ parts }) => parts.some((part) => part.media));
}
