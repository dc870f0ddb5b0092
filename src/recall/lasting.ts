// Finds the sentences of a person's message that may still matter much later: standing rules, and facts about them.
import { eachSentence, isQuestion } from '../text/sentences.ts';
import * as cues from './cues.ts';
import { type Range, startingAt } from './frame.ts';
import { ASKED_DOUBT, LASTING, LENGTHS, lengthsFor, VITAL } from './tuning.ts';

/** Capitals with digits, a long or grouped number, or a mail address. The `02T07:` of a timestamp is none. */
const CODE = /[A-Z][A-Z-]?\d[\dA-Z-]{2}|\d[A-Z]{1,4}\d(?!\d:)|\d{5}|\d{3}[ -]\d{3}|\w@\w+\.\w/;
/** A bullet, a list's number or a bracketed timestamp, which stands before the first word. */
const LEADER = /^(?:[-*•]|\d+[.)]|\[[^\]]*\]) +/;

/** A sentence as the cues are written: in lower case, with straight apostrophes and from its first word on. */
const forCues = (sentence: string): string => sentence.toLowerCase().replace(/’/g, "'").replace(LEADER, '');

/** Whether a sentence is a question, or asks to be told something. */
export const isAsking = (sentence: string): boolean =>
  isQuestion(sentence) || cues.ASKING.test(forCues(sentence.slice(0, LENGTHS.ownWords)));

/** How likely a sentence is to matter later, from `VITAL` down. Small talk has 0. */
export function strengthOf(sentence: string): number {
  const plain = sentence.normalize('NFKC');
  const lower = forCues(plain);
  const isOrder = cues.ORDER.test(lower);
  const isRule =
    cues.FROM_NOW_ON.test(lower) ||
    cues.MANNER.test(lower) ||
    ((isOrder || cues.ABSOLUTE.test(lower)) && cues.REPLYING.test(lower));
  const doubt = isQuestion(sentence) ? ASKED_DOUBT : 0;
  if (isRule || cues.HEALTH.test(lower)) return VITAL - doubt;
  return isOrder || CODE.test(plain) || cues.IDENTITY.test(lower) ? LASTING - doubt : 0;
}

/** The lasting sentences near the ends of a message. Each range takes in what follows, which may qualify it. */
export function lastingRanges(text: string): { range: Range; strength: number }[] {
  const found: { range: Range; strength: number }[] = [];
  for (const { text: sentence, end } of eachSentence(text)) {
    const start = end - sentence.length;
    const isOwn = start < LENGTHS.ownWords || end > text.length - LENGTHS.ownWords;
    const strength = isOwn && sentence.length <= LENGTHS.ownWords && strengthOf(sentence);
    if (strength) found.push({ range: [start, startingAt(text, end, lengthsFor(text).short)[1]], strength });
  }
  return found;
}
