// The least that a cut keeps under a given pressure, and the pressure that a cut is under.
import { type Block, isAttachment, isModelTurn, isOutput, isResult, type Span, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { holdsGuess, neighboursOf, Pressure, staysWithTurn, systemSpans } from '../history/protections.ts';
import { hostAsidesOf, isTimestamp, liveTurn, type Turn, taskOf, turnsOf } from '../history/turns.ts';
import { shortRequest } from '../passes/long-requests.ts';
import { LEAST_OPENING } from '../passes/old-narration.ts';
import { NOTE_TOKENS } from './note.ts';
import { Plan, type RequestForms } from './plan.ts';
import type { FoldState } from './state.ts';

/** What is protected softly may fill this share of the tokens. Beyond it, the next request would only be cut again. */
export const SOFT_LIMIT = 0.7;
/** The excerpt of a long message takes this share of the available tokens, and under the utmost pressure this many. */
const PASTE_SHARE = 0.15;
const LEAST_PASTE = 60;
/** An old turn that has to make room for others shortens a request of more tokens than this. */
const LONG_REQUEST = 200;
/** The first request may be what the whole chat is about, so it makes room only for more turns than this. */
const FEW_TURNS = 4;
/** A host adds no more blocks than this after the person's text in one message. */
const OWN_REMINDERS = 3;

/** A floor is an estimate, so one that is a little over the available tokens may still turn out to fit. */
export const withMargin = (available: number): number => 1.1 * available + 150;

const textTokensOf = (forms: RequestForms): number =>
  [...forms].reduce((sum, [block, form]) => sum + (form ?? block.own).text.tokens, 0);

export class Protection {
  readonly turns: Turn[];
  readonly live: Turn;
  readonly pressure: Pressure;
  /** Whether text in the user and system roles that is not the person's may leave. */
  readonly trustsGuesses: boolean;
  /** Whether chat memory will quote from the turns that leave. */
  readonly remembers: boolean;
  readonly available: number;
  readonly #state: FoldState;
  readonly #context: Context;
  readonly #system: Span[];
  readonly #neighbours: Set<Span>;
  readonly #forms = new Map<Turn, RequestForms>();
  readonly #briefForms = new Map<Turn, RequestForms>();

  constructor(state: FoldState, pressure: Pressure, available: number, context: Context, turns = turnsOf(state)) {
    this.turns = turns;
    this.live = liveTurn(turns);
    this.pressure = pressure;
    this.trustsGuesses = pressure >= Pressure.guesses && context.runs('host-text');
    this.remembers = context.remembers;
    this.#state = state;
    this.#context = context;
    this.available = available;
    this.#system = systemSpans(state, this.trustsGuesses);
    this.#neighbours = neighboursOf(this.#system, state);
  }

  /** The same window under more pressure. */
  raised(): Protection {
    return new Protection(this.#state, this.pressure + 1, this.available, this.#context, this.turns);
  }

  mayLeave(turn: Turn): boolean {
    const isHeld = turn.held && !(turn.isHeldByGuess && this.pressure === Pressure.utmost);
    if (isHeld || turn.spans.some((span) => this.#neighbours.has(span)) || !this.#context.runs('old-turns'))
      return false;
    return this.pressure >= Pressure.oldTurns || (this.trustsGuesses && !turn.isPersonal);
  }

  #mustStay(span: Span): boolean {
    const isGuess = !this.trustsGuesses && holdsGuess(span);
    return staysWithTurn(span) || isGuess || this.#neighbours.has(span) || !this.#context.runs('whole-exchanges');
  }

  /** The most tokens that each block of a turn's request keeps. */
  #mostOf(turn: Turn, isBrief: boolean): number {
    const { pressure, turns } = this;
    if (pressure === Pressure.utmost || isBrief) return LEAST_PASTE;
    const yields =
      pressure === Pressure.oldTurns &&
      turn === turns[0] &&
      turns.length - taskOf(turns).length > FEW_TURNS &&
      this.#state.spokenSent.personal > SOFT_LIMIT * this.available;
    if (pressure < Pressure.pastes && !yields) return Number.POSITIVE_INFINITY;
    return Math.max(LEAST_PASTE, PASTE_SHARE * this.available);
  }

  /** The blocks of a turn's request that stay with it, each with its shorter form if it is to take one. */
  #requestOf(turn: Turn, isBrief: boolean): RequestForms {
    const { pressure, trustsGuesses, live } = this;
    const { unseenFrom, earlierOmission } = this.#state;
    const most = this.#mostOf(turn, isBrief);
    const isIntact = pressure === Pressure.none || (turn.held && most === Number.POSITIVE_INFINITY);
    const hasOwnWords = turn.request.some(({ voice, part }) => voice === 'person' && part.kind === 'user');
    const forms: RequestForms = new Map();
    let spokenAt = Number.POSITIVE_INFINITY;
    for (const block of trustsGuesses ? turn.request : [...turn.request, ...hostAsidesOf(turn)]) {
      // In output that was fed back, reminders from later steps may have been joined to the request.
      const mayBeLater =
        earlierOmission && trustsGuesses && block.voice === 'host' && block.index > spokenAt + OWN_REMINDERS;
      if (block.voice === 'person') spokenAt = block.index;
      const isFree = (!isIntact || mayBeLater) && block.message < unseenFrom && !block.pinned && !block.part.anchors;
      if (isFree && trustsGuesses && hasOwnWords && block.voice === 'host' && !isTimestamp(block)) continue;
      // Of a request in several blocks, as of one long text, the ends stay.
      const isInner = block !== turn.request[0] && block !== turn.request.at(-1);
      if (isBrief && isFree && isInner && block.own.text.tokens > LEAST_PASTE) continue;
      const isLive = turn === live && block.voice === 'person';
      forms.set(block, isFree && !isLive ? shortRequest(block, most, this.#context) : undefined);
    }
    return forms;
  }

  #formsOf(turn: Turn, isBrief = false): RequestForms {
    const known = isBrief ? this.#briefForms : this.#forms;
    let forms = known.get(turn);
    if (!forms) {
      const whole = isBrief ? this.#formsOf(turn) : undefined;
      forms = whole && textTokensOf(whole) <= LONG_REQUEST ? whole : this.#requestOf(turn, isBrief);
      known.set(turn, forms);
    }
    return forms;
  }

  /** Keeps a request, in brief if asked, with the opening of each answer and the exchanges that cannot leave. */
  keepTurn(plan: Plan, turn: Turn, isBrief = false): void {
    plan.keepRequest(this.#formsOf(turn, isBrief));
    for (const span of turn.spans) if (this.#mustStay(span)) plan.keepSpan(span);
  }

  turnPrice(plan: Plan, turn: Turn, isBrief = false): number {
    const spans = turn.spans.reduce((sum, span) => sum + (this.#mustStay(span) ? plan.spanPrice(span) : 0), 0);
    return plan.requestPrice(this.#formsOf(turn, isBrief)) + spans;
  }

  /** A plan with only what is protected, in which replies keep `opening` characters. */
  plan(opening: number): Plan {
    const plan = new Plan(this.#context, opening, this.trustsGuesses);
    plan.tokens += NOTE_TOKENS * this.#context.counter.scale;
    for (const span of this.#system) plan.keepSpan(span);
    // A result whose call is not in the request stands in a user's message of its own.
    for (const span of this.#state.spans)
      if (span.unit.kind === 'user' && span.blocks.some(isResult)) plan.keepSpan(span);
    for (const turn of this.turns) if (!this.mayLeave(turn)) this.keepTurn(plan, turn);
    return plan;
  }

  /**
   * Keeps all that the model has not been sent yet. Its own latest words it has seen, so they may still be shortened.
   * Without `isWhole`, new results are priced as the last resort would leave them.
   */
  keepUnseen(plan: Plan, isWhole = true): Plan {
    const { spans, unseenFrom } = this.#state;
    for (const span of spans) {
      if (span.unit.end <= unseenFrom) continue;
      if (span.unit.kind === 'exchange' || (isModelTurn(span) && span === spans.at(-1))) plan.keepSpan(span);
      if (span === spans.at(-1) && span.blocks.at(-1)?.fromModel) plan.keepNarration(span);
      for (const block of span.blocks)
        if (isAttachment(block) || (isWhole && isOutput(block))) plan.raise(block, WHOLE);
    }
    return plan;
  }

  /** About the fewest tokens that a cut under this pressure can leave. */
  get floor(): number {
    return this.keepUnseen(this.plan(LEAST_OPENING), false).tokens;
  }

  /** Whether the requests that have been answered, with the shortest openings, leave too little for anything else. */
  get isCrowded(): boolean {
    const plan = new Plan(this.#context, LEAST_OPENING, this.trustsGuesses);
    const isSeen = ({ message }: Block): boolean => message < this.#state.unseenFrom;
    // The neighbours of a system message count only if more pressure would let it go, and them with it.
    const wouldFree = systemSpans(this.#state, true).length < this.#system.length;
    for (const turn of this.turns.filter((each) => !this.mayLeave(each))) {
      plan.keepRequest(new Map([...this.#formsOf(turn)].filter(([block]) => isSeen(block))));
      for (const span of turn.spans) {
        const isHeldByText =
          span.unit.kind === 'reply' ||
          (wouldFree && this.#neighbours.has(span)) ||
          (!this.trustsGuesses && holdsGuess(span));
        if (isHeldByText && !span.blocks[0].pinned && span.blocks.every((block) => block.fromModel || isSeen(block)))
          plan.keepSpan(span);
      }
    }
    return plan.tokens > this.available * SOFT_LIMIT;
  }

  /** The protection under the least further pressure whose floor is within `tokens`, if there is one. */
  fitting(tokens: number): Protection | undefined {
    if (this.floor <= tokens) return this;
    return this.pressure < Pressure.utmost ? this.raised().fitting(tokens) : undefined;
  }
}

/**
 * Text in the user and system roles begins to leave once it takes more than `spare` tokens, which is what half the
 * budget leaves after the head, or once nothing else would fit. Nothing leaves for a request that cannot fit anyway.
 */
export function protectionFor(state: FoldState, available: number, spare: number, context: Context): Protection {
  let protection = new Protection(state, Pressure.none, available, context);
  for (const spoken of [state.spokenSent.all, state.spokenSent.personal]) {
    if (spoken <= spare && !protection.isCrowded) break;
    protection = protection.raised();
  }
  // A floor that may only seem too large is tried first. The cut raises the pressure if it really is.
  return protection.fitting(withMargin(available)) ?? protection;
}
