import { resolveLimit } from '../counting/budget.ts';
import { type Counter, createCounter, type HeadCount } from '../counting/counter.ts';
import type { Message, Transcript } from '../formats/format.ts';
import { isObject } from '../formats/shape.ts';
import { automaticKeep, type Pricing, pricingOf } from '../models/budget.ts';
import type { CompactOptions } from '../options.ts';
import type { PassName } from '../report.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import type { Instruments } from './text.ts';

export interface Weights {
  readonly recency: number;
  readonly relevance: number;
  readonly utility: number;
  readonly redundancy: number;
}

/** All that steers a fold besides the messages, as plain data: equal settings and messages give equal output. */
export interface Settings {
  readonly budget: number | undefined;
  /** Given under an automatic budget, which also cuts where that lowers the bill. */
  readonly pricing: Pricing | undefined;
  /** How far a request may go beyond a budget that cannot be met. Without it, such a request is cut to its floor. */
  readonly ceiling: number | undefined;
  readonly maxBytes: number | undefined;
  readonly since: number;
  readonly everyRequest: boolean;
  readonly goal: string | undefined;
  readonly notices: readonly string[];
  readonly disable: readonly PassName[];
  readonly keep: number;
  /** The tokens that a cut tries to leave for the ledger, even if that is more than `keep` gives. */
  readonly leastLedger: number;
  readonly ledgerShare: number;
  readonly recent: number;
  readonly halfLife: number;
  readonly duplicateThreshold: number;
  readonly weights: Weights;
  readonly bindsThinking: boolean;
  readonly serverHeld: boolean;
  readonly canRecall: boolean;
  /** Whether chat memory quotes turns that have left. */
  readonly remembers: boolean;
  /** The tokens that every request leaves free from the first cut on, for what an adapter adds. */
  readonly reserve: number;
}

export interface Context extends Instruments, Settings {
  runs(pass: PassName): boolean;
  /** What the request says of a tool, or nothing. */
  describe(tool: string): string | undefined;
}

/**
 * Messages without a model's name are taken to be for a current Claude if they hold its signed thinking. With
 * `everyRequest` that has to be settled before any thinking comes, so then they always are.
 */
export function binds(
  { format, messages }: Pick<Transcript, 'format' | 'messages'>,
  { model }: Pick<Counter, 'model'>,
  everyRequest = false,
): boolean {
  if (model.name !== undefined) return model.bindsThinking;
  const isSigned = ({ parts }: Message): boolean => parts.some((part) => part.signed);
  if (format.name === 'anthropic' || format.name === 'bedrock-converse') return everyRequest || messages.some(isSigned);
  // The AI SDK files a signature under the name of the provider that made it.
  const isClaudes = (block: unknown): boolean =>
    isObject(block) && isObject(block.providerOptions) && 'anthropic' in block.providerOptions;
  return messages.some((message) => isSigned(message) && [message.raw.content].flat().some(isClaudes));
}

/** A ledger gains ever less from more room, so a cut leaves a smaller share of a large budget filled. */
const defaultKeep = (budget = 0): number => Math.max(0.3, 0.51 * Math.min(1, Math.fround((32_000 / budget) ** 0.16)));
/** With a small budget the opposite holds: a cut costs little, and a ledger this small is still short of the essentials. */
const LEAST_LEDGER = 5000;

export function settingsFor(
  transcript: Transcript,
  options: CompactOptions,
  counter: Counter,
  head: HeadCount,
  { canRecall, isCacheBrief }: { readonly canRecall: boolean; readonly isCacheBrief?: boolean },
): Settings {
  const { recency = 1, relevance = 0.5, utility = 0.5, redundancy = 1 } = options.weights ?? {};
  const budget = options.budget && resolveLimit(options.budget, transcript, counter, head, options.clientLimit);
  const isAutomatic = options.budget === 'auto';
  return {
    budget,
    pricing: isAutomatic ? pricingOf(counter.model, counter.modelTokens, isCacheBrief) : undefined,
    ceiling: undefined,
    maxBytes: options.maxBytes,
    since: options.since ?? 0,
    everyRequest: options.everyRequest ?? false,
    goal: options.goal,
    notices: options.notices ?? [],
    disable: options.disable ?? [],
    keep: options.keep ?? (budget && isAutomatic ? automaticKeep(budget * counter.modelTokens) : defaultKeep(budget)),
    leastLedger: options.keep === undefined ? LEAST_LEDGER : 0,
    ledgerShare: options.ledgerShare ?? 1,
    recent: options.recent ?? 2,
    halfLife: options.halfLife ?? 12,
    duplicateThreshold: options.duplicateThreshold ?? 0.8,
    weights: { recency, relevance, utility, redundancy },
    bindsThinking: binds(transcript, counter, options.everyRequest),
    serverHeld: transcript.serverHeld,
    canRecall,
    remembers: options.recall ?? true,
    reserve: 0,
  };
}

export function instrumentsFor(tokenizer: Tokenizer, transcript: Transcript, options: CompactOptions): Instruments {
  return { counter: createCounter(tokenizer, transcript, options), kernels: tokenizer.kernelsFor(options.engine) };
}

export function createContext({ counter, kernels }: Instruments, settings: Settings, transcript: Transcript): Context {
  const { disable } = settings;
  let descriptions: ReadonlyMap<string, string> | undefined;
  const describe = (tool: string): string | undefined => {
    descriptions ??= transcript.toolDescriptions();
    return descriptions.get(tool);
  };
  return { counter, kernels, ...settings, runs: (pass) => !disable.includes(pass), describe };
}
