// Finds what a person said that will still matter much later: standing rules, and lasting facts about them.

import { isQuestion, sentencesOf } from '../text/sentences.ts';
import * as cues from './cues.ts';

export interface LastingSentence {
  /** Exactly as it was written. */
  readonly text: string;
  /** Up to 1. */
  readonly strength: number;
}

/** Below this strength, a sentence is small talk. */
export const WORTH_KEEPING = 0.3;
/** From this strength, a sentence is most likely a rule, a health condition, a name or a code. */
export const STRONG = 0.6;

/** Only the start of a longer sentence is looked at. */
const LONGEST_SENTENCE = 600;
/** In a long message, what lies further than this many sentences from both ends is taken to be pasted. */
const OWN_SENTENCES = 8;
const FENCE = /^ {0,3}```/;
/** A sentence with a code that is shorter than this seldom says what the code is for. */
const BARE_CODE = 48;
/** Capitals with digits, a long or grouped number, or a mail address. */
const CODE = /[A-Z][A-Z-]?\d[\dA-Z-]{2}|\d[A-Z]{1,4}\d|\d{5}|\d{3}[ -]\d{3}|\w@\w+\.\w/;
/** A name after a comma is mostly someone being addressed, and does not count. */
const NAME_OR_NUMBER = /\d|\p{Ll} \p{Lu}\p{Ll}/u;
const NOT_PROSE = /[^\p{L}\p{M}\p{N}\s,.'’，。、-]/gu;

/** Whether a text is mostly words, as opposed to code or a program's output. */
export const isProse = (text: string): boolean => (text.match(NOT_PROSE)?.length ?? 0) <= 2 + text.length / 10;

/** A sentence as the cues are written: in lower case, with straight apostrophes and no bullet. */
const forCues = (sentence: string): string =>
  sentence
    .slice(0, LONGEST_SENTENCE)
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/^(?:[-*•]|\d+[.)]) +/, '');

/** Whether a sentence may take back or change something that was said before. */
export const isChange = (sentence: string): boolean => !isQuestion(sentence) && cues.CHANGE.test(forCues(sentence));

/** Whether a sentence is a question, or asks to be told something. */
export const isAsking = (sentence: string): boolean => isQuestion(sentence) || cues.ASKING.test(forCues(sentence));

export const isPleasantry = (sentence: string): boolean => cues.PLEASANTRY.test(forCues(sentence));

function ruleStrength(lower: string): number {
  if (cues.FROM_NOW_ON.test(lower)) return 0.9;
  if (cues.MANNER.test(lower)) return 0.7;
  const isOrder = cues.ORDER.test(lower);
  if (!isOrder && !cues.ABSOLUTE.test(lower)) return 0;
  if (cues.REPLYING.test(lower)) return isOrder ? 1 : 0.7;
  if (cues.PLEASANTRY.test(lower)) return 0;
  return isOrder ? 0.7 : 0.15;
}

function factStrength(sentence: string, lower: string): number {
  const isPersonal = cues.FIRST_PERSON.test(lower);
  const isSpecific = NAME_OR_NUMBER.test(sentence);
  const isRecord = cues.RECORD.test(lower);
  return Math.max(
    cues.HEALTH.test(lower) ? (isPersonal ? 1 : 0.7) : 0,
    cues.IDENTITY.test(lower) ? (isSpecific ? 0.9 : 0.7) : 0,
    CODE.test(sentence) ? (isRecord ? 0.9 : isPersonal ? 0.7 : 0.5) : 0,
    isRecord && /\d\d/.test(sentence) ? (isPersonal ? 0.6 : 0.4) : 0,
    cues.FAMILY.test(lower) ? (isSpecific ? 0.45 : 0.25) : 0,
    cues.SELF_DESCRIPTION.test(lower) ? (isSpecific ? 0.5 : 0.4) : 0,
    isPersonal && isSpecific ? (/\d/.test(sentence) ? 0.3 : 0.2) : 0,
  );
}

/** How likely one of a person's sentences is to matter later, from 0 to 1. Two weak signs add up. */
export function lastingStrength(whole: string): number {
  const sentence = whole.slice(0, LONGEST_SENTENCE).normalize('NFKC');
  const lower = forCues(sentence);
  const [rule, fact] = [ruleStrength(lower), factStrength(sentence, lower)];
  if (!rule && !fact) return 0;
  // A question more often names a rule or a condition than states one, unless it is a request or about the speaker.
  const isStated = (rule > 0 && cues.POLITE_REQUEST.test(lower)) || fact === 1;
  const doubt = (isQuestion(whole) ? (isStated ? 0.9 : 0.55) : 1) * (isProse(sentence) ? 1 : 0.4);
  return Math.round(100 * (rule + fact - rule * fact) * doubt) / 100;
}

/** A line's sentences. A bare code stays with the sentence before it: "We go to Lyon. Our booking is LY-204." */
function rateLine(line: string): LastingSentence[] {
  const rated: LastingSentence[] = [];
  let start = 0;
  let end = 0;
  for (const text of sentencesOf(line)) {
    const at = line.indexOf(text, end);
    const before = rated.at(-1);
    const strength = lastingStrength(text);
    const isBare = strength >= WORTH_KEEPING && text.length < BARE_CODE && CODE.test(text);
    const joins = isBare && before && NAME_OR_NUMBER.test(before.text) && !CODE.test(before.text);
    if (joins) rated.pop();
    else start = at;
    end = at + text.length;
    rated.push({ text: line.slice(start, end), strength: Math.max(strength, joins ? before.strength : 0) });
  }
  return rated;
}

/** Every sentence of a person's message. Small talk, and what is quoted or fenced, has the strength 0. */
export function rateSentences(message: string): LastingSentence[] {
  let isFenced = false;
  const sentences: LastingSentence[] = [];
  for (const line of message.split(/[\r\n]+/)) {
    if (FENCE.test(line)) isFenced = !isFenced;
    const isPasted = isFenced || line.startsWith('>');
    for (const each of isPasted ? sentencesOf(line).map((text) => ({ text, strength: 0 })) : rateLine(line))
      sentences.push(each);
  }
  return sentences.map(({ text, strength: own }, at) => {
    const strength = at >= OWN_SENTENCES && at < sentences.length - OWN_SENTENCES ? own / 2 : own;
    return { text, strength: strength >= WORTH_KEEPING ? strength : 0 };
  });
}

/**
 * The sentences of a person's message that are standing rules or lasting facts, in the order of the message.
 *
 * @example
 * lastingSentences('Nice weather! Always reply in Dutch.'); // [{ text: 'Always reply in Dutch.', strength: 1 }]
 */
export function lastingSentences(message: string): LastingSentence[] {
  return rateSentences(message).filter(({ strength }) => strength > 0);
}
