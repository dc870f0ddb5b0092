import { ContextfoldError } from '../errors.ts';
import { boundary } from '../text/clip.ts';
import { gap } from '../text/markers.ts';
import { withDeadline } from './abort.ts';
import { extractiveSummariser } from './extractive.ts';
import type { Summariser, Summary } from './summariser.ts';

/** The most that a summary must come to before it counts as more than a stub. */
const STUB_TOKENS = 30;
/** What a function returns when it catches its own failure. */
const ERROR_TEXT = /^\W{0,3}(\w*error|\w*exception|traceback)(\W{0,2}:| (generating|while|occurred|code|\(|\d{3}\b))/i;

export function rejected(why: string): ContextfoldError {
  return new ContextfoldError('summary', `the summary was rejected because it ${why}; the conversation is unchanged`);
}

/** The text of a summary that is whole and has at least `least` tokens. Anything else throws. */
export function acceptedText(summary: Summary, count: (text: string) => number, least: number): string {
  const { text, complete } = typeof summary === 'string' ? { text: summary, complete: true } : (summary ?? {});
  if (typeof text !== 'string' || !text.trim()) throw rejected('is empty');
  if (!complete) throw rejected('was cut off');
  if (ERROR_TEXT.test(text.trim())) throw rejected('is an error message');
  if (count(text) < least) throw rejected('is too short to stand for its range');
  // A provider refuses half a surrogate pair, on this request and on every later one.
  return text.trim().toWellFormed();
}

/** The size below which a summary is a stub. The extractive summariser is only short when there is little to quote. */
export function leastTokens(summariser: Summariser | true, maxTokens: number): number {
  return summariser === extractiveSummariser ? 0 : Math.min(STUB_TOKENS, maxTokens / 10);
}

/** Models overshoot the length that they are asked for. What has been paid for is kept, up to a marked end. */
export function shortenedTo(text: string, maxTokens: number, count: (text: string) => number): string {
  let shown = text;
  for (let length = text.length; count(shown) > maxTokens; ) {
    length = boundary(text, Math.floor(length * Math.min(0.95, maxTokens / count(shown))));
    if (length < 1) throw rejected('does not fit');
    const lineEnd = text.lastIndexOf('\n', length);
    shown = `${text.slice(0, lineEnd > length * 0.8 ? lineEnd : length)}\n${gap('the rest of the summary did not fit')}`;
  }
  return shown;
}

/** Runs `work` until `signal` aborts or the time is up. Whatever goes wrong becomes a `summary` error. */
export async function runSummariser<Result>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const tooSlow = (): Error => new ContextfoldError('summary', `the summariser did not finish in ${timeoutMs} ms`);
  try {
    return await withDeadline(timeoutMs, tooSlow, signal, work);
  } catch (cause) {
    if (ContextfoldError.is(cause) && cause.code === 'summary') throw cause;
    // What a summariser throws may quote the conversation, so it goes in the cause and not in the message.
    throw new ContextfoldError('summary', 'the summariser failed; the conversation is unchanged', { cause });
  }
}
