// Carries a conversation's estimate from one request to the next, in the conversation's record.
import * as v from 'valibot';
import type { AdapterReport } from '../../adapters/hooks.ts';
import type { Call } from '../../adapters/send.ts';
import { cachingOf } from '../../billing/caching.ts';
import { estimateOtherWay, type Setup, type Standing } from '../../billing/live.ts';
import { countFixedPart } from '../../counting/count-request.ts';
import { createCounter, modelOf } from '../../counting/counter.ts';
import { type PricedModel, type Usage, withPrices } from '../../models/prices.ts';
import type { Section } from '../../state/record.ts';

const BILL: Section<{ setup: Setup; standing?: Standing }> = {
  name: 'bill',
  schema: v.object({
    setup: v.object({
      fixedTokens: v.number(),
      keptTokens: v.number(),
      lifetime: v.picklist(['short', 'long']),
      usualScale: v.number(),
      assumesMarker: v.boolean(),
      hasOurMarkers: v.boolean(),
    }),
    standing: v.optional(
      v.object({
        at: v.number(),
        tokensBefore: v.number(),
        tokensAfter: v.number(),
        lastCut: v.number(),
        model: v.string(),
        sent: v.number(),
        largestSent: v.number(),
        other: v.number(),
        cachesHistory: v.boolean(),
      }),
    ),
  }),
  // Agents make side requests that branch off the history, and those must not displace its entry.
  most: 4,
};

/** A request that is smaller than this, and than half its budget, is too far from a cut to be worth a write. */
const WORTH_KEEPING = 20_000;

/** It holds no part of the request, which may be large. */
export interface Meter {
  readonly model: PricedModel;
  /** The requests that the other way would have made, given this one's usage. */
  otherWay(usage: Usage): readonly Usage[];
  /** Remembers the request, once its usage is final. */
  close(usage: Usage | undefined): void;
}

function setupOf({ transcript, tokenizer, options, settings }: Call): Setup {
  const counter = createCounter(tokenizer, transcript, options);
  const { keptTokens, lifetime, assumesMarker } = cachingOf(transcript, counter);
  const hasOurMarkers = assumesMarker && settings.cacheMarkers !== undefined && !settings.observe;
  return {
    fixedTokens: countFixedPart(transcript, counter),
    keptTokens,
    lifetime,
    usualScale: counter.modelTokens,
    assumesMarker,
    hasOurMarkers,
  };
}

/** `call` is the request as it reached the provider, at the time `at`. */
export function meterFor(call: Call, report: AdapterReport, at: number): Meter {
  const { record, options, transcript } = call;
  const { tokensBefore, tokensAfter, cut, budget = Number.POSITIVE_INFINITY } = report;
  const model = withPrices(modelOf(transcript, options), options.modelInfo);
  const kept = record.read(BILL).at(-1)?.value;
  // Reading the setup takes a walk through all the messages.
  const setup = kept && !cut ? kept.setup : setupOf(call);
  const request = {
    model,
    setup,
    seen: { at, tokensBefore, tokensAfter, cut, lastCut: report.cuts.at(-1) ?? 0 },
    observed: Boolean(report.observed),
    gainsTool: Boolean(transcript.tools) && options.recall !== false,
    clientLimit: options.clientLimit,
    last: kept?.standing,
  };
  const isWorthKeeping = tokensBefore > Math.min(WORTH_KEEPING, budget / 2);
  return {
    model,
    otherWay: (usage) => estimateOtherWay({ ...request, usage }).usages,
    close(usage) {
      if (!isWorthKeeping || (kept && !usage)) return;
      const standing = usage && estimateOtherWay({ ...request, usage }).standing;
      record.write(BILL, record.settled, { setup, standing });
    },
  };
}
