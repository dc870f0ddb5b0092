import { type Block, isModelTurn, isRequest, type Span } from './block.ts';
import type { Window } from './window.ts';

/** How many messages in a row are taken for one request where that cannot be known. */
const LONGEST_REQUEST = 6;

/** A request, and all that the model did in answer to it. */
export interface Turn {
  readonly request: Block[];
  readonly spans: Span[];
  /** It never leaves: it is the first or the live request, or holds a pin or something that must stay. */
  held: boolean;
}

export function turnsOf(window: Window): Turn[] {
  const turns: Turn[] = [{ request: [], spans: [], held: true }];
  let turn = turns[0];
  let previous: Span | undefined;
  // A host's reminders come between results. The task that the agent is on came after a reply, or after our note.
  let task: Turn[] = [];
  // After our own note, messages that stand together may once have had turns between them.
  let isAfterNote = false;
  let turnStart = 0;
  for (const span of window.spans) {
    const isHeld = span.unit.anchored || span.blocks.some((block) => block.pinned);
    const request = span.blocks.filter((block) => isRequest(block, span));
    if (isModelTurn(span)) {
      turn.spans.push(span);
      turn.held ||= isHeld || (span.unit.end > window.unseenFrom && span.unit.kind === 'exchange');
    }
    const isTogether =
      !isAfterNote || span.unit.start > window.unseenFrom || span.unit.start - turnStart < LONGEST_REQUEST;
    const goesOn =
      isTogether &&
      span.unit.kind === 'user' &&
      previous?.unit.kind === 'user' &&
      previous.unit.end === span.unit.start;
    const isFirst = !isAfterNote && span.unit.start < (window.firstReply ?? Number.POSITIVE_INFINITY);
    isAfterNote ||= span.isNote;
    if (request.length && !isFirst && !goesOn) {
      turn = { request: [], spans: [], held: false };
      turns.push(turn);
      turnStart = span.unit.start;
      if (span.unit.kind === 'user' && previous?.unit.kind === 'reply') task = [turn];
      else if (previous?.isNote) task.push(turn);
    }
    for (const block of request) turn.request.push(block);
    if (request.length) turn.held ||= isHeld;
    if (span.unit.kind !== 'system') previous = span;
  }
  const live = turns.findLastIndex(({ request }) => request.some((block) => block.part.kind === 'user'));
  for (const later of [...task, ...turns.slice(Math.max(0, live))]) later.held = true;
  return turns;
}

/** The first message of the latest `count` model turns. */
export function recentFrom({ spans, unseenFrom }: Window, count: number): number {
  const turns = spans.filter(isModelTurn);
  return Math.min(unseenFrom, turns[Math.max(0, turns.length - count)]?.unit.start ?? unseenFrom);
}
