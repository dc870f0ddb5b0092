import { compactWith } from '../fold/compact.ts';
import { o200k } from '../tokens/o200k.ts';
import type { Call, Middleware } from './send.ts';

export type CompactedCall = Call & Required<Pick<Call, 'report'>>;

/** The call with its request compacted into `body`. A call that has a report already is returned as it is. */
export function compacted(call: Call): CompactedCall {
  if (call.report) return call as CompactedCall;
  const options = { ...call.options, everyRequest: call.options.everyRequest ?? true };
  return { ...call, ...compactWith(o200k, call.request, options, call.additions) };
}

export const compacting: Middleware = (call, next) => next(compacted(call));
