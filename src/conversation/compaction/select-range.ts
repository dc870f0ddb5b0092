// Decides what a summary replaces. What must stay is the history layer's to say, as it is for the stateless fold.
import type { Counter } from '../../counting/counter.ts';
import { arriveAll } from '../../fold/arrive.ts';
import { createJob } from '../../fold/job.ts';
import { ruleStrength } from '../../fold/old-turns.ts';
import { isModelTurn, type Span } from '../../history/block.ts';
import { describeFloor } from '../../history/floor.ts';
import { isSuperseded, neighboursOf, openingStep, systemSpans } from '../../history/protections.ts';
import { type Turn, taskOf, turnsOf } from '../../history/turns.ts';
import type { Window } from '../../history/window.ts';
import { STRONG } from '../../recall/lasting.ts';
import type { Floor } from '../../report.ts';
import { bodyOf, type Shown, type Surface } from '../view.ts';
import type { Staying } from './alternation.ts';
import { type CompactionContext, coreOptions } from './context.ts';
import { KeptSpans } from './kept-spans.ts';

/** Shares of the tokens that are free above the floor. With the summary's they leave half free, so cuts are rare. */
const TAIL_SHARE = 0.2;
const REQUESTS_SHARE = 0.15;
/** What the person said during the task in progress may take this share besides. */
const CORRECTIONS_SHARE = 0.25;
/** Past this share of the budget, system messages that come with each step leave with their steps. */
const SYSTEM_SHARE = 0.25;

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

type Shares = Map<Floor['cause'], number>;

/** Keeps all that must stay, and adds what it costs to `shares`. */
function keepProtected(kept: KeptSpans, window: Window, turns: readonly Turn[], shares: Shares, limits: Limits): void {
  const charge = (cause: Floor['cause'], tokens: number): void =>
    void shares.set(cause, (shares.get(cause) ?? 0) + tokens);
  const isPinned = ({ blocks }: Span): boolean => blocks.some(({ pinned }) => pinned);
  const task = new Set(taskOf(turns));
  for (const turn of turns) if (turn === turns[0] || (turn.held && task.has(turn))) charge('user', kept.keepTurn(turn));

  const isCrowded = kept.tokensOf(systemSpans(window, false)) > limits.budget * SYSTEM_SHARE;
  const system = systemSpans(window, isCrowded);
  const current = system.filter((span) => !isSuperseded(span, window));
  for (const span of current) charge('system', kept.keepSpan(span));
  const tied = neighboursOf(current, window);
  for (const span of window.spans) {
    if (isPinned(span)) charge('pins', kept.keepSpan(span));
    else if (span.unit.anchored || tied.has(span)) charge('unremovable', kept.keepSpan(span));
  }

  // The model's last turn stays. If the user has spoken since, it may go, when it and its request would swamp the budget.
  const last = window.spans.findLast(isModelTurn);
  if (!last) return;
  const spare = limits.budget - limits.leastNote - [...shares.values()].reduce((sum, share) => sum + share);
  const isLive = turns[turns.length - 1].spans.includes(last);
  const limit = isLive ? Number.POSITIVE_INFINITY : last.unit.kind === 'reply' ? spare / 2 : spare;
  const cost = kept.keepSpan(last, limit);
  if (cost <= limit) charge('last-exchange', cost);
}

/** Spends shares of `free` on the recent tail, then on what the person said: corrections, rules, the latest requests. */
function keepOptional(kept: KeptSpans, window: Window, turns: readonly Turn[], free: number, earlierEnd: number): void {
  let left = free * TAIL_SHARE;
  for (const span of window.spans.toReversed()) {
    if (kept.isWhole(span)) continue;
    if (kept.messagesOf(span)[0].index < earlierEnd) break;
    left -= kept.keepSpan(span, left);
    if (left < 0) break;
  }

  /** Keeps those of the turns that fit in `tokens`, and returns what is left. */
  const keepTurns = (candidates: readonly Turn[], tokens: number): number =>
    candidates.reduce((rest, turn) => {
      const cost = turn.isPersonal ? kept.keepTurn(turn, rest) : 0;
      return cost <= rest ? rest - cost : rest;
    }, tokens);
  keepTurns(taskOf(turns).toReversed(), free * CORRECTIONS_SHARE);
  const half = (free * REQUESTS_SHARE) / 2;
  const rules = turns.filter((turn) => ruleStrength(turn) >= STRONG);
  keepTurns(turns.toReversed(), half + keepTurns(rules, half));
}

/** Units stay or leave whole, so no call is parted from its result. */
export function selectRange(context: CompactionContext, base: Surface, counter: Counter, limits: Limits): Selection {
  const messages = base.messages.filter(({ index }) => index >= 0);
  const pins = messages.flatMap(({ index }, position) => (limits.pins.has(index) ? position : []));
  const job = createJob(context.tokenizer, bodyOf({ ...base, messages }), { ...coreOptions(context, base), pins });
  const window = arriveAll(job);
  const { spans } = window;
  const turns = turnsOf(window);
  const kept = new KeptSpans({ ...base, messages }, window, turns, counter);
  const earlierEnd = base.replacement?.end ?? 0;

  const shares: Shares = new Map([
    ['system', job.headTokens - job.head.tools],
    ['tools', job.head.tools],
  ]);
  keepProtected(kept, window, turns, shares, limits);
  // The summary goes before the step that opens a tool round, as a user's message after it would begin a new round.
  const live = turns[turns.length - 1];
  const opener = live.spans.at(-1)?.unit.kind === 'exchange' ? openingStep(live) : undefined;
  const more = (opener ? kept.keepSpan(opener) : 0) + (spans.every(kept.isWhole) ? 0 : limits.leastNote);
  shares.set('unremovable', (shares.get('unremovable') ?? 0) + more);
  const least = [...shares.values()].reduce((sum, share) => sum + share);
  keepOptional(kept, window, turns, Math.max(0, limits.budget - least), earlierEnd);

  const lastChanged = spans.findLast((span) => !kept.isWhole(span));
  const end = lastChanged ? Math.max(earlierEnd, messages[lastChanged.unit.end - 1].index + 1) : 0;
  const range = spans.filter((span) => kept.messagesOf(span)[0].index < end);
  // The provider's own summary stands for what precedes it, which costs nothing and stays as it is.
  const superseded = messages.slice(0, spans[0]?.unit.start);
  const stayingOf = (some: readonly Span[]): Staying[] => [...superseded, ...some.flatMap(kept.staying)];
  return {
    end,
    range: range.flatMap((span) =>
      kept.messagesOf(span).map((message) => ({ message, stays: kept.isWhole(span), opening: kept.openingOf(span) })),
    ),
    staying: stayingOf(range),
    noteAt: stayingOf(opener && range.includes(opener) ? range.slice(0, range.indexOf(opener)) : range).length,
    tokens: job.headTokens + kept.tokens,
    floor: describeFloor(shares, least, limits.budget),
  };
}
