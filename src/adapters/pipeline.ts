// The course of one request through any adapter.
import type { FormatName, Json } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { addCacheMarkers } from './cache-markers.ts';
import { compacted, compacting } from './compacting.ts';
import { findEarlyRefusals } from './early-refusals.ts';
import type { AdapterSettings } from './options.ts';
import { answerRecall, offerRecall } from './recall/middleware.ts';
import { type Reported, reported, skip } from './reporting.ts';
import { retryRefusals } from './retry-refusals.ts';
import { type Call, compose, type Send } from './send.ts';
import { summarising } from './summaries/middleware.ts';
import { keepThinkingValid } from './thinking.ts';
import { noteUsage } from './usage.ts';

/** One request of the caller's, as a transport hands it over. */
export interface Incoming {
  readonly request: Json;
  readonly format: FormatName;
  /** The model, where the transport knows it and the request does not say. */
  readonly model?: string;
  /** Who asks, and where. The model is added to it. */
  readonly scope: string;
  readonly signal?: AbortSignal;
  readonly isReplyOpaque?: boolean;
  readonly settings: AdapterSettings;
}

/** Takes a request to the provider by `send`, and gives the reply that the caller should see. */
export type Pipeline = (incoming: Incoming, send: Send) => Promise<Reported>;

/** Make one and keep it: its middleware remembers things from one request to the next. */
export function createPipeline(): Pipeline {
  const compactAndSend = compose([
    offerRecall,
    retryRefusals(),
    summarising(),
    compacting,
    answerRecall(),
    keepThinkingValid,
    addCacheMarkers,
    findEarlyRefusals,
    noteUsage,
  ]);

  return async ({ request, format, model, scope, signal, isReplyOpaque, settings }, send) => {
    const options = { ...settings.options, format, model: settings.options.model ?? model };
    const named = typeof request.model === 'string' ? request.model : undefined;
    const call: Call = {
      request,
      body: request,
      options: { ...options, model: options.model ?? named },
      scope: `${scope} ${model ?? named}`,
      settings,
      purpose: 'reply',
      signal,
      isReplyOpaque,
      tally: { recalls: 0, summaries: 0, requests: [] },
    };
    try {
      const messages = readTranscript(request, format).messages.length;
      if (settings.observe) {
        const observed = compacted(call);
        return reported(await noteUsage(call, send), observed, messages, true, settings);
      }
      const reply = await compactAndSend(call, send);
      return reported(reply, reply.call, messages, false, settings);
    } catch (error) {
      // Once something has been sent, the fault is not one of reading the request.
      if (call.tally.requests.length) throw error;
      skip(error, settings);
      return send(call);
    }
  };
}
