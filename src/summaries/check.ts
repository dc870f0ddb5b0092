import { ContextfoldError } from '../errors.ts';
import type { Summary } from './summariser.ts';

/** The most that a summary must come to before it counts as more than a stub. */
export const STUB_TOKENS = 30;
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
