import type { Span } from '../history/block.ts';
import { perText } from '../history/text.ts';
import { spokenText, type Turn } from '../history/turns.ts';
import { HOST_REPEATS } from '../history/voices.ts';
import { lastingRanges } from '../recall/lasting.ts';
import { LASTING } from '../recall/tuning.ts';
import type { Plan } from './plan.ts';
import type { Protection } from './protect.ts';

/** Requests are compared by this many characters. */
const KEY_LENGTH = 300;
/** Turns whose long messages have become excerpts may fill this share of the tokens. */
const BRIEF_SHARE = 0.6;

const isLasting = perText((text) => lastingRanges(text).some(({ strength }) => strength >= LASTING));

/**
 * The turns that may leave. A cut takes some of them back, and the rest go. The person's turns come back newest first
 * and without gaps, since a message that stood in place after its correction had left would pass for current.
 */
export class OldTurns {
  readonly #leaving: Set<Turn>;
  readonly #turnOf = new Map<Span, Turn>();
  /** The person's turns, newest first. One that later turns keep repeating with the same answer waits for all others. */
  readonly #queue: Turn[];
  readonly #plan: Plan;
  readonly #protection: Protection;

  constructor(protection: Protection, plan: Plan) {
    this.#plan = plan;
    this.#protection = protection;
    this.#leaving = new Set(protection.turns.filter((turn) => protection.mayLeave(turn)).reverse());
    const counts = new Map<string, number>();
    const [fresh, repeated]: Turn[][] = [[], []];
    for (const turn of this.#leaving) {
      for (const span of turn.spans) this.#turnOf.set(span, turn);
      if (!turn.isPersonal) continue;
      let key = `${turn.spans.at(-1)?.blocks.at(-1)?.arrived.text.digest}`;
      // Most answers come only once, and then their requests need no comparing.
      if (counts.has(key))
        key += ` ${spokenText(turn)
          .slice(0, KEY_LENGTH)
          .replace(/\b\w*\d\w*/g, '0')}`;
      const count = counts.get(key) ?? 0;
      counts.set(key, count + 1);
      (count < HOST_REPEATS ? fresh : repeated).push(turn);
    }
    this.#queue = [...fresh, ...repeated];
  }

  /** Whether a span is in a turn that has not been taken back. */
  isLeaving(span: Span): boolean {
    return this.#leaving.has(this.#turnOf.get(span) as Turn);
  }

  #price(turn: Turn, isBrief: boolean): number {
    return this.#protection.turnPrice(this.#plan, turn, isBrief);
  }

  /** The plan's size with these turns in brief. The sum stops once it is past `most`, however long the chat is. */
  #sizeWith(turns: readonly Turn[], most: number): number {
    let tokens = this.#plan.tokens;
    for (let at = 0; at < turns.length && tokens <= most; at++) tokens += this.#price(turns[at], true);
    return tokens;
  }

  /** Takes back turns until one would take the plan past `limit`. Long messages are whole only if all turns fit. */
  #take(turns: readonly Turn[], limit: number): void {
    let spare = limit - this.#sizeWith(turns, limit);
    for (const turn of turns) {
      const brief = this.#price(turn, true);
      if (this.#plan.tokens + brief > limit) return;
      const extra = this.#price(turn, false) - brief;
      const isWhole = extra <= spare;
      if (isWhole) spare -= extra;
      this.#protection.keepTurn(this.#plan, turn, !isWhole);
      this.#leaving.delete(turn);
    }
  }

  /**
   * Takes back a span's turn if the plan then stays within `limit`, with the person's later turns. An exchange may hold
   * what cannot be fetched again, so its turn comes back alone if need be. Returns whether the turn now stays.
   */
  takeTurnOf(span: Span, limit: number): boolean {
    if (!this.isLeaving(span)) return true;
    const turn = this.#turnOf.get(span) as Turn;
    const later = this.#queue
      .slice(0, Math.max(0, this.#queue.indexOf(turn)))
      .filter((each) => this.#leaving.has(each));
    if (this.#sizeWith([turn, ...later], limit) <= limit) this.#take([turn, ...later], limit);
    else if (span.unit.kind === 'exchange') this.#take([turn], limit);
    return !this.isLeaving(span);
  }

  /**
   * Takes back the person's turns until one would take the plan past `limit`. Where long messages made up most of them,
   * they get more room, so that the short sentences stay as they would if a host had marked those passages as its own.
   */
  takeLatest(limit: number): void {
    const turns = this.#queue.filter((turn) => this.#leaving.has(turn));
    const room = BRIEF_SHARE * this.#protection.available - this.#plan.tokens;
    let [brief, whole] = [0, 0];
    for (const turn of turns) {
      if (brief > room) break;
      brief += this.#price(turn, true);
      whole += this.#price(turn, false);
    }
    this.#take(turns, whole > 2 * brief ? Math.max(limit, this.#plan.tokens + Math.min(brief, room)) : limit);
  }

  /** Without chat memory and its record, a turn with a rule or a lasting fact stays in place, with the turn after it. */
  takeLasting(limit: number): void {
    if (this.#protection.remembers) return;
    for (const [at, turn] of this.#queue.entries()) {
      if (!turn.request.some(({ voice, arrived }) => voice === 'person' && isLasting(arrived.text))) continue;
      const pair = this.#queue.slice(Math.max(0, at - 1), at + 1).filter((each) => this.#leaving.has(each));
      if (this.#sizeWith(pair, limit) <= limit) this.#take(pair, limit);
    }
  }
}
