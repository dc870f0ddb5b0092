// One attempt to write a summary, made by one request however many could make it and wherever they run.
import { ContextfoldError } from '../../errors.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Tally } from '../hooks.ts';
import type { Send } from '../send.ts';
import { cachedPartOf } from './cached-part.ts';
import type { WithSummary } from './for-cut.ts';
import { ATTEMPTS, type Attempt, SUMMARIES } from './sections.ts';
import { writeSummary } from './writer.ts';

const TIMEOUT_MS = 90_000;
/** How long after its time limit an attempt may still be storing its result. */
const SLACK_MS = 5000;
/** A model that fails twice would most likely fail again, and each try is paid for. */
const MOST_TRIES = 2;
/** A summary is fresh while the request that it was written beside is at least this share of the present one. */
export const FRESH_SHARE = 0.8;

const latestAttempt = ({ record }: CompactedCall): Attempt | undefined => record.read(ATTEMPTS).at(-1)?.value;

/** The attempt to make now. There is none while another runs, or if one has left a fresh summary or used up the tries. */
function nextAttempt(call: CompactedCall, timeoutMs: number): Attempt | undefined {
  const { cuts, tokensAfter: tokens } = call.report;
  const cut = cuts.at(-1) ?? 0;
  const last = latestAttempt(call);
  if (last?.until && last.until > Date.now()) return undefined;
  const recent = last?.cut === cut && last.tokens >= FRESH_SHARE * tokens ? last : undefined;
  const hasFailed = recent?.error || recent?.until;
  if (recent && (!hasFailed || recent.tries >= MOST_TRIES)) return undefined;
  const tries = (recent?.tries ?? 0) + 1;
  return { id: crypto.randomUUID(), cut, tokens, tries, until: Date.now() + timeoutMs + SLACK_MS };
}

/** Of several instances that file an attempt at once, the one whose attempt the store ends up with goes ahead. */
async function claim(call: CompactedCall, timeoutMs: number): Promise<Attempt | undefined> {
  const { record } = call;
  await record.load();
  const attempt = nextAttempt(call, timeoutMs);
  if (!attempt) return undefined;
  record.write(ATTEMPTS, record.settled, attempt);
  await record.saved();
  await record.load();
  return latestAttempt(call)?.id === attempt.id ? attempt : undefined;
}

/** Has a summary of an answered request written and filed, unless there is a fresh one. It never rejects. */
export async function attemptSummary({ call, choice }: WithSummary, send: Send): Promise<void> {
  const { record, settings, options, endUser } = call;
  const timeoutMs = settings.summaryTimeoutMs ?? TIMEOUT_MS;
  const attempt = await claim(call, timeoutMs);
  if (!attempt) return;

  const tally: Tally = { recalls: 0, summaries: 0, requests: [] };
  let error: string | undefined;
  try {
    const part = cachedPartOf(call);
    const earlier = record.read(SUMMARIES).findLast(({ count }) => count <= part.end);
    const isEarlierShown = earlier?.count === choice?.end;
    const before = { ...part.call, tally };
    const text = await writeSummary({ before, end: part.end, earlier, isEarlierShown, timeoutMs, send });
    record.write(SUMMARIES, part.end, text);
  } catch (cause) {
    error = ContextfoldError.is(cause) ? cause.message : 'the summariser failed';
  }
  record.write(ATTEMPTS, record.settled, { ...attempt, until: undefined, error });
  await record.saved();
  settings.onSummary?.({ model: options.model, endUser, usage: tally.requests[0]?.usage, error });
}
