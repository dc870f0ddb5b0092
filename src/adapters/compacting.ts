import { compactWith } from '../fold/compact.ts';
import { MAX_BODY_BYTES } from '../models/families.ts';
import { modelFor } from '../models/model.ts';
import { o200k } from '../tokens/o200k.ts';
import type { Call, Middleware } from './send.ts';

export type CompactedCall = Call & Required<Pick<Call, 'report'>>;

/** The share of a provider's limit on a body that its messages may take. The rest is for tools, system text and JSON. */
const MESSAGES_SHARE = 0.94;

function byteLimit({ options: { model, format } }: Call): number | undefined {
  const { family } = modelFor(model, format);
  if (family === 'other') return undefined;
  return Math.round(MAX_BODY_BYTES[family === 'claude' ? 'anthropic' : family] * MESSAGES_SHARE);
}

/** The call with its request compacted into `body`. A call that has a report already is returned as it is. */
export function compacted(call: Call): CompactedCall {
  if (call.report) return call as CompactedCall;
  const { everyRequest = true, maxBytes = byteLimit(call) } = call.options;
  const options = { ...call.options, everyRequest, maxBytes };
  return { ...call, ...compactWith(o200k, call.request, options, call.additions) };
}

export const compacting: Middleware = (call, next) => next(compacted(call));
