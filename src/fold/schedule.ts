// Where the fold starts afresh from the original history. Running sums of the messages' sizes decide that, and never
// the outcome of a cut, so a request that is not in the cache can skip all cuts before its latest fresh start.
import { Account } from './account.ts';
import { type CutReason, cutReason, type Limits, type Sizes } from './cut-reason.ts';
import type { Job } from './job.ts';
import { PASSING_SHARE } from './passing.ts';
import { type Room, roomFor } from './room.ts';
import { Sums } from './sums.ts';

/**
 * The sums only estimate when the budget forces a cut, and a fresh start at the wrong moment wastes part of one. So in
 * an agent's work only one such cut in this many is a fresh start.
 */
const CUTS_PER_START = 4;
/**
 * In a chat every one is, since quotes fill the room unseen by the sums, and force about two cuts for each that they
 * expect. The record of what the person said also makes a cut leave this share of the room more.
 */
const CHAT_RECORD = 0.1;
/** What a chat's quotes come to on average between two cuts that nothing forces, as a share of what the first left. */
const CHAT_QUOTES = 0.5;
/** A fresh start reads the whole history, so one for the budget waits until that has grown by this share. */
const LEAST_GROWTH = 1 / 16;
/** A cut that the budget forces is expected to leave no more than this share of the room filled. */
const MOST_LEFT = 0.75;

/** A place in the history at which a request was sent. */
export interface Point {
  readonly room: Room;
  /** How many units and messages that request had. */
  readonly units: number;
  readonly messages: number;
  /** Why the fold starts afresh here, if it does. */
  readonly reason: CutReason | undefined;
  /** The tokens that a cut here plans with. It is less than all that is available for a cut that the budget does not force. */
  readonly planned: number;
}

/** Whether one of `counts` asks for the request that ends at `to`, when the one before it ended at `from`. */
const isAmong = (counts: readonly number[], from: number, to: number): boolean =>
  counts.some((count) => count > from && count <= to);

export class Schedule {
  readonly points: Point[] = [];
  readonly #sums = new Sums();
  readonly #account: Account | undefined;
  /** The history's tokens at the last point, and at the last fresh start. */
  #totalSent = 0;
  #totalAtStart = 0;
  /** The tokens that cuts are estimated to have removed. */
  #removed = 0;
  #cutsSinceStart = 0;
  /** Whether a tool has been used since the last fresh start. */
  #hasWorked = false;

  constructor({ context: { pricing } }: Job) {
    this.#account = pricing && new Account(pricing);
  }

  /** Adds the points that the job's history has beyond those that are known. */
  extend(job: Job): void {
    const { units } = job;
    const { messages } = job.transcript;
    for (let at = this.points.at(-1)?.units ?? 0; at < units.length; at++) {
      const { end, kind } = units[at];
      this.#sums.add(job, units[at]);
      this.#hasWorked ||= kind === 'exchange';
      const isAnswered = messages[end - 1].role !== 'model' && messages[end]?.role === 'model';
      if (isAnswered || at === units.length - 1) this.points.push(this.#pointAt(job, at + 1, end));
    }
  }

  /** About how many tokens can arrive before the next fresh start, and whether a cold cache would bring one now. */
  outlook(job: Job): { untilStart: number; isWorthColdCut: boolean } {
    const { total, system, pinned } = this.#sums;
    const room = roomFor(job, system, pinned);
    const sizes = this.#sizes(job, room, this.#plannedTokens(job, room, false), false, true);
    const limits = this.#limits(job, room);
    const untilFull = limits.longest - sizes.history;
    const growth = (total - system) / this.points.length;
    const untilPaying = Math.max(
      (limits.pricing?.leastHistory ?? Number.POSITIVE_INFINITY) - sizes.history,
      growth * (this.#account?.requestsUntilDue(sizes.price, growth) ?? 0),
    );
    return {
      untilStart: this.#isStartDue(job, total + untilFull) ? Math.min(untilFull, untilPaying) : untilPaying,
      isWorthColdCut: cutReason(sizes, limits) === 'cold',
    };
  }

  get #unseen(): number {
    return this.#sums.total - this.#totalSent;
  }

  /** A cut that nothing forces gets so much room that neither the person's text nor anything unseen has to leave. */
  #plannedTokens({ context }: Job, { available }: Room, isAsked: boolean): number {
    const { total, system, pinned, personal } = this.#sums;
    const history = total - this.#removed - system;
    const usual = context.pricing?.leastHistory ?? history;
    const base = isAsked ? Math.min(usual, history) : usual;
    return Math.min(available, system + base + 2 * (pinned + personal) + this.#unseen);
  }

  /** What a cut that plans with so many tokens is expected to leave of the history. */
  #leftBy({ context }: Job, planned: number): number {
    const { system, pinned, personal } = this.#sums;
    // The person's old turns stay while they take no more than half.
    const held = pinned + (personal <= planned / 2 ? personal : 0);
    const kept = context.keep * Math.max(0, planned - system - held);
    // What is unseen counts towards that, but the ledger gives way to it only by about half.
    return held + Math.max(kept, this.#unseen + kept / 2);
  }

  #leftByForcedCut(job: Job, { available }: Room): number {
    const left = this.#leftBy(job, available) + (this.#isChat(job) ? CHAT_RECORD * available : 0);
    return Math.min(left, MOST_LEFT * Math.max(0, available - this.#sums.system));
  }

  #sizes(job: Job, room: Room, planned: number, isAsked: boolean, isCold: boolean): Sizes {
    const { total, system } = this.#sums;
    const account = this.#account;
    const history = total - this.#removed - system;
    const left = this.#leftBy(job, planned);
    // A chat gets back some of what has left as quotes, so its cuts gain less.
    const quoted = this.#isChat(job) ? CHAT_QUOTES * left : 0;
    // An adapter adds its tool at the first cut, and then the head has to be written again too.
    const head = job.context.canRecall && !this.#totalAtStart ? room.head + system : 0;
    return {
      history,
      left: left + quoted,
      price: account?.priceOfCut(head + left - this.#unseen, Math.max(0, history - left)) ?? 0,
      reads: account?.reads ?? 0,
      credit: account?.credit ?? 0,
      isAsked,
      isCold,
    };
  }

  #limits({ context: { budget = 0, pricing } }: Job, { available, uncut }: Room): Limits {
    const tokens = this.#totalAtStart ? available - PASSING_SHARE * budget : uncut;
    return { longest: tokens - this.#sums.system, pricing };
  }

  #isChat({ context }: Job): boolean {
    return context.remembers && !this.#hasWorked;
  }

  /** Whether a cut that the budget forces is a fresh start, if the history has so many tokens by then. */
  #isStartDue(job: Job, total: number): boolean {
    if (!this.#totalAtStart) return true;
    const isTurn = this.#isChat(job) || this.#cutsSinceStart + 1 >= CUTS_PER_START;
    return isTurn && total >= this.#totalAtStart * (1 + LEAST_GROWTH);
  }

  #pointAt(job: Job, units: number, messages: number): Point {
    const { context, transcript } = job;
    const { total, system, pinned } = this.#sums;
    const previous = this.points.at(-1)?.messages ?? 0;
    const isAsked = isAmong(job.cutAt, previous, messages);
    const isCold = isAmong(job.coldAt, previous, messages);
    const room = roomFor(job, system, pinned);
    const planned = this.#plannedTokens(job, room, isAsked);
    const sizes = this.#sizes(job, room, planned, isAsked, isCold);

    // A request for the provider's own summary replays earlier edits and adds none.
    const isExempt = messages === transcript.messages.length && transcript.asksForSummary;
    const mayCut = (isAsked || messages > context.since) && !context.serverHeld && !isExempt;
    const reason = mayCut ? cutReason(sizes, this.#limits(job, room)) : undefined;
    const isStart = reason !== undefined && (reason !== 'window' || this.#isStartDue(job, total));
    const removedBefore = this.#removed;
    if (reason) this.#addCut(sizes, reason === 'window' ? this.#leftByForcedCut(job, room) : sizes.left, isStart);

    this.#account?.addRequest({
      uncut: room.head + total,
      written: this.#unseen + (previous ? 0 : room.head),
      // What a warm cut spares its own request is in its price already.
      removed: isCold ? this.#removed : removedBefore,
      removable: reason ? 0 : Math.max(0, sizes.history - sizes.left),
      isCold,
    });
    this.#totalSent = total;
    return { room, units, messages, reason: isStart ? reason : undefined, planned };
  }

  #addCut({ history, price, isCold }: Sizes, left: number, isStart: boolean): void {
    this.#removed += Math.max(0, history - left);
    this.#account?.addCut(isCold ? 0 : price);
    this.#sums.forgetResults();
    this.#cutsSinceStart = isStart ? 0 : this.#cutsSinceStart + 1;
    if (!isStart) return;
    this.#totalAtStart = this.#sums.total;
    this.#hasWorked = false;
  }
}
