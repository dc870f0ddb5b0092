// A conversation that is first met after a cut has lost turns that no summary stands for, and later summaries see only
// what is left. So what was said in those turns is summarised once, from a reading that is far shorter than the request.
import { countRequestOn } from '../../api.ts';
import { createCounter, modelOf } from '../../counting/counter.ts';
import type { Json, Part } from '../../formats/format.ts';
import { Recent } from '../../state/recent.ts';
import { speechOf } from '../../summaries/prompt.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Send } from '../send.ts';
import { attemptCatchUp } from './attempt.ts';
import { ATTEMPTS, CAUGHT_UP_AT, REQUESTS } from './sections.ts';

/** Nothing of the reading is cached, so it may be only this share of the request, system text and tools included. */
const READ_SHARE = 1 / 4;
const PAUSE_MS = 3_600_000;
const MOST_NOTED = 4096;

/** The records that have had their catch-up in this process. An adapter that is made anew each time finds none of them. */
const caughtUp = /* @__PURE__ */ new Recent<true>(MOST_NOTED, PAUSE_MS);

const isSpeech = ({ kind }: Part): boolean => kind === 'user' || kind === 'assistant';

/** The call as a request that holds only a reading of the speech that has left, and how many messages that goes up to. */
function readingOf(call: CompactedCall): { before: CompactedCall; end: number } | undefined {
  const { transcript, report, tokenizer, options } = call;
  const { messages, format, withMessages } = transcript;
  const whole = new Set(report.sources);
  for (const { message, action, lossless } of report.edits)
    if (action === 'shortened' && !lossless) whole.delete(message);
  const left = messages.flatMap(({ parts }, index) =>
    whole.has(index) || !parts.some(isSpeech) ? [] : { index, parts: parts.filter(isSpeech) },
  );
  if (!left.length) return undefined;
  const firstSaid = messages.findIndex(({ role }) => role !== 'system');
  const leading = messages.slice(0, firstSaid).map(({ raw }) => raw);
  const bodyWith = (text: string): Json => withMessages([...leading, format.textMessage('user', text)]) as Json;
  const room = READ_SHARE * report.tokensAfter - countRequestOn(tokenizer)(bodyWith('.'), options).total;
  const text = speechOf(left, room, createCounter(tokenizer, transcript, options).text);
  if (!text) return undefined;
  // With no cut in its report, the request is offered no recall tool.
  const bare = { ...report, cuts: [], sources: [...leading.keys(), -1] };
  return { before: { ...call, body: bodyWith(text), report: bare }, end: left[left.length - 1].index + 1 };
}

/**
 * Each request of a client with a sliding window looks like a conversation that is met for the first time. So the time of
 * the latest catch-up is kept for the owner, where every instance finds it.
 */
async function unlessRecent(call: CompactedCall, send: Send): Promise<void> {
  const { record, settings } = call;
  const owners = record.heldAs('catch-ups');
  if (settings.state) await owners.load();
  if (owners.read(CAUGHT_UP_AT).some(({ value }) => Date.now() < value + PAUSE_MS)) return;
  const reading = caughtUp.get(record.key) ? undefined : readingOf(call);
  if (!reading) return;
  owners.write(CAUGHT_UP_AT, 0, Date.now());
  caughtUp.set(record.key, true);
  await attemptCatchUp(reading.before, reading.end, send);
}

/** Starts a catch-up beside the request, if one is called for. */
export function catchUp(call: CompactedCall, send: Send): void {
  const { record, report, settings, transcript, options } = call;
  // A summariser of the user's own reads from the beginning anyway.
  if (settings.summarise !== true || !report.cuts.length) return;
  if (record.read(REQUESTS).length || record.read(ATTEMPTS).length) return;
  // A model that we do not know may run on one machine, where the request would queue behind the summary.
  if (modelOf(transcript, options).family !== 'other') call.waitUntil(unlessRecent(call, send).catch(console.error));
}
