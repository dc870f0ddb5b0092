import { ContextfoldError } from '../errors.ts';
import type { Media, Part, Transcript } from '../formats/format.ts';
import { jsonAt } from '../formats/shape.ts';
import { claudeVersion, isClaude } from '../formats/thinking.ts';
import type { CompactOptions } from '../options.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';

/** What a provider adds to each message, and to the request as a whole, to frame it. */
export const FRAME_TOKENS = 4;

/** The one measure behind every decision and every figure in a report. */
export interface Counter {
  /** Whether text is counted exactly, with nothing estimated on top. */
  readonly exact: boolean;
  /** About how many of its tokens an o200k token is. */
  readonly scale: number;
  text(text: string): number;
  /** What a part costs besides its text and media. */
  extra(part: Part): number;
  media(media: readonly Media[] | undefined): number;
  /** The instructions that a provider adds to a request with tools. */
  readonly toolPreamble: number;
}

interface Rates {
  /** The model's tokens for each o200k token. */
  readonly scale: number;
  /** The markup around a call or a result. */
  readonly toolFrame: number;
  readonly toolPreamble: number;
}

/** Only OpenAI publishes its tokenizer, so the other rates are the high end of what has been reported. */
function ratesFor(model: string | undefined, format: string): Rates {
  if (model === undefined ? format === 'anthropic' : isClaude(model)) {
    const isOlder = (claudeVersion(model ?? '') ?? Number.POSITIVE_INFINITY) < 4.7;
    return { scale: isOlder ? 1.2 : 1.55, toolFrame: 20, toolPreamble: 800 };
  }
  const isO200k =
    model === undefined ? format !== 'gemini' : /(^|\/)(gpt-(4o|4\.|5|oss)|o\d|chatgpt|codex)/.test(model);
  return { scale: isO200k ? 1 : 1.15, toolFrame: 8, toolPreamble: 20 };
}

function checked(count: (text: string) => number): (text: string) => number {
  return (text) => {
    const tokens = count(text);
    if (Number.isFinite(tokens) && tokens >= 0) return Math.ceil(tokens);
    throw new ContextfoldError('invalid_option', 'must return a number of tokens, zero or more', { path: 'counter' });
  };
}

export function createCounter(tokenizer: Tokenizer, transcript: Transcript, options: CompactOptions): Counter {
  const { counter = 'model', engine } = options;
  const rates = ratesFor(options.model ?? transcript.model, transcript.format.name);
  const visibleOnly = counter === 'o200k';
  const { scale, toolFrame, toolPreamble } = counter === 'model' ? rates : { scale: 1, toolFrame: 0, toolPreamble: 0 };
  const count =
    typeof counter === 'function'
      ? checked(counter)
      : (text: string): number => Math.ceil(tokenizer.count(text, engine) * scale);
  const text = (value: string): number => (value ? count(value) : 0);
  const mediaTokens = (media: Media): number => (media.text ? text(media.text) : visibleOnly ? 0 : media.tokens);
  return {
    exact: visibleOnly && tokenizer.exact,
    scale,
    text,
    extra: ({ kind, hiddenTokens = 0 }) =>
      visibleOnly ? 0 : hiddenTokens + (kind === 'call' || kind === 'result' ? toolFrame : 0),
    media: (media) => media?.reduce((sum, entry) => sum + mediaTokens(entry), 0) ?? 0,
    toolPreamble,
  };
}

export interface HeadCount {
  readonly system: number;
  readonly tools: number;
  readonly toolsText: string;
}

/** The tokens of what a request holds besides its messages. */
export function countHead({ system, tools }: Transcript, counter: Counter): HeadCount {
  const systemTokens = counter.text(system.join('\n'));
  if (!tools) return { system: systemTokens, tools: 0, toolsText: '' };
  const toolsText = jsonAt(tools, 'tools');
  const both = counter.text([...system, toolsText].join('\n'));
  return { system: systemTokens, tools: both - systemTokens + counter.toolPreamble, toolsText };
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
