import { type Traits, traitsOf } from './families.ts';
import listings from './generated/listings.ts';
import type { CachePrices, Listing, Surcharge } from './listing.ts';
import { canonicalName, releaseOf } from './names.ts';

/** What a caller knows about a model. Each field overrides the table's. */
export interface ModelInfo {
  readonly window?: number;
  readonly replyTokens?: number;
  readonly tokenScale?: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
  readonly inputPrice?: number;
  readonly outputPrice?: number;
}

export interface Model extends Traits {
  /** The name under which the table lists it, or would. Absent when the request names no model. */
  readonly name: string | undefined;
  /** Whether the window comes from the table or the caller. Otherwise it is a cautious guess. */
  readonly isWindowKnown: boolean;
  /** The tokens of input and reply together. */
  readonly window: number;
  /** The most input that the provider takes, however short the reply. */
  readonly maxInput: number;
  /** How much of the window an automatic budget leaves for the reply. */
  readonly replyTokens: number;
  readonly cache: CachePrices;
  readonly surcharge: Surcharge | undefined;
}

const LONGEST_REPLY = 128_000;

let byName: Map<string, Listing> | undefined;

/** A release that is newer than the table is taken to be like the latest one of its line that the table has. */
function listingOf(name: string): Listing | undefined {
  byName ??= new Map(listings.flatMap(([names, listing]) => names.split(' ').map((each) => [each, listing])));
  const wanted = releaseOf(name);
  if (byName.has(name) || !wanted) return byName.get(name);
  let latest: { version: number; listing?: Listing } = { version: 0 };
  for (const [listed, listing] of byName) {
    const { line, version = 0 } = releaseOf(listed) ?? {};
    if (line === wanted.line && version < wanted.version && version > latest.version) latest = { version, listing };
  }
  return latest.listing;
}

function guessedWindow({ family }: Traits, format: string): number {
  if (format === 'ollama') return 32_768;
  return family === 'claude' ? 200_000 : 128_000;
}

/**
 * What is known of a model, under any provider's or gateway's name for it. It never fails: an unknown or missing name
 * gets cautious values for `format`.
 */
export function modelFor(givenName: string | undefined, format = '', info: ModelInfo = {}): Model {
  const name = givenName === undefined ? undefined : canonicalName(givenName);
  const traits = traitsOf(name, format);
  const listing = name === undefined ? undefined : listingOf(name);
  const isClaude = traits.family === 'claude';
  // Claude Code asks for the long window with this suffix. A local server's window is its own setting, not the model's.
  const listed = givenName?.endsWith('[1m]') ? 1_000_000 : format === 'ollama' ? undefined : listing?.window;
  const window = info.window ?? listed ?? guessedWindow(traits, format);
  const replyTokens = info.replyTokens ?? Math.min(LONGEST_REPLY, Math.ceil(window * (window < 200_000 ? 0.2 : 0.32)));
  // From GPT-5 on, OpenAI holds the longest reply back from the window whether or not it is asked for.
  const holdsBackReply = info.window === undefined && window > 200_000 && /^gpt-[5-9]/.test(name ?? '');
  const cache = listing?.cache ?? { read: 0.1, write: isClaude ? 1.25 : 1, longWrite: isClaude ? 2 : 1 };
  return {
    ...traits,
    name,
    tokenScale: info.tokenScale ?? traits.tokenScale,
    isWindowKnown: (info.window ?? listed) !== undefined,
    window,
    maxInput: holdsBackReply ? window - LONGEST_REPLY : window,
    replyTokens,
    cache: {
      read: info.cacheRead ?? cache.read,
      write: info.cacheWrite ?? cache.write,
      longWrite: info.cacheWrite ?? cache.longWrite,
    },
    surcharge: listing?.surcharge,
  };
}
