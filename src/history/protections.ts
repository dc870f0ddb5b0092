// What a cut keeps whatever its salience, and the order in which that gives way when there is no room for it.
import { isModelTurn, isToolText, type Span } from './block.ts';
import type { Turn } from './turns.ts';
import { HOST_REPEATS, SYSTEM_TEMPLATE } from './voices.ts';
import type { Window } from './window.ts';

/** How short of room a cut is. At each step, more of the text in the user and system roles may leave. */
export const Pressure = {
  /** All of it stays. */
  none: 0,
  /** What the host and tools have sent in those roles may leave. */
  guesses: 1,
  /** The person's old turns may leave too. */
  oldTurns: 2,
  /** A long message that has been answered may become an excerpt, even the first one. */
  pastes: 3,
  /** Such excerpts are as short as they can be. */
  utmost: 4,
} as const;
export type Pressure = number;

/** With this many different system messages inside the conversation, the host is sending one with each step. */
const STEP_MESSAGES = 12;

/** Whether a system message says only what a later one says again: a counter, a reminder or a setting. */
export function isSuperseded({ unit, blocks }: Span, window: Window): boolean {
  if (unit.kind !== 'system' || unit.anchored || unit.start >= window.unseenFrom) return false;
  return blocks.every(({ template, message, pinned, part }) => {
    const repetition = template === undefined || pinned ? undefined : window.repetitions.get(template);
    if (!repetition || repetition.latest === message) return false;
    return repetition.count >= HOST_REPEATS || !part.text.trim();
  });
}

/** The system messages that stay. Those before the first request always do. */
export function systemSpans(window: Window, trustsGuesses: boolean): Span[] {
  const all = window.spans.filter(({ unit }) => unit.kind === 'system');
  const isInside = ({ blocks }: Span): boolean => blocks.every(({ template }) => template !== undefined);
  const isOld = (span: Span): boolean =>
    isInside(span) &&
    span.unit.start < window.unseenFrom &&
    !span.unit.anchored &&
    !span.blocks.some(({ pinned }) => pinned);
  const templates = [...window.repetitions.keys()].filter((template) => template.startsWith(SYSTEM_TEMPLATE));
  return trustsGuesses && templates.length >= STEP_MESSAGES ? all.filter((span) => !isOld(span)) : all;
}

/**
 * Providers want a system message that stands between a user's message and the model's to stay between such two. These
 * are the spans before and after each of `staying`, where that is how it stood.
 */
export function neighboursOf(staying: readonly Span[], { spans }: Window): Set<Span> {
  const wanted = new Set(staying);
  const neighbours = new Set<Span>();
  let before: Span | undefined;
  let isPending = false;
  for (const span of spans) {
    if (span.unit.kind === 'system') {
      isPending ||= wanted.has(span);
      continue;
    }
    if (isPending && before && before.unit.kind !== 'reply' && isModelTurn(span)) neighbours.add(before).add(span);
    before = span;
    isPending = false;
  }
  return neighbours;
}

/** Whether an exchange cannot leave without user text that might be the person's leaving with it. */
export const holdsGuess = ({ blocks }: Span): boolean =>
  blocks.some((block) => isToolText(block) && !block.part.relayed);

/** Whether a span stays for as long as its turn does. A request without its reply would look like work still to do. */
export const staysWithTurn = ({ unit, blocks }: Span): boolean =>
  unit.kind === 'reply' || unit.anchored || blocks.some((block) => block.pinned);

/**
 * Providers expect the open tool round to start with a signed step. Unless every step is signed, only keeping the first
 * makes sure of that.
 */
export function openingStep({ spans }: Turn): Span | undefined {
  const signed = spans.filter(({ blocks }) => blocks.some(({ part }) => part.signed));
  const isNeeded = signed.length === 1 || signed.length < spans.length;
  return isNeeded && signed[0] === spans[0] && spans[0]?.unit.kind === 'exchange' ? spans[0] : undefined;
}
