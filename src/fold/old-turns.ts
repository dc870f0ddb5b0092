import type { Span } from '../history/block.ts';
import { perText } from '../history/text.ts';
import { spokenText, type Turn } from '../history/turns.ts';
import { HOST_REPEATS } from '../history/voices.ts';
import { lastingSentences, STRONG } from '../recall/lasting.ts';
import type { Plan } from './plan.ts';
import type { Protection } from './protect.ts';

/** Requests are compared by this many characters. */
const KEY_LENGTH = 300;

const strongestIn = perText((text) =>
  lastingSentences(text).reduce((most, { strength }) => Math.max(most, strength), 0),
);

/** The strength of the strongest rule or lasting fact that the person stated in a turn. */
export const ruleStrength = ({ request }: Turn): number =>
  request.reduce(
    (most, { voice, arrived }) => (voice === 'person' ? Math.max(most, strongestIn(arrived.text)) : most),
    0,
  );

/** The turns that may leave. A cut takes some of them back, and the rest go. */
export class OldTurns {
  /** Oldest first. */
  readonly #turns: Set<Turn>;
  readonly #turnOf = new Map<Span, Turn>();
  readonly #repeated = new Set<Turn>();
  readonly #plan: Plan;
  readonly #protection: Protection;

  constructor(protection: Protection, plan: Plan) {
    this.#turns = new Set(protection.turns.filter((turn) => protection.mayLeave(turn)));
    for (const turn of this.#turns) for (const span of turn.spans) this.#turnOf.set(span, turn);
    const counts = new Map<string, number>();
    for (const turn of [...this.#turns].reverse()) {
      const asked = spokenText(turn)
        .slice(0, KEY_LENGTH)
        .replace(/\b\w*\d\w*/g, '0');
      const key = `${turn.spans.at(-1)?.blocks.at(-1)?.arrived.text.digest} ${asked}`;
      const count = counts.get(key) ?? 0;
      counts.set(key, count + 1);
      if (count >= HOST_REPEATS) this.#repeated.add(turn);
    }
    this.#plan = plan;
    this.#protection = protection;
  }

  /** Whether a span is in a turn that has not been taken back. */
  isLeaving(span: Span): boolean {
    return this.#turns.has(this.#turnOf.get(span) as Turn);
  }

  #take(turn: Turn, limit: number): boolean {
    if (this.#plan.tokens + this.#protection.turnPrice(this.#plan, turn) > limit) return false;
    this.#protection.keepTurn(this.#plan, turn);
    return this.#turns.delete(turn);
  }

  /** Takes back a span's turn if the plan then stays within `limit`. Returns whether the turn now stays. */
  takeTurnOf(span: Span, limit: number): boolean {
    return !this.isLeaving(span) || this.#take(this.#turnOf.get(span) as Turn, limit);
  }

  /**
   * Takes back the person's turns, newest first, until one would take the plan past `limit`. One that later turns keep
   * repeating with the same answer, such as a heartbeat too short to be known for the host's, waits for all others.
   */
  takeLatest(limit: number): void {
    for (const repeats of [false, true]) {
      for (const turn of [...this.#turns].reverse())
        if (turn.isPersonal && this.#repeated.has(turn) === repeats && !this.#take(turn, limit)) return;
    }
  }

  /** Takes back the turns in which the person laid down a rule or gave a lasting fact, the surest first. */
  takeLasting(limit: number): void {
    const ranked = [...this.#turns]
      .reverse()
      .map((turn) => ({ turn, strength: turn.isPersonal ? ruleStrength(turn) : 0 }));
    for (const { turn, strength } of ranked.sort((a, b) => b.strength - a.strength)) {
      if (strength >= STRONG) this.#take(turn, limit);
    }
  }
}
