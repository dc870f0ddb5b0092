// How a call ended, in the tool's own words.
import { lastLine, outcomeLine } from '../excerpts/excerpt.ts';
import { isFailure } from '../excerpts/rank-lines.ts';
import { GUTTER, HIT } from '../excerpts/shape.ts';
import { clipLine } from '../text/clip.ts';
import { FAILED, type Topic } from './topics.ts';

const MAX_OUTCOME = 120;
/** A refusal is short. A longer result that speaks of errors is a file or a page that does. */
const MAX_REFUSAL = 600;

/** Whether a result reads as the tool saying no. Not every format has a flag for that. */
export function isRefusal(text: string): boolean {
  if (text.length > MAX_REFUSAL) return false;
  const line = clipLine(text, MAX_OUTCOME);
  return isFailure(line) && !GUTTER.test(line) && !/[;{]$/.test(line);
}

function reportLine({ kind, focus }: Topic, text: string): string {
  if (isRefusal(text)) return text;
  if (kind !== 'command') return kind === 'call' && text.length <= MAX_OUTCOME ? lastLine(text) : '';
  // The last line of a file that a command printed is no outcome, and nor is the last hit of a search.
  return focus || HIT.test(lastLine(text)) ? '' : lastLine(text);
}

/** It says "failed" only if the request flags the result so. */
export function describeOutcome(topic: Topic, text: string, failed: boolean): string {
  const stated = topic.kind === 'file' && !failed ? undefined : outcomeLine(text, failed);
  return [failed ? FAILED : '', clipLine(stated ?? reportLine(topic, text), MAX_OUTCOME)].filter(Boolean).join(': ');
}
