import type { Counter } from '../../counting/counter.ts';
import { countHead, FRAME_TOKENS } from '../../counting/counter.ts';
import { groupUnits, type Unit } from '../../history/units.ts';
import { modelFor } from '../../models/model.ts';
import { OPENING, openingOf } from '../../passes/old-narration.ts';
import type { Floor } from '../../report.ts';
import { soundsLikeRule } from '../../summaries/prose.ts';
import type { Shown, Surface } from '../view.ts';
import type { Staying } from './alternation.ts';
import { messageTokens } from './context.ts';

/** Shares of the room above what must stay. With the summary's they leave half of it free, so cuts are rare. */
const TAIL_SHARE = 0.2;
const REQUESTS_SHARE = 0.15;
/** A reply of up to this many tokens is not worth shortening. */
const SHORT_REPLY = 120;

/** A unit, and what becomes of it. */
interface Piece extends Unit {
  readonly messages: readonly Shown[];
  readonly tokens: number;
  readonly turn: Turn;
  /** What the view keeps of it, if anything. */
  kept?: Kept;
}

interface Kept {
  readonly entries: readonly Staying[];
  readonly tokens: number;
  readonly whole: boolean;
  readonly opening?: string;
}

/** What the user asked, and the model's units up to the next request. */
interface Turn {
  readonly asks: Piece[];
  readonly steps: Piece[];
}

export interface Limits {
  readonly budget: number;
  /** Indices in the history. */
  readonly pins: ReadonlySet<number>;
  /** The tokens of the smallest note with a summary. */
  readonly leastNote: number;
}

export interface Selection {
  /** The range is the history's first `end` messages. It is empty when everything stays. */
  readonly end: number;
  readonly range: readonly { readonly message: Shown; readonly stays: boolean; readonly opening?: string }[];
  /** What stays of the range, and where among it the summary goes. */
  readonly staying: readonly Staying[];
  readonly noteAt: number;
  /** The size of the view without a summary. */
  readonly tokens: number;
  readonly floor: Floor;
}

const sum = (values: readonly { tokens: number }[]): number => values.reduce((all, { tokens }) => all + tokens, 0);
const textOf = ({ messages }: Piece, kind: string): string =>
  messages.flatMap(({ parts }) => parts.flatMap((part) => (part.kind === kind ? part.text : []))).join('\n');

function whole({ messages, tokens }: Piece): Kept {
  return { entries: messages, tokens, whole: true };
}

/** A new plain message stands in for a long reply, since a signed one may not be edited. */
function opening(piece: Piece, { format }: Surface, counter: Counter): Kept {
  const text = openingOf(textOf(piece, 'assistant'), OPENING).trim();
  const [first] = piece.messages;
  if (piece.tokens <= SHORT_REPLY || !text || typeof first.entry !== 'number') return whole(piece);
  const message = format.textMessage('model', text);
  const tokens = messageTokens(format.readMessage(message, ''), counter);
  const index = piece.messages[piece.messages.length - 1].index;
  return tokens < piece.tokens
    ? { entries: [{ role: 'model', index, entry: { message, index } }], tokens, whole: false, opening: text }
    : whole(piece);
}

function piecesOf(messages: readonly Shown[], counter: Counter): { pieces: Piece[]; turns: Turn[] } {
  const turns: Turn[] = [{ asks: [], steps: [] }];
  const pieces = groupUnits(messages).map((unit) => {
    if (unit.kind === 'user' && turns[turns.length - 1].steps.length) turns.push({ asks: [], steps: [] });
    const own = messages.slice(unit.start, unit.end);
    const tokens = own.reduce((all, message) => all + messageTokens(message, counter), 0);
    const piece = { ...unit, messages: own, tokens, turn: turns[turns.length - 1] };
    if (unit.kind !== 'system') piece.turn[unit.kind === 'user' ? 'asks' : 'steps'].push(piece);
    return piece;
  });
  return { pieces, turns };
}

/**
 * Claude models that think only at the start of a tool round demand that the open round begins with that thinking.
 * Its first exchange then stays, and the summary goes before it, as a user message after it would begin a new round.
 */
function thinkingOpener({ model, format }: Surface, { steps }: Turn): Piece | undefined {
  if (format.name !== 'anthropic' && modelFor(model).family !== 'claude') return undefined;
  const thinks = ({ messages }: Piece): boolean =>
    messages.some(({ parts }) => parts.some((part) => part.kind === 'thinking' && part.signed));
  return steps.at(-1)?.kind === 'exchange' && thinks(steps[0]) && !steps.every(thinks) ? steps[0] : undefined;
}

function floorOf(shares: ReadonlyMap<Floor['cause'], number>): Floor {
  const tokens = [...shares.values()].reduce((all, share) => all + share, 0);
  const [cause, largest] = [...shares].reduce((most, share) => (share[1] > most[1] ? share : most));
  return { tokens, cause, message: `${tokens} tokens must stay; the largest share is ${cause}, ${largest}` };
}

/**
 * Decides what a summary replaces. Units stay or leave whole, so no pair is split. Whatever stays brings its turn's
 * request, and a request brings at least the opening of its answer, or the model would do finished work again.
 */
export function selectRange(base: Surface, counter: Counter, { budget, pins, leastNote }: Limits): Selection {
  const { pieces, turns } = piecesOf(
    base.messages.filter(({ index }) => index >= 0),
    counter,
  );
  const earlierEnd = base.replacement?.end ?? 0;

  /** Keeps a turn's request and answer, and the given pieces whole, if that adds at most `limit`. Returns the cost. */
  function keep(turn: Turn | undefined, wholePieces: readonly Piece[], limit = Number.POSITIVE_INFINITY): number {
    const changes = new Map([...(turn?.asks ?? []), ...wholePieces].map((piece) => [piece, whole(piece)]));
    const answer = turn?.steps.at(-1);
    if (answer?.kind === 'reply' && !answer.kept && !changes.has(answer)) {
      changes.set(answer, opening(answer, base, counter));
    }
    const cost = sum([...changes.values()]) - sum([...changes.keys()].flatMap(({ kept }) => kept ?? []));
    if (cost <= limit) for (const [piece, kept] of changes) piece.kept = kept;
    return cost;
  }

  const counts = countHead(base, counter);
  const head = { system: counts.system + FRAME_TOKENS, tools: counts.tools };
  const shares = new Map<Floor['cause'], number>([
    ['system', head.system],
    ['tools', head.tools],
  ]);
  const must = (cause: Floor['cause'], turn: Turn | undefined, ...wholePieces: Piece[]): void =>
    void shares.set(cause, (shares.get(cause) ?? 0) + keep(turn, wholePieces));

  const live = turns[turns.length - 1];
  const opener = thinkingOpener(base, live);
  must('user', turns.find(({ asks }) => asks.length) ?? live);
  must('user', live);
  for (const piece of pieces) {
    if (piece.kind === 'system') must('system', undefined, piece);
    else if (piece.messages.some(({ index }) => pins.has(index))) must('pins', piece.turn, piece);
    else if (piece.anchored || piece === opener) must('unremovable', piece.turn, piece);
  }
  // The last model turn stays. If the user has spoken since, it may go, when it and its request would swamp the budget.
  const last = pieces.findLast(({ kind }) => kind === 'exchange' || kind === 'reply');
  if (last) {
    const spare = (budget - floorOf(shares).tokens - leastNote) * (last.kind === 'reply' ? 0.5 : 1);
    const limit = last.turn === live ? Number.POSITIVE_INFINITY : spare;
    const cost = keep(last.turn, [last], limit);
    if (cost <= limit) shares.set('last-exchange', cost);
  }
  if (pieces.some(({ kept }) => !kept?.whole)) shares.set('unremovable', (shares.get('unremovable') ?? 0) + leastNote);
  const floor = floorOf(shares);
  const room = Math.max(0, budget - floor.tokens);

  let left = room * TAIL_SHARE;
  for (const piece of pieces.toReversed()) {
    if (piece.kept?.whole) continue;
    if (piece.messages[0].index < earlierEnd) break;
    left -= keep(piece.turn, [piece], left);
    if (left < 0) break;
  }

  // Older requests stay word for word while they fit: first those that sound like standing rules, then the latest.
  left = room * REQUESTS_SHARE;
  const rules = turns.filter(({ asks }) => asks.some((ask) => soundsLikeRule(textOf(ask, 'user'))));
  const keepTurns = (candidates: readonly Turn[], reserve: number): void => {
    for (const turn of candidates) {
      if (sum(turn.asks) > left - reserve) continue;
      const cost = keep(turn, [], left - reserve);
      if (cost <= left - reserve) left -= cost;
    }
  };
  keepTurns(rules, left / 2);
  keepTurns(turns.toReversed(), 0);

  const lastChanged = pieces.findLast(({ kept }) => !kept?.whole)?.messages.at(-1);
  const end = lastChanged ? Math.max(earlierEnd, lastChanged.index + 1) : 0;
  const range = pieces.filter(({ messages }) => messages[0].index < end);
  const entriesOf = (some: readonly Piece[]): Staying[] => some.flatMap(({ kept }) => kept?.entries ?? []);
  const beforeNote = opener && range.includes(opener) ? range.slice(0, range.indexOf(opener)) : range;
  return {
    end,
    range: range.flatMap(({ messages, kept }) =>
      messages.map((message) => ({ message, stays: Boolean(kept?.whole), opening: kept?.opening })),
    ),
    staying: entriesOf(range),
    noteAt: entriesOf(beforeNote).length,
    tokens: head.system + head.tools + sum(pieces.flatMap(({ kept }) => kept ?? [])),
    floor,
  };
}
