// What no catalogue lists: how each maker's models count tokens, price media and treat their own thinking.
import { releaseOf } from './names.ts';

export type Family = 'claude' | 'openai' | 'gemini' | 'other';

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
  /** The most that an image costs at the default detail, and so the price of one whose size cannot be read. */
  readonly imageTokens: number;
  /** What a page of a PDF costs, as text and as an image together. */
  readonly pageTokens: number;
  /** Whether the provider rejects signed thinking once anything before it has changed. */
  readonly bindsThinking: boolean;
  /** Whether the model thinks when the request says nothing about thinking. */
  readonly thinksByDefault: boolean;
}

/** Without a name, the request's format is the only sign of whose model it is for. */
function familyOf(name: string | undefined, format: string): Family {
  if (name === undefined) {
    if (format === 'anthropic' || format.includes('converse')) return 'claude';
    return format === 'gemini' ? 'gemini' : 'openai';
  }
  if (/claude|^(opus|sonnet|haiku|fable)\b/.test(name)) return 'claude';
  if (/gemini/.test(name)) return 'gemini';
  return /^(gpt-|o\d|chatgpt|codex)/.test(name) ? 'openai' : 'other';
}

/** `name` is canonical. A model whose version cannot be read is taken for its family's newest. */
export function traitsOf(name: string | undefined, format: string): Traits {
  const family = familyOf(name, format);
  const version = releaseOf(name ?? '')?.version ?? Number.POSITIVE_INFINITY;
  const common = {
    family,
    sealedScale: 1,
    toolFrame: 8,
    toolPreamble: 20,
    imageTokens: 2500,
    pageTokens: 3000,
    bindsThinking: false,
  };
  if (family === 'claude') {
    // Claude 4.7 brought a finer tokenizer and larger images.
    const sizes =
      version < 4.7
        ? { tokenScale: 1.4, imageTokens: 1600, pageTokens: 3500 }
        : { tokenScale: 1.6, imageTokens: 4784, pageTokens: 4600 };
    const thinking = { bindsThinking: version > 5, thinksByDefault: version >= 5 };
    return { ...common, sealedScale: 1.7, toolFrame: 53, toolPreamble: 800, ...sizes, ...thinking };
  }
  if (family === 'gemini') return { ...common, tokenScale: 1.15, pageTokens: 1120, thinksByDefault: version >= 2.5 };
  const isO200k =
    family === 'openai' && (name === undefined || /^(gpt-(4o|4-[15]\b|5|oss)|o\d|chatgpt|codex)/.test(name));
  const thinksByDefault = family === 'openai' && /^(o\d|codex|gpt-([5-9]|oss))/.test(name ?? '');
  return { ...common, tokenScale: isO200k ? 1 : 1.15, thinksByDefault };
}

/** The most bytes that each provider's own API takes in one request body. */
export const MAX_BODY_BYTES = { anthropic: 32_000_000, openai: 512_000_000, gemini: 100_000_000 } as const;
