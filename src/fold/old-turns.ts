import type { Span } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Turn } from '../history/turns.ts';
import type { Plan } from './plan.ts';
import { keepTurn, turnPrice } from './protect.ts';

/** The turns that may leave once user text crowds the budget. They are taken back newest first, so the oldest go. */
export class OldTurns {
  /** The spans of the turns that have not been taken back. */
  readonly spans: Set<Span>;
  readonly #turns: Turn[];
  readonly #plan: Plan;
  readonly #context: Context;

  constructor(turns: Turn[], plan: Plan, context: Context) {
    this.spans = new Set(turns.flatMap((turn) => turn.spans));
    this.#turns = turns;
    this.#plan = plan;
    this.#context = context;
  }

  /** Takes turns back while the plan stays within `limit`, or until it has the turn of `until`. */
  takeBack(limit: number, until?: Span): void {
    for (let turn = this.#turns.at(-1); turn && (!until || this.spans.has(until)); turn = this.#turns.at(-1)) {
      if (this.#plan.tokens + turnPrice(this.#plan, turn, this.#context) > limit) return;
      keepTurn(this.#plan, turn, this.#context);
      for (const span of turn.spans) this.spans.delete(span);
      this.#turns.pop();
    }
  }
}
