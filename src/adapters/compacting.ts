import { runJob } from '../fold/compact.ts';
import { createJob } from '../fold/job.ts';
import { NEVER_CUT } from '../fold/result.ts';
import type { Json } from '../formats/format.ts';
import { MAX_BODY_BYTES } from '../models/families.ts';
import { modelFor } from '../models/model.ts';
import type { Call, Middleware } from './send.ts';

export type CompactedCall = Call &
  Required<Pick<Call, 'report'>> & {
    /** Whether the history is so long that the next request would be cut if the cache were cold by then. */
    readonly isWorthColdCut?: boolean;
  };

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
  const additions = { leavesRoom: true, ...call.additions };
  const { body, ...rest } = runJob(createJob(call.tokenizer, call.request, options, additions, call.transcript));
  return { ...call, body: body as Json, ...rest };
}

/** The middleware that compacts. It warns, once, of a budget that no request can meet. */
export function compacting(): Middleware {
  let hasWarned = false;
  return (given, next) => {
    const call = compacted(given);
    const { floor } = call.report;
    if (floor && NEVER_CUT.includes(floor.cause) && !hasWarned) {
      hasWarned = true;
      console.warn(`contextfold: the budget cannot be met, so requests go over it: ${floor.message}`);
    }
    return next(call);
  };
}
