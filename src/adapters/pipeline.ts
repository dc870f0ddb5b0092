// The course of one request through any adapter.
import type { FormatName, Json, Transcript } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { Copies } from '../state/copies.ts';
import { ConversationRecord } from '../state/record.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { addCacheMarkers } from './cache-markers.ts';
import { cutWhenCold, noteCacheUse, noteSending, withColdPoints } from './cold-cuts.ts';
import { compacted, compacting } from './compacting.ts';
import { findEarlyRefusals } from './early-refusals.ts';
import { endUserOf } from './end-user.ts';
import type { AdapterSettings } from './options.ts';
import { answerRecall, offerRecall } from './recall/middleware.ts';
import { announceCut, type Reported, randomId, reported, skip } from './reporting.ts';
import { retryRefusals } from './retry-refusals.ts';
import { type Call, compose, type Middleware, type Send } from './send.ts';
import { summarising } from './summaries/middleware.ts';
import { keepThinkingValid } from './thinking.ts';
import { noteUsage } from './usage.ts';

/** One request of the caller's, as a transport hands it over. */
export interface Incoming {
  readonly request: Json;
  readonly format: FormatName;
  /** The model, where the transport knows it and the request does not say. */
  readonly model?: string;
  /** Who asks, and where. Nothing that is remembered in one scope is used in another. */
  readonly scope: string;
  /** The person or thread behind the request, where the transport knows better than the request does. */
  readonly endUser?: string;
  /** The caller's own name for the request. */
  readonly requestId?: string;
  readonly signal?: AbortSignal;
  readonly isReplyOpaque?: boolean;
  readonly settings: AdapterSettings;
}

/** Takes a request to the provider by `send`, and gives the reply that the caller should see. */
export type Pipeline = (incoming: Incoming, send: Send) => Promise<Reported>;

/** A request that cannot be read still goes to the provider, as a call with no messages of which we know. */
function tryToRead(request: Json, format: FormatName): { transcript: Transcript; fault?: unknown } {
  try {
    return { transcript: readTranscript(request, format) };
  } catch (fault) {
    return { transcript: readTranscript([], format), fault };
  }
}

/** Holds a reply back until the store has what was written for it, since the next request may go to another instance. */
const saveRecord: Middleware = async (call, next) => {
  const { record, settings } = call;
  const reply = await next(call);
  const { stream } = reply;
  if (!settings.state) return reply;
  await record.saved();
  return { ...reply, stream: stream && { ...stream, read: () => stream.read().finally(() => record.saved()) } };
};

/** Make one and keep it: it holds the records of conversations from one request to the next. */
export function createPipeline(tokenizer: Tokenizer): Pipeline {
  const compactAndSend = compose([
    saveRecord,
    cutWhenCold,
    offerRecall,
    retryRefusals(),
    summarising(),
    compacting(),
    answerRecall,
    announceCut,
    keepThinkingValid,
    addCacheMarkers,
    findEarlyRefusals,
    noteCacheUse,
    noteUsage,
  ]);

  const copies = new Copies();

  return async (incoming, send) => {
    const { request, format, model, scope, signal, isReplyOpaque, settings } = incoming;
    const waitUntil = settings.waitUntil ?? (() => {});
    const named = model ?? (typeof request.model === 'string' ? request.model : undefined);
    const { transcript, fault } = tryToRead(request, format);
    const endUser = incoming.endUser ?? endUserOf(request);
    const record = ConversationRecord.of({ copies, store: settings.state, waitUntil }, { scope, endUser }, transcript);
    const call: Call = {
      request,
      transcript,
      body: request,
      options: { ...settings.options, format, model: settings.options.model ?? named },
      settings,
      tokenizer,
      scope: `${scope} ${named}`,
      endUser,
      requestId: incoming.requestId ?? randomId(),
      record,
      waitUntil,
      purpose: 'reply',
      signal,
      isReplyOpaque,
      tally: { recalls: 0, summaries: 0, requests: [] },
    };
    try {
      if (fault) throw fault;
      await record.load();
      const messages = transcript.messages.length;
      if (settings.observe) {
        // The plan leaves free what a real run would, and the request goes out as it came.
        return await offerRecall(call, async (offered) => {
          const observed = compacted(withColdPoints(offered));
          noteSending(observed);
          return reported(await noteUsage(call, send), observed, messages, true, settings);
        });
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
