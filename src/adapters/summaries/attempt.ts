// One attempt to write a summary, made by one request however many could make it and wherever they run.
import { ContextfoldError } from '../../errors.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Tally } from '../hooks.ts';
import { randomId } from '../reporting.ts';
import type { Send } from '../send.ts';
import { cachedPartOf } from './cached-part.ts';
import type { WithSummary } from './for-cut.ts';
import { ATTEMPTS, type Attempt, SUMMARIES } from './sections.ts';
import { type Assignment, writeSummary } from './writer.ts';

const TIMEOUT_MS = 90_000;
/** How long after its time limit an attempt may still be storing its result. */
const SLACK_MS = 5000;
/** A model that fails twice would most likely fail again, and each try is paid for. */
const MOST_TRIES = 2;
/** A summary is fresh until what has been added since comes to this share of the request. */
export const STALE_SHARE = 1 / 3;

const latestAttempt = ({ record }: CompactedCall): Attempt | undefined => record.read(ATTEMPTS).at(-1)?.value;
const timeoutOf = ({ settings }: CompactedCall): number => settings.summaryTimeoutMs ?? TIMEOUT_MS;

function begin(call: CompactedCall, fields: Pick<Attempt, 'tokens' | 'tries'>): Attempt {
  const attempt = { ...fields, id: randomId(), until: Date.now() + timeoutOf(call) + SLACK_MS };
  call.record.write(ATTEMPTS, call.record.settled, attempt);
  return attempt;
}

/** Begins an attempt, unless another runs, or one has left a fresh summary or used up the tries. */
function beginIfDue(call: CompactedCall): Attempt | undefined {
  const { tokensBefore: tokens, tokensAfter } = call.report;
  const last = latestAttempt(call);
  if (last?.until && last.until > Date.now()) return undefined;
  const recent = last && tokens - last.tokens < STALE_SHARE * tokensAfter ? last : undefined;
  const hasFailed = recent?.error || recent?.until;
  if (recent && (!hasFailed || recent.tries >= MOST_TRIES)) return undefined;
  return begin(call, { tokens, tries: (recent?.tries ?? 0) + 1 });
}

type Task = Omit<Assignment, 'timeoutMs'>;

/** Has the summary written, files it, and tells the user. It never rejects. */
async function carryOut(call: CompactedCall, attempt: Attempt, taskOf: () => Task): Promise<void> {
  const { record, settings, options, endUser } = call;
  const tally: Tally = { recalls: 0, summaries: 0, requests: [] };
  let error: string | undefined;
  try {
    const task = taskOf();
    const text = await writeSummary({ ...task, before: { ...task.before, tally }, timeoutMs: timeoutOf(call) });
    record.write(SUMMARIES, task.end, text);
  } catch (cause) {
    error = ContextfoldError.is(cause) ? cause.message : 'the summariser failed';
  }
  record.write(ATTEMPTS, record.settled, { ...attempt, until: undefined, error });
  await record.saved();
  settings.onSummary?.({ model: options.model, endUser, usage: tally.requests[0]?.usage, error });
}

/** Summarises a request that has been answered, unless there is a fresh summary. */
export async function attemptSummary({ call, choice }: WithSummary, send: Send): Promise<void> {
  const { record } = call;
  await record.load();
  const attempt = beginIfDue(call);
  if (!attempt) return;
  // Of several instances that begin at once, the one whose attempt the store ends up with goes ahead.
  await record.saved();
  await record.load();
  if (latestAttempt(call)?.id !== attempt.id) return;
  await carryOut(call, attempt, () => {
    const { call: before, end } = cachedPartOf(call);
    const earlier = record.read(SUMMARIES).findLast(({ count }) => count <= end);
    return { before, end, earlier, isEarlierShown: earlier?.count === choice?.end, send };
  });
}

/** Summarises a reading of turns that have left. It knows nothing of the rest, so it never counts as fresh. */
export function attemptCatchUp(before: CompactedCall, end: number, send: Send): Promise<void> {
  return carryOut(before, begin(before, { tokens: 0, tries: 0 }), () => ({ before, end, send }));
}
