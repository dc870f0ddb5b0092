// The course of one request through any adapter: compact, send, and after a refusal that can be mended, send once more.
import { ContextfoldError } from '../errors.ts';
import type { Json, Message } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { compact } from '../index.ts';
import type { CompactOptions } from '../options.ts';
import type { Compacted } from '../report.ts';
import type { Lesson, Lessons } from './lessons.ts';
import type { Hooks } from './options.ts';
import { type Rejection, readRejection } from './rejections.ts';
import { stripThinking } from './strip-thinking.ts';

export interface Call<Reply> extends Hooks {
  readonly request: Json;
  readonly options: CompactOptions;
  readonly lessons: Lessons;
  /** Who asks which model where. Nothing learnt in one scope is applied in another. */
  readonly scope: string;
  /** The body with a plea to drop unbound thinking and not fail, or nothing if its settings rule that out. */
  withDropBlock(body: Json): Json | undefined;
  send(body: Json, dropsBlocks: boolean): Promise<Reply>;
  /** The text of a reply that refuses the request itself. */
  refusalOf(reply: Reply): Promise<string | undefined> | string | undefined;
}

interface Attempt extends Compacted<Json> {
  readonly lesson: Lesson;
  readonly dropsBlocks: boolean;
}

/** Room for the error in scaling our count to the provider's. */
const OVERFLOW_MARGIN = 0.9;
/** Thinking that is refused again within this many messages is not from a join: the prefix keeps changing. */
const RELAPSE_MESSAGES = 24;
/** For how many messages thinking then stays out, before it is tried again. */
const RESPITE_MESSAGES = 128;

function prepare<Reply>(call: Call<Reply>, lesson: Lesson): Attempt {
  const given = call.options.budget;
  const budget = typeof given === 'number' ? Math.min(given, lesson.budget ?? given) : (lesson.budget ?? given);
  const options = { ...call.options, everyRequest: call.options.everyRequest ?? true, budget };
  const folded = compact(call.request, options);
  const { body, report } = lesson.thinkingEnd ? stripThinking(folded, lesson.thinkingEnd, options) : folded;
  const asksToDrop = report.bindsThinking && call.lessons.allowsDropBlock(call.scope);
  const dropping = asksToDrop ? call.withDropBlock(body) : undefined;
  return { body: dropping ?? body, report, lesson, dropsBlocks: dropping !== undefined };
}

function lessonOf(rejection: Rejection, { lesson, report, dropsBlocks }: Attempt, count: number): Lesson {
  const { thinkingEnd } = lesson;
  const throughNow = Math.max(count, thinkingEnd ?? 0);
  switch (rejection.kind) {
    case 'overflow': {
      const budget = Math.max(1, Math.floor(report.tokensAfter * rejection.share * OVERFLOW_MARGIN));
      // A new budget moves past cuts, which unbinds thinking, and there is no third attempt.
      return { budget, thinkingEnd: report.bindsThinking && !dropsBlocks ? throughNow : thinkingEnd };
    }
    case 'thinking': {
      const isRelapse = thinkingEnd !== undefined && count > thinkingEnd && count <= thinkingEnd + RELAPSE_MESSAGES;
      return { ...lesson, thinkingEnd: isRelapse ? count + RESPITE_MESSAGES : throughNow };
    }
    case 'drop-block':
      return { ...lesson, thinkingEnd: throughNow };
  }
}

const messagesOf = <Reply>(call: Call<Reply>): readonly Message[] =>
  readTranscript(call.request, call.options.format).messages;

const thinkingIn = ({ body, report }: Attempt): number =>
  readTranscript(body, report.format).messages.filter(({ parts }) => parts.some(({ kind }) => kind === 'thinking'))
    .length;

/** The attempt that answers a refusal, if there is one. What it changes is remembered for later requests. */
async function mend<Reply>(
  call: Call<Reply>,
  failed: Attempt,
  reply: Reply,
): Promise<{ attempt: Attempt; kind: Rejection['kind'] } | undefined> {
  const refusal = await call.refusalOf(reply);
  const rejection = refusal ? readRejection(refusal) : undefined;
  if (!rejection || (rejection.kind === 'drop-block' && !failed.dropsBlocks)) return undefined;
  if (rejection.kind === 'drop-block') call.lessons.forbidDropBlock(call.scope);
  const messages = messagesOf(call);
  const attempt = prepare(call, lessonOf(rejection, failed, messages.length));
  const { kind } = rejection;
  if (kind === 'overflow' && attempt.report.tokensAfter >= failed.report.tokensAfter) return undefined;
  if (kind === 'thinking' && thinkingIn(attempt) >= thinkingIn(failed)) return undefined;
  // A budget that could not be met, as after one huge paste, must not hold the conversation down afterwards.
  if (kind !== 'overflow' || attempt.report.fits) call.lessons.learn(call.scope, messages, attempt.lesson);
  return { attempt, kind };
}

/** Reports a fault in the request itself, which is for the provider to judge. Any other is thrown again. */
export function skip(error: unknown, { onSkip }: Hooks): void {
  if (!ContextfoldError.is(error) || error.code === 'invalid_option') throw error;
  onSkip?.(error);
}

export async function sendCompacted<Reply>(call: Call<Reply>): Promise<Reply> {
  let attempt: Attempt;
  try {
    const lesson = call.lessons.find(call.scope, () => messagesOf(call));
    attempt = prepare(call, lesson);
  } catch (error) {
    skip(error, call);
    return call.send(call.request, false);
  }

  let reply = await call.send(attempt.body, attempt.dropsBlocks);
  const retry = await mend(call, attempt, reply);
  if (retry) {
    attempt = retry.attempt;
    reply = await call.send(attempt.body, attempt.dropsBlocks);
    // A second refusal goes to the caller, but their next request can profit from it.
    await mend(call, attempt, reply);
  }
  call.onReport?.(retry ? { ...attempt.report, recovered: retry.kind } : attempt.report);
  return reply;
}
