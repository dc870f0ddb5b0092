// Notes the tokens that the provider says it billed for each request.
import type { Json } from '../formats/format.ts';
import type { StreamEvent } from '../formats/replies/events.ts';
import { isObject } from '../formats/shape.ts';
import { type Iteration, readIterations, readUsage } from '../models/usage.ts';
import type { Tally } from './hooks.ts';
import { type Middleware, watched } from './send.ts';

/** The usage fields in a whole reply or in one event. Ollama's and the AI SDK's are given OpenAI's names. */
function usageFieldsIn(value: Json): unknown {
  if (value.done === true) return { prompt_tokens: value.prompt_eval_count, completion_tokens: value.eval_count };
  const holder = [value.message, value.response, value.metadata].find((inner) => isObject(inner) && inner.usage);
  const usage = value.usage ?? value.usageMetadata ?? (holder as Json | undefined)?.usage;
  if (!isObject(usage) || !isObject(usage.inputTokens)) return usage;
  const { total, cacheRead, cacheWrite } = usage.inputTokens;
  return {
    prompt_tokens: total,
    prompt_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
    completion_tokens: (usage.outputTokens as Json | undefined)?.total,
    cache_creation: (usage.raw as Json | undefined)?.cache_creation,
    cacheDetails: (usage.raw as Json | undefined)?.cacheDetails,
  };
}

export type NotedRequest = Tally['requests'][number] & {
  /** The parts of `usage`, where it has more than one. */
  iterations?: Iteration[];
};

/** A stream states its usage bit by bit, and a later count replaces an earlier one. */
function noteIn(entry: NotedRequest): (value: StreamEvent) => void {
  const fields: Json = {};
  return (value) => {
    const stated = typeof value !== 'string' && usageFieldsIn(value);
    if (!isObject(stated)) return;
    for (const [name, count] of Object.entries(stated)) fields[name] = count ?? fields[name];
    entry.usage = readUsage(fields);
    const iterations = readIterations(fields);
    if (iterations.length > 1) entry.iterations = iterations;
  };
}

export const noteUsage: Middleware = async (call, next) => {
  const entry = { purpose: call.purpose };
  call.tally.requests.push(entry);
  const note = noteIn(entry);
  const reply = await next(call);
  if (reply.whole) note(reply.whole);
  return reply.stream ? { ...reply, stream: watched(reply.stream, note) } : reply;
};
