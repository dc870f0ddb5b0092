import { FRAME_TOKENS } from '../counting/counter.ts';
import {
  type Block,
  EXCERPT,
  type Form,
  isAttachment,
  isEditable,
  isEditableResult,
  isOutput,
  isRequest,
  type Level,
  LINE,
  type Span,
  WHOLE,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { holdsGuess } from '../history/protections.ts';
import { excerptTokens, LINE_TOKENS } from '../passes/ageing.ts';
import { narrationOf, narrationSaving } from '../passes/old-narration.ts';
import type { Decisions } from '../passes/pass.ts';
import { MIN_REPEAT } from '../passes/tuning.ts';

/** The blocks of a request that stay, each with its shorter form if it is to take one. */
export type RequestForms = Map<Block, Form | undefined>;

/** What a cut keeps. It starts empty and grows, and prices each addition by estimate. What it lacks, leaves. */
export class Plan implements Decisions {
  tokens = 0;
  /** The spans that stay, each at its least unless raised. */
  readonly spans = new Set<Span>();
  readonly requests = new Set<Block>();
  readonly shortRequests = new Map<Block, Form>();
  /** The spans whose narration stays whole. */
  readonly narrated = new Set<Span>();
  /** The results that yield because their tool is called over and over. */
  repetitive: ReadonlySet<Block> = new Set();
  /** The first message of the latest steps, which stay word for word. */
  wholeFrom = Number.POSITIVE_INFINITY;
  /** How many characters the opening of shortened narration may have. */
  readonly opening: number;
  /** Whether user text that seems to be a tool's output ages like a result. */
  readonly trustsGuesses: boolean;
  readonly #narrationPrices = new Map<Span, number>();
  readonly #spanPrices = new Map<Span, number>();
  readonly #levels = new Map<Block, Level>();
  /** The digests of results that stay whole. A further copy costs only its back-reference. */
  readonly #whole = new Set<bigint>();
  readonly #context: Context;

  constructor(context: Context, opening: number, trustsGuesses: boolean) {
    this.trustsGuesses = trustsGuesses;
    this.#context = context;
    this.opening = opening;
  }

  #mayRepeat(block: Block): boolean {
    return isEditableResult(block) && block.own.text.value.length >= MIN_REPEAT && this.#context.runs('exact-repeats');
  }

  /** What a result or an attachment would cost at a level. */
  priceAt(block: Block, level: Level): number {
    const { own } = block;
    if (level >= own.level) {
      const isCopy = this.#mayRepeat(block) && this.#whole.has(own.text.digest);
      return isCopy ? own.tokens - own.text.tokens + LINE_TOKENS : own.tokens;
    }
    const media = this.#context.runs('old-media') ? 0 : own.tokens - own.text.tokens;
    return Math.min(own.tokens, media + LINE_TOKENS + (level === EXCERPT ? excerptTokens(block) : 0));
  }

  #least(block: Block): Level {
    const isSure = !block.voice || this.trustsGuesses || Boolean(block.part.relayed);
    const canShrink = isOutput(block)
      ? isEditable(block) && isSure && this.#context.runs('ageing')
      : isAttachment(block) && !block.pinned && this.#context.runs('old-media');
    return canShrink && this.priceAt(block, LINE) < block.own.tokens ? LINE : block.own.level;
  }

  levelOf(block: Block): Level {
    return this.#levels.get(block) ?? this.#least(block);
  }

  /** What keeping a span's narration whole would add. */
  narrationPrice(span: Span): number {
    if (this.narrated.has(span) || this.#needsNarration(span) || !this.#context.runs('old-narration')) return 0;
    const price = this.#narrationPrices.get(span) ?? narrationSaving(narrationOf(span), this.opening);
    this.#narrationPrices.set(span, price);
    return price;
  }

  #leastPrice(blocks: Iterable<Block>, forms?: RequestForms): number {
    let tokens = 0;
    let message = -1;
    for (const block of blocks) {
      tokens += (forms?.get(block)?.tokens ?? this.priceAt(block, this.levelOf(block))) + block.extra;
      if (block.message !== message) tokens += FRAME_TOKENS;
      message = block.message;
    }
    return tokens;
  }

  /** A call that is written in a reply would be cut off with the rest of that text, so such a text stays whole. */
  #needsNarration(span: Span): boolean {
    return this.trustsGuesses && holdsGuess(span);
  }

  /** What keeping a span at its least would add. Its blocks that stay by themselves are priced with their request. */
  spanPrice(span: Span): number {
    if (this.spans.has(span)) return 0;
    let price = this.#spanPrices.get(span);
    if (price === undefined) {
      const isOwn = (block: Block): boolean =>
        !isRequest(block, span) && (this.trustsGuesses || block.voice !== 'host');
      price = this.#leastPrice(span.blocks.filter(isOwn)) - this.narrationPrice(span);
      this.#spanPrices.set(span, price);
    }
    return price;
  }

  requestPrice(forms: RequestForms): number {
    return this.#leastPrice(forms.keys(), forms);
  }

  raisePrice(block: Block, level: Level): number {
    const current = this.levelOf(block);
    return level > current ? Math.max(0, this.priceAt(block, level) - this.priceAt(block, current)) : 0;
  }

  /** What keeping a span untouched would add. */
  wholePrice(span: Span): number {
    const results = span.blocks.reduce((sum, block) => sum + (isOutput(block) ? this.raisePrice(block, WHOLE) : 0), 0);
    return this.spanPrice(span) + this.narrationPrice(span) + results;
  }

  keepSpan(span: Span): void {
    this.tokens += this.spanPrice(span);
    this.spans.add(span);
    if (this.#needsNarration(span)) this.narrated.add(span);
  }

  keepRequest(forms: RequestForms): void {
    this.tokens += this.requestPrice(forms);
    for (const [block, form] of forms) {
      this.requests.add(block);
      if (form) this.shortRequests.set(block, form);
    }
  }

  keepNarration(span: Span): void {
    this.keepSpan(span);
    this.tokens += this.narrationPrice(span);
    this.narrated.add(span);
  }

  raise(block: Block, level: Level): void {
    if (level <= this.levelOf(block)) return;
    this.tokens += this.raisePrice(block, level);
    this.#levels.set(block, level);
    if (level === WHOLE && this.#mayRepeat(block)) this.#whole.add(block.own.text.digest);
  }

  keepWhole(span: Span): void {
    this.keepNarration(span);
    for (const block of span.blocks) if (isOutput(block)) this.raise(block, WHOLE);
  }
}
