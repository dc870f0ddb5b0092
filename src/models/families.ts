// What no catalogue lists: how each maker's models count tokens, price media and treat their own thinking.
import { releaseOf } from './names.ts';

export type Family = 'claude' | 'openai' | 'gemini' | 'other';

/** An image costs a token for each square of 28 pixels, within these bounds. */
export interface ImagePrices {
  readonly least: number;
  /** Larger images are scaled down. It is also the price of an image whose size cannot be read. */
  readonly most: number;
  /** The same at OpenAI's `detail: "original"`. */
  readonly mostAtOriginal: number;
  readonly isOriginalByDefault?: boolean;
}

export interface Traits {
  readonly family: Family;
  /** The model's tokens for each o200k token. Only OpenAI publishes its tokenizer, so the others are set high. */
  readonly tokenScale: number;
  /** The model's tokens for each six characters of encrypted reasoning. Claude bills one for about three and a half. */
  readonly sealedScale: number;
  /** The tokens of markup around a tool call, and around a result. */
  readonly toolFrame: number;
  /** The tokens of the instructions that the provider adds to a request with tools. */
  readonly toolPreamble: number;
  readonly images: ImagePrices;
  /** What a page of a PDF costs, as text and as an image together. */
  readonly pageTokens: number;
  /** Whether the provider rejects signed thinking once anything before it has changed. */
  readonly bindsThinking: boolean;
  /** Whether the model thinks when the request says nothing about thinking. */
  readonly thinksByDefault: boolean;
}

const CLAUDE_FORMATS = ['anthropic', 'bedrock-converse'];
/** Other makers, whose models are also served in those formats. */
const OTHER_MAKERS = /deepseek|qwen|glm|kimi|minimax|llama|tral|nova|grok|gemma|command/;

/** Without a name, the request's format is the only sign of whose model it is for. */
function familyOf(name: string | undefined, format: string): Family {
  if (name === undefined) {
    if (CLAUDE_FORMATS.includes(format)) return 'claude';
    return format === 'gemini' ? 'gemini' : 'openai';
  }
  if (/claude|^(opus|sonnet|haiku|fable)\b/.test(name)) return 'claude';
  if (/gemini/.test(name)) return 'gemini';
  return /^(gpt-|o\d|chatgpt|codex)/.test(name) ? 'openai' : 'other';
}

const imagesUpTo = (most: number, least = 260): ImagePrices => ({ least, most, mostAtOriginal: most });

const UNKNOWN: Traits = {
  family: 'other',
  tokenScale: 1.15,
  sealedScale: 1,
  toolFrame: 8,
  toolPreamble: 20,
  images: imagesUpTo(3000),
  pageTokens: 3000,
  bindsThinking: false,
  thinksByDefault: false,
};

/** What sets each family apart, by the model's version and name. */
const FAMILIES: Record<Family, (version: number, name?: string) => Partial<Traits>> = {
  claude: (version) => ({
    // Claude 4.7 brought a finer tokenizer and larger images.
    ...(version < 4.7
      ? { tokenScale: 1.4, images: imagesUpTo(1600), pageTokens: 4200 }
      : { tokenScale: 1.6, images: imagesUpTo(4784), pageTokens: 4800 }),
    sealedScale: 1.7,
    toolFrame: 53,
    toolPreamble: 800,
    bindsThinking: version > 5,
    thinksByDefault: version >= 5,
  }),
  openai: (version, name) => ({
    ...((name === undefined || /^(gpt-(4o|4-[15]\b|5|oss)|o\d|chatgpt|codex)/.test(name)) && { tokenScale: 1 }),
    images: { ...UNKNOWN.images, mostAtOriginal: 13_000, isOriginalByDefault: version >= 5.5 && version < 10 },
    thinksByDefault: /^(o\d|codex|gpt-([5-9]|oss))/.test(name ?? ''),
  }),
  // From Gemini 3 on, even a small image is billed at a fixed size.
  gemini: (version) => ({
    images: imagesUpTo(3000, version >= 3 ? 1120 : 260),
    pageTokens: 1500,
    thinksByDefault: version >= 2.5,
  }),
  other: () => ({}),
};

/** `name` is canonical. A model whose version cannot be read is taken for its family's newest. */
export function traitsOf(name: string | undefined, format: string): Traits {
  const family = familyOf(name, format);
  const version = releaseOf(name ?? '')?.version ?? Number.POSITIVE_INFINITY;
  // A name of the caller's own, such as a deployment's, may well stand for Claude. It is counted as the newest, but its
  // thinking is left alone, since other models refuse a request without it.
  if (family === 'other' && CLAUDE_FORMATS.includes(format) && !OTHER_MAKERS.test(name ?? ''))
    return { ...traitsOf(undefined, format), family, bindsThinking: false, thinksByDefault: false };
  return { ...UNKNOWN, family, ...FAMILIES[family](version, name) };
}

/** The most bytes that each provider's own API takes in one request body. */
export const MAX_BODY_BYTES = { anthropic: 32_000_000, openai: 512_000_000, gemini: 100_000_000 } as const;
