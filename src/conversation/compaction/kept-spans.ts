// What stays beside a summary, and what it costs. Whatever stays brings its turn's request, and a request brings at
// least the opening of its answer, or the model would do finished work again.
import type { Counter } from '../../counting/counter.ts';
import type { Span } from '../../history/block.ts';
import type { Turn } from '../../history/turns.ts';
import type { Window } from '../../history/window.ts';
import { OPENING, openingOf } from '../../passes/old-narration.ts';
import { interjection } from '../../summaries/request.ts';
import type { Shown, Surface } from '../view.ts';
import type { Staying } from './alternation.ts';
import { messageTokens } from './context.ts';

/** A reply of up to this many tokens is not worth shortening. */
const SHORT_REPLY = 120;

interface Kept {
  readonly messages: readonly Staying[];
  readonly tokens: number;
  /** Present if this is all that stays of a reply. */
  readonly opening?: string;
}

export class KeptSpans {
  /** The tokens of all that is kept. */
  tokens = 0;
  readonly #surface: Surface;
  readonly #counter: Counter;
  readonly #kept = new Map<Span, Kept>();
  readonly #whole = new Map<Span, Kept>();
  readonly #turnOf = new Map<Span, Turn>();
  readonly #requestOf = new Map<Turn, Set<Span>>();

  /** `window` and `turns` are those of `surface`. */
  constructor(surface: Surface, window: Window, turns: readonly Turn[], counter: Counter) {
    this.#surface = surface;
    this.#counter = counter;
    const spanOf = new Map(window.spans.flatMap((span) => span.blocks.map((block) => [block, span])));
    for (const turn of turns) {
      const request = new Set(turn.request.map((block) => spanOf.get(block) as Span));
      this.#requestOf.set(turn, request);
      // An exchange in which the person speaks is also the next turn's request, and belongs to the turn that made it.
      for (const span of [...request, ...turn.spans]) if (!this.#turnOf.has(span)) this.#turnOf.set(span, turn);
    }
    for (const span of window.spans) {
      const messages = this.messagesOf(span);
      this.#whole.set(span, {
        messages,
        tokens: messages.reduce((sum, each) => sum + messageTokens(each, counter), 0),
      });
    }
  }

  messagesOf = ({ unit }: Span): Shown[] => this.#surface.messages.slice(unit.start, unit.end);
  isWhole = (span: Span): boolean => this.#kept.get(span) === this.#wholeOf(span);
  staying = (span: Span): readonly Staying[] => this.#kept.get(span)?.messages ?? [];
  openingOf = (span: Span): string | undefined => this.#kept.get(span)?.opening;
  tokensOf = (spans: readonly Span[]): number => spans.reduce((sum, span) => sum + this.#wholeOf(span).tokens, 0);

  /** Keeps a span whole, with its turn, if that adds at most `limit`. Returns what it adds or would add. */
  keepSpan(span: Span, limit?: number): number {
    return this.#keep(this.#turnOf.get(span), [span], limit);
  }

  /** The same for a turn's request and the opening of its answer. */
  keepTurn(turn: Turn, limit?: number): number {
    return this.#keep(turn, [], limit);
  }

  #wholeOf(span: Span): Kept {
    return this.#whole.get(span) as Kept;
  }

  /** A new plain message stands in for a long reply, since a signed one may not be edited. */
  #shortened(span: Span): Kept {
    const whole = this.#wholeOf(span);
    const own = this.messagesOf(span);
    if (whole.tokens <= SHORT_REPLY || typeof own[0].entry !== 'number') return whole;
    const said = own.flatMap(({ parts }) => parts.flatMap(({ kind, text }) => (kind === 'assistant' ? text : [])));
    const opening = openingOf(said.join('\n'), OPENING).trim();
    if (!opening) return whole;
    const message = interjection(this.#surface, 'model', opening);
    const tokens = messageTokens(this.#surface.format.readMessage(message, ''), this.#counter);
    const { index } = own[own.length - 1];
    return tokens < whole.tokens
      ? { messages: [{ role: 'model', index, entry: { message, index } }], tokens, opening }
      : whole;
  }

  #keep(turn: Turn | undefined, spans: readonly Span[], limit = Number.POSITIVE_INFINITY): number {
    const request = (turn && this.#requestOf.get(turn)) ?? [];
    const changes = new Map([...request, ...spans].map((span) => [span, this.#wholeOf(span)]));
    const costOf = (): number =>
      [...changes].reduce((sum, [span, { tokens }]) => sum + tokens - (this.#kept.get(span)?.tokens ?? 0), 0);
    const answer = turn?.spans.at(-1);
    if (answer?.unit.kind === 'reply' && !this.#kept.has(answer) && !changes.has(answer) && costOf() <= limit) {
      changes.set(answer, this.#shortened(answer));
    }
    const cost = costOf();
    if (cost > limit) return cost;
    for (const [span, kept] of changes) this.#kept.set(span, kept);
    this.tokens += cost;
    return cost;
  }
}
