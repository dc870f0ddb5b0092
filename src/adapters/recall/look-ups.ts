// The look-ups that the model makes in answering one request of the caller's. A round is one reply that calls the
// recall tool and no other, with its answers.
import { ContextfoldError } from '../../errors.ts';
import { NEVER_CUT } from '../../fold/result.ts';
import type { Json } from '../../formats/format.ts';
import { blamesRequest, causeOf, type Refusal } from '../../formats/replies/refusals.ts';
import { callsOf } from '../../formats/replies/replies.ts';
import type { ReplyFormat, ToolCall } from '../../formats/replies/reply-format.ts';
import { lookUpLimit, recallReserve } from '../../recall/reserve.ts';
import type { Report } from '../../report.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Reply, Send } from '../send.ts';
import { type Answer, answered, asLast, turnedDown, unanswered, withoutAttachments } from './answers.ts';
import { authorOf, dropTurn, keepTurn, knownTurns, type Round } from './hidden-turns.ts';
import { placedIn, type Restored, restore, roundMessages } from './restore.ts';
import { keepEnding } from './stored-responses.ts';
import { shownReply } from './whole-reply.ts';
import { definitionFor, isClaude, withLookUps } from './with-tool.ts';

/** The rounds that are answered. One more is turned down, and the request after that goes without the tool. */
const MAX_ROUNDS = 4;
const MAX_CALLS = 8;
/** `recall` cannot answer in fewer tokens. */
const LEAST_TOKENS = 50;
/** To give a look-up this many tokens, those of earlier turns make way. */
const USEFUL_TOKENS = 1000;

const isLookUp = ({ name }: ToolCall): boolean => name === RECALL_TOOL;
const hasAttachments = ({ attachments }: Answer): boolean => attachments.length > 0;

/** Where the budget can never be met, the fold works beyond it, and the look-ups keep their room beside that. */
function limitFor({ budget = Number.POSITIVE_INFINITY, floor, nextCut = 0 }: Report): number {
  return floor && NEVER_CUT.includes(floor.cause) ? Math.max(budget, nextCut + recallReserve(nextCut)) : budget;
}

export class LookUps {
  readonly replies: ReplyFormat;
  /** The provider's replies so far, as they came. */
  readonly taken: Json[] = [];
  readonly #call: CompactedCall;
  /** How many messages the caller sent. */
  readonly #count: number;
  /** The most tokens that a request may have with its look-ups. */
  readonly #limit: number;
  readonly #rounds: Round[] = [];
  #restored: readonly Restored[];
  #thinkingEnd: number;

  constructor(call: CompactedCall, replies: ReplyFormat) {
    const turns = knownTurns(call);
    const { restored, thinkingEnd } = restore(call, turns, replies);
    this.replies = replies;
    this.#call = call;
    this.#count = call.transcript.messages.length;
    this.#limit = limitFor(call.report);
    this.#restored = restored;
    this.#thinkingEnd = thinkingEnd;
    // No request will hold these again, and the record has little room.
    const cutBeforeLast = call.report.cuts.at(-2) ?? 0;
    for (const known of turns) {
      const isOver = known.count < cutBeforeLast && !restored.some((each) => each.known === known);
      if (isOver && known.value.turn) dropTurn(call, known);
    }
  }

  /** The first request: the compacted one with the tool, and with the look-ups of earlier turns as far as they fit. */
  first(): CompactedCall {
    let call = this.#request();
    // A request for a summary repeats one that was sent, so it must not change.
    while (call.report.tokensAfter > this.#limit && call.purpose === 'reply' && this.#makeWay(this.#count))
      call = this.#request();
    return call;
  }

  /**
   * Takes in a reply, and says whether it is a round, after which `sendNext` is due. If not, it is the last, and the
   * turn is remembered.
   */
  async take(whole: Json, isStreamed: boolean): Promise<boolean> {
    this.taken.push(whole);
    try {
      return await this.#take(whole, isStreamed);
    } catch (error) {
      // A reply that cannot be read as a turn cannot be sent back either. It is for the caller to judge.
      if (ContextfoldError.is(error)) return false;
      throw error;
    }
  }

  /** Sends the request that holds all rounds so far. If the provider refuses the last answers, it gets less of them. */
  async sendNext(send: Send, signal = this.#call.signal): Promise<Reply> {
    const attempt = (): Promise<Reply> => {
      signal?.throwIfAborted();
      return send({ ...this.#request(), signal });
    };
    const reply = await attempt();
    if (!reply.refusal || !this.#withdraw(reply.refusal)) return reply;
    reply.stream?.cancel();
    return attempt();
  }

  async #take(whole: Json, isStreamed: boolean): Promise<boolean> {
    const { replies } = this;
    const call = this.#call;
    const reply = replies.turnOf(whole, call.body);
    const calls = callsOf(replies, reply);
    const isAnswered = calls.some(isLookUp) && replies.isComplete(whole) && this.#rounds.length <= MAX_ROUNDS;
    const answers = isAnswered ? this.#answer(reply, calls.filter(isLookUp)) : [];
    if (isAnswered && calls.every(isLookUp)) {
      this.#rounds.push({ reply, answers });
      // Taking the tool away changes what all thinking was signed for.
      if (this.#rounds.length > MAX_ROUNDS) this.#thinkingEnd = this.#count + 1;
      return true;
    }
    if (!isAnswered && !this.#rounds.length) return false;

    const last = {
      reply: isAnswered ? reply : replies.turnOf(replies.withoutTool(whole, RECALL_TOOL), call.body),
      answers,
    };
    const shown = isStreamed
      ? [...this.#rounds, last].flatMap((round) => round.reply)
      : replies.turnOf(shownReply(this.taken, replies, call), call.body);
    keepTurn(call, { author: authorOf(call), rounds: this.#rounds, last }, shown, this.#thinkingEnd);
    await keepEnding(call, this.taken, answers);
    return false;
  }

  #request(rounds: readonly Round[] = this.#rounds): CompactedCall {
    const call = this.#call;
    const placed = placedIn(call);
    for (const { from, to, messages } of this.#restored.toReversed()) placed.splice(from, to - from, ...messages);
    placed.push(...roundMessages(rounds, call, this.replies).map((raw) => ({ raw, source: this.#count })));
    // Older Claude models take thinking behind any prefix, and want that of an open tool round kept.
    const isLenient = !call.report.bindsThinking && isClaude(call);
    return {
      ...withLookUps(call, placed, this.replies, rounds.length <= MAX_ROUNDS ? definitionFor(call) : undefined),
      purpose: rounds.length ? 'recall' : call.purpose,
      thinkingEnd: Math.max(isLenient ? 0 : this.#thinkingEnd, call.thinkingEnd ?? 0),
    };
  }

  /** Takes back what the provider may have refused the last round for, and says whether there was anything. */
  #withdraw(refusal: Refusal): boolean {
    const round = this.#rounds[this.#rounds.length - 1];
    const isTooLong = causeOf(refusal)?.kind === 'overflow';
    if (round.answers.some(hasAttachments) && (isTooLong || blamesRequest(refusal.status))) {
      round.answers = round.answers.map(withoutAttachments);
      return true;
    }
    if (isTooLong) round.answers = round.answers.map((answer) => turnedDown(answer));
    return isTooLong;
  }

  /**
   * Drops the look-ups of earlier turns for good, those of the latest turn last, and says whether there were any. That
   * changes the prefix, so the thinking in the first `thinkingEnd` messages goes too.
   */
  #makeWay(thinkingEnd: number): boolean {
    const older = this.#restored.filter(({ isLatest }) => !isLatest);
    const leaving = older.length ? older : this.#restored;
    if (!leaving.length) return false;
    this.#thinkingEnd = Math.max(this.#thinkingEnd, thinkingEnd);
    for (const { known } of leaving) dropTurn(this.#call, known, this.#thinkingEnd);
    this.#restored = this.#restored.filter((each) => !leaving.includes(each));
    return true;
  }

  /** One answer for each look-up, as long as the budget allows. */
  #answer(reply: Json[], calls: readonly ToolCall[]): Answer[] {
    const refusals = calls.map(unanswered);
    const round = this.#rounds.length + 1;
    if (round > MAX_ROUNDS) return refusals;
    const budget = this.#limit;
    const leftAfter = (answers: Answer[]): number =>
      budget - this.#request([...this.#rounds, { reply, answers }]).report.tokensAfter;
    const answersWithin = (tokens: number): Answer[] =>
      refusals
        .map((asked, at) => (at < MAX_CALLS ? answered(asked, this.#call, tokens) : asked))
        .map((answer) => (round === MAX_ROUNDS ? asLast(answer) : answer));

    const count = Math.min(calls.length, MAX_CALLS);
    this.#call.tally.recalls += count;
    let available = leftAfter(refusals);
    while (available < Math.min(USEFUL_TOKENS, budget / 8) && this.#makeWay(this.#count + 1))
      available = leftAfter(refusals);
    // `recall` counts in o200k tokens, and the budget in the model's, so an answer that turns out too long is redone.
    let tokens = Math.floor(Math.min(lookUpLimit(budget), available / count));
    while (tokens >= LEAST_TOKENS) {
      const answers = answersWithin(tokens);
      if (leftAfter(answers) >= 0) return answers;
      // A file cannot be shortened, so it is left out if it does not fit.
      const texts = answers.map(withoutAttachments);
      const left = leftAfter(texts);
      if (left >= 0) return texts;
      tokens = Math.floor((0.9 * tokens * available) / (available - left));
    }
    return refusals;
  }
}
