// After a refusal that a different request can mend, sends once more, and remembers the remedy for later requests.
import { CLIENT_MARGIN } from '../counting/budget.ts';
import { createCounter } from '../counting/counter.ts';
import { readTranscript } from '../formats/read.ts';
import { causeOf, type RefusalCause } from '../formats/replies/refusals.ts';
import type { Report } from '../report.ts';
import { Recent } from '../state/recent.ts';
import { RECORD_LIFETIME_MS } from '../state/store.ts';
import { compacted } from './compacting.ts';
import { LearnedLimits, type Limits } from './learned-limits.ts';
import type { Call, Middleware, Reply } from './send.ts';

/** Allows for the error in scaling our count to the provider's. */
const OVERFLOW_MARGIN = 0.9;
/** Thinking that is refused again within this many messages is not from a join: the prefix keeps changing. */
const RELAPSE_MESSAGES = 24;
/** For how many messages thinking then stays out, before it is tried again. */
const RESPITE_MESSAGES = 128;
const MOST_HOSTS = 4096;

const hasThinking = ({ body, options }: Call): boolean =>
  readTranscript(body, options.format).messages.some(({ parts }) => parts.some(({ kind }) => kind === 'thinking'));

/** The limits under which the request that was `refused` might be accepted. It has `count` messages. */
function tightened(limits: Limits, cause: RefusalCause, refused: Call, count: number): Limits {
  const { thinkingEnd } = limits;
  const { tokensAfter, bindsThinking } = refused.report as Report;
  const throughNow = Math.max(count, thinkingEnd ?? 0);
  switch (cause.kind) {
    case 'overflow': {
      const budget = Math.max(1, Math.floor(tokensAfter * cause.share * OVERFLOW_MARGIN));
      // A new budget moves past cuts, which unbinds thinking, and there is no third attempt.
      return { budget, thinkingEnd: bindsThinking && !refused.dropsBlocks ? throughNow : thinkingEnd };
    }
    case 'thinking': {
      const isRelapse = thinkingEnd !== undefined && count > thinkingEnd && count <= thinkingEnd + RELAPSE_MESSAGES;
      return { ...limits, thinkingEnd: isRelapse ? count + RESPITE_MESSAGES : throughNow };
    }
    case 'drop-block':
      return { ...limits, thinkingEnd: throughNow };
  }
}

/** The call's options, with requests held to `budget`. An automatic budget goes on cutting earlier where that pays. */
function heldTo(budget: number, { options, tokenizer, transcript }: Call): Call['options'] {
  const { budget: given, clientLimit = Number.POSITIVE_INFINITY } = options;
  if (given !== 'auto') return typeof given === 'number' && given <= budget ? options : { ...options, budget };
  const { modelTokens } = createCounter(tokenizer, transcript, options);
  return { ...options, clientLimit: Math.min(clientLimit, Math.ceil((budget * modelTokens) / CLIENT_MARGIN)) };
}

export function retryRefusals(): Middleware {
  const learned = new LearnedLimits();
  // The scopes whose host refused `drop_block`. That is a fact about the host, and so is in no conversation's record.
  const strictHosts = new Recent<true>(MOST_HOSTS, RECORD_LIFETIME_MS);

  function limited(call: Call, { budget, thinkingEnd }: Limits): Call {
    // This budget is the provider's own limit, so no request may go over it for the sake of room to work in.
    const held = budget && { options: heldTo(budget, call), additions: { ...call.additions, leavesRoom: false } };
    return { ...call, ...held, thinkingEnd, refusesDropBlock: strictHosts.get(call.scope) };
  }

  /** The limits that answer a refusal, if any do. They are remembered for later requests. */
  function learn(call: Call, limits: Limits, reply: Reply): { limits: Limits; kind: RefusalCause['kind'] } | undefined {
    const cause = reply.refusal && causeOf(reply.refusal);
    const refused = reply.call;
    if (!cause || (cause.kind === 'drop-block' && !refused.dropsBlocks)) return undefined;
    if (cause.kind === 'thinking' && !hasThinking(refused)) return undefined;
    if (cause.kind === 'drop-block') strictHosts.set(call.scope, true);
    const { messages } = call.transcript;
    const remedy = { limits: tightened(limits, cause, refused, messages.length), kind: cause.kind };
    if (cause.kind === 'overflow') {
      const { report } = compacted(limited(call, remedy.limits));
      if (report.tokensAfter >= (refused.report as Report).tokensAfter) return undefined;
      // A budget that could not be met, as after one huge paste, must not hold the conversation down afterwards.
      if (!report.fits) return remedy;
    }
    learned.keep(call, remedy.limits);
    return remedy;
  }

  return async (call, next) => {
    const limits = learned.of(call);
    const reply = await next(limited(call, limits));
    const remedy = learn(call, limits, reply);
    if (!remedy) return reply;
    reply.stream?.cancel();
    call.tally.recovered = remedy.kind;
    const second = await next(limited(call, remedy.limits));
    // A second refusal goes to the caller, but their next request can profit from it.
    learn(call, remedy.limits, second);
    return second;
  };
}
