import { type Block, isAside, isModelTurn, isRequest, type Span } from './block.ts';
import { HOST_REPEATS } from './voices.ts';
import { blocksWhere, type Window } from './window.ts';

/** How many messages in a row are taken for one request where that cannot be known. */
const LONGEST_REQUEST = 6;
/** A request no longer than this, such as "Go on.", only carries on the task before it. */
const GO_AHEAD_LENGTH = 32;
/** A message of up to this many characters is about one sentence. */
const SHORT_REQUEST = 120;

export const DATE_OR_TIME = /\d[-/.年]\d\d?[-/.月]\d|\d:\d\d|\b20\d\d\b/;

/** A request, and all that the model did in answer to it. */
export interface Turn {
  readonly request: Block[];
  /** The model's exchanges and replies. */
  readonly spans: Span[];
  /** It begins in the middle of the model's work on the turn before. */
  readonly interrupts: boolean;
  /** The person speaks in its request. Otherwise the host began it, as with a scheduled check. */
  isPersonal: boolean;
  /** It never leaves: it is the first turn, the task in progress or the live turn, or it holds what must stay. */
  held: boolean;
  /** It is held only because later requests seem to carry it on, so it may leave if nothing else fits. */
  isHeldByGuess?: boolean;
}

/** Whether the person speaks in a block. The first copies of a text that the host goes on to repeat seemed theirs. */
export function isPersonal({ voice, template }: Block, { repetitions }: Window): boolean {
  return voice === 'person' && (template === undefined || (repetitions.get(template)?.count ?? 0) < HOST_REPEATS);
}

/**
 * Whether a block is a short message, which only its repeats can make seem the host's. People repeat themselves too, as with
 * a move in a game or a question that they ask every day.
 */
export function isShortMessage({ voice, template, index, arrived: { text } }: Block): boolean {
  const isShort = text.value.length <= SHORT_REQUEST && !text.value.startsWith('<');
  return (voice === 'person' || voice === 'host') && template !== undefined && index === 0 && isShort;
}

/** Whether a block is short and has a date or time, without which a "tomorrow" beside it would be misread. */
export const isTimestamp = ({ arrived: { text } }: Block): boolean =>
  text.value.length <= SHORT_REQUEST && DATE_OR_TIME.test(text.value);

/** Whether a turn is talk, whoever began it: a short request and a longer answer, which a heartbeat does not get. */
const isTalk = ({ request, spans }: Turn): boolean =>
  request.some(isShortMessage) &&
  spans.every(({ unit }) => unit.kind === 'reply') &&
  spans.some(({ blocks }) =>
    blocks.some(({ part, arrived }) => part.kind === 'assistant' && arrived.text.value.length > SHORT_REQUEST),
  );

export const spokenText = ({ request }: Turn): string =>
  request
    .filter(({ voice }) => voice === 'person')
    .map(({ arrived }) => arrived.text.value)
    .join('\n');

/**
 * The turns of the task in progress, oldest first. The task began with the last request that did not interrupt the
 * model. If the model is working with tools and that request only says to go on, it began earlier.
 */
export function taskOf(turns: readonly Turn[]): Turn[] {
  const hasWork = ({ spans }: Turn): boolean => spans.some(({ unit }) => unit.kind === 'exchange');
  let start = turns.length - 1;
  for (; start > 0; start--) {
    const turn = turns[start];
    const carriesOn = !turn.isPersonal || spokenText(turn).length <= GO_AHEAD_LENGTH;
    if (!turn.interrupts && !(carriesOn && (hasWork(turn) || hasWork(turns[start - 1])))) break;
  }
  return turns.slice(start);
}

/** The last turn in which the person speaks, or else the last turn. */
export function liveTurn(turns: readonly Turn[]): Turn {
  return taskOf(turns).findLast((turn) => turn.isPersonal) ?? turns[turns.length - 1];
}

export function turnsOf(window: Window): Turn[] {
  const turns: Turn[] = [{ request: [], spans: [], interrupts: false, isPersonal: false, held: true }];
  let turn = turns[0];
  let previous: Span | undefined;
  let turnStart = 0;
  for (const span of window.spans) {
    const { unit, blocks } = span;
    const isHeld = unit.anchored || blocks.some((block) => block.pinned);
    const request = blocks.filter((block) => isRequest(block, span));
    if (isModelTurn(span)) {
      turn.spans.push(span);
      turn.held ||= isHeld || (unit.end > window.unseenFrom && unit.kind === 'exchange');
    }
    // In output that was fed back, messages that stand together may once have had turns between them.
    const mayHaveGaps = unit.start >= (window.earlierOmission?.message ?? Number.POSITIVE_INFINITY);
    const isTogether = !mayHaveGaps || unit.start > window.unseenFrom || unit.start - turnStart < LONGEST_REQUEST;
    const goesOn =
      isTogether && unit.kind === 'user' && previous?.unit.kind === 'user' && previous.unit.end === unit.start;
    const isFirst =
      (!mayHaveGaps || !turns[0].request.length) && unit.start < (window.firstReply ?? Number.POSITIVE_INFINITY);
    if (request.length && !isFirst && !goesOn) {
      const interrupts = unit.kind === 'exchange' || previous?.unit.kind !== 'reply';
      turn = { request: [], spans: [], interrupts, isPersonal: false, held: false };
      turns.push(turn);
      turnStart = unit.start;
    }
    for (const block of request) turn.request.push(block);
    turn.isPersonal ||= request.some((block) => isPersonal(block, window));
    if (request.length) turn.held ||= isHeld;
    if (unit.kind !== 'system') previous = span;
  }
  for (const each of turns) each.isPersonal ||= isTalk(each);
  const task = taskOf(turns);
  for (const each of [task.findLast((later) => !later.interrupts), turns.findLast((later) => later.isPersonal), turn]) {
    if (each) each.held = true;
  }
  task[0].isHeldByGuess = !task[0].held;
  task[0].held = true;
  return turns;
}

/** What the host added to a turn's exchanges. */
export const hostAsidesOf = ({ spans }: Turn): Block[] =>
  blocksWhere(spans, (block, span) => block.voice === 'host' && isAside(block, span));

/** The first message of the model's latest `count` exchanges and replies. */
export function recentFrom({ spans, unseenFrom }: Window, count: number): number {
  const turns = spans.filter(isModelTurn);
  return Math.min(unseenFrom, turns[Math.max(0, turns.length - count)]?.unit.start ?? unseenFrom);
}
