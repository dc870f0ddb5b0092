// Where the fold starts afresh from the original history. Running sums of the messages' sizes decide that, and never
// the outcome of a cut, so a request that is not in the cache can skip all cuts before its latest fresh start.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Part } from '../formats/format.ts';
import type { Unit } from '../history/units.ts';
import { MIN_REPEAT } from '../passes/repeats.ts';
import { type CutReason, cutReason, type Sizes } from './cut-reason.ts';
import { type Job, textOf } from './job.ts';
import { PASSING_SHARE } from './passing.ts';
import { type Room, roomFor } from './room.ts';

/** The most that cuts may add to the bill of a conversation that ends right after one of them. */
const ACCEPTED_LOSS = 0.1;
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
/** A fresh start reads the whole history, so one for the budget waits until that has grown by this share. */
const LEAST_GROWTH = 1 / 16;
/** A cut that the budget forces is expected to leave no more than this share of the room filled. */
const MOST_LEFT = 0.75;

/** A place in the history at which a request was sent. */
export interface Point extends Room {
  /** How many units and messages that request had. */
  readonly units: number;
  readonly messages: number;
  /** Why the fold starts afresh here, if it does. */
  readonly reason: CutReason | undefined;
  /** The tokens that a cut here plans with. It is less than `available` for a cut that the budget does not force. */
  readonly planned: number;
}

/** Whether one of `counts` asks for the request that ends at `to`, when the one before it ended at `from`. */
const isAmong = (counts: readonly number[], from: number, to: number): boolean =>
  counts.some((count) => count > from && count <= to);

export class Schedule {
  readonly points: Point[] = [];
  /** About how many tokens can arrive before the next fresh start. */
  untilStart = Number.POSITIVE_INFINITY;
  /** Whether the next request would be cut if it met a cold cache. */
  isWorthColdCut = false;
  /** The tokens of the whole history: now, at the last point, and at the last fresh start. */
  #total = 0;
  #totalSent = 0;
  #totalAtStart = 0;
  /** The tokens that cuts are estimated to have removed. */
  #removed = 0;
  /** The tokens that a cut leaves whatever else it does. */
  #system = 0;
  #pinned = 0;
  #personal = 0;
  #hasRequest = false;
  /** The tokens at the very end that the host has added. It may not send them again, so they decide nothing yet. */
  #passing = 0;
  /** The long results since the last cut. A repeat of one arrives as a short reference. */
  readonly #results = new Set<bigint>();
  #cutsSinceStart = 0;
  /** Whether a tool has been used since the last fresh start. */
  #hasWorked = false;
  #reads = 0;
  #credit = 0;

  /** Adds the points that the job's history has beyond those that are known. */
  extend(job: Job): void {
    const { units, transcript } = job;
    for (let at = this.points.at(-1)?.units ?? 0; at < units.length; at++) {
      const { end } = units[at];
      this.#count(job, units[at]);
      const isAnswered = transcript.messages[end - 1].role !== 'model' && transcript.messages[end]?.role === 'model';
      if (isAnswered || at === units.length - 1) this.points.push(this.#pointAt(job, at + 1, end));
    }
  }

  #isRepeat(job: Job, part: Part, message: number, index: number): boolean {
    const { context } = job;
    if (part.kind !== 'result' || part.text.length < MIN_REPEAT) return false;
    if (context.budget === undefined || context.bindsThinking || !context.runs('exact-repeats')) return false;
    const { digest } = textOf(job, message, index);
    if (this.#results.has(digest)) return true;
    this.#results.add(digest);
    return false;
  }

  #count(job: Job, unit: Unit): void {
    const { counter } = job.context;
    for (let message = unit.start; message < unit.end; message++) {
      const { role, parts } = job.transcript.messages[message];
      for (const [index, part] of parts.entries()) {
        const { tokens: ownTokens } = textOf(job, message, index);
        const text = this.#isRepeat(job, part, message, index) ? 0 : ownTokens;
        const tokens = text + counter.media(part.media) + counter.extra(part) + (index ? 0 : FRAME_TOKENS);
        const voice = role === 'user' && part.kind !== 'result' ? (job.voiceOf.get(part) ?? 'person') : undefined;
        const isLeading = part.kind === 'system' && !this.#hasRequest;
        this.#total += tokens;
        this.#passing = voice === 'host' || (part.kind === 'system' && !isLeading) ? this.#passing + tokens : 0;
        if (isLeading) this.#system += tokens;
        else if (job.pinned.has(part)) this.#pinned += tokens;
        else if (voice === 'person' && part.kind === 'user') this.#personal += tokens;
      }
    }
    this.#hasWorked ||= unit.kind === 'exchange';
    this.#hasRequest ||= unit.kind === 'user';
  }

  /** What a cut that plans with so many tokens is expected to leave. The person's old turns stay while they take half. */
  #leftBy({ context }: Job, planned: number, unseen: number): number {
    const held = this.#system + this.#pinned + (this.#personal <= planned / 2 ? this.#personal : 0);
    return held + Math.max(unseen, context.keep * (planned - held));
  }

  #isChat({ context }: Job): boolean {
    return context.remembers && !this.#hasWorked;
  }

  #leftByForcedCut(job: Job, { available }: Room, unseen: number): number {
    const left = this.#leftBy(job, available, unseen) + (this.#isChat(job) ? CHAT_RECORD * available : 0);
    return Math.min(left, this.#system + MOST_LEFT * Math.max(0, available - this.#system));
  }

  #pointAt(job: Job, units: number, messages: number): Point {
    const { context, transcript } = job;
    const { pricing, budget = 0 } = context;
    const room = roomFor(job, this.#system, this.#pinned);
    const total = this.#total - this.#passing;
    const history = total - this.#removed;
    const unseen = Math.max(0, total - this.#totalSent);
    const previous = this.points.at(-1)?.messages ?? 0;
    const isAsked = isAmong(job.cutAt, previous, messages);
    // A cut that nothing forces gets so much room that neither the person's text nor anything unseen has to leave.
    const usual = Math.min(pricing?.leastHistory ?? history, isAsked ? history : Number.POSITIVE_INFINITY);
    const planned = Math.min(room.available, this.#system + usual + 2 * (this.#pinned + this.#personal) + unseen);
    const left = this.#leftBy(job, planned, unseen);
    // An adapter adds its tool at the first cut, and then the head has to be written again too.
    const rewritten = left - this.#system + (context.canRecall && !this.#removed ? room.head + this.#system : 0);
    const sizes: Sizes = {
      history: history - this.#system,
      left: left - this.#system,
      price: pricing ? (pricing.write - pricing.read) * (rewritten - Math.min(unseen, rewritten)) : 0,
      reads: this.#reads,
      credit: this.#credit,
      isAsked,
      isCold: isAmong(job.coldAt, previous, messages),
    };
    const longest = (this.#removed ? room.available - PASSING_SHARE * budget : room.uncut) - this.#system;
    // A request for the provider's own summary replays earlier edits and adds none.
    const isExempt = messages === transcript.messages.length && transcript.asksForSummary;
    const mayCut = (isAsked || messages > context.since) && !context.serverHeld && !isExempt;
    const reason = mayCut ? cutReason(sizes, { longest, pricing }) : undefined;
    const isStart = reason !== undefined && (reason !== 'window' || this.#isStartDue(job, total));
    if (reason) {
      const leftNow = reason === 'window' ? this.#leftByForcedCut(job, room, unseen) : left;
      this.#noteCut(total, Math.min(history, leftNow), isStart);
      if (reason !== 'cold') this.#credit -= sizes.price;
    }
    this.isWorthColdCut = !reason && cutReason({ ...sizes, isCold: true }, { longest, pricing }) === 'cold';
    this.#noteRequest(job, sizes, room.head, unseen, longest);
    return {
      head: room.head,
      available: room.available,
      uncut: room.uncut,
      isBeyondBudget: room.isBeyondBudget,
      units,
      messages,
      reason: isStart ? reason : undefined,
      planned,
    };
  }

  #isStartDue(job: Job, total: number): boolean {
    if (!this.#totalAtStart) return true;
    const isTurn = this.#isChat(job) || this.#cutsSinceStart + 1 >= CUTS_PER_START;
    return isTurn && total >= this.#totalAtStart * (1 + LEAST_GROWTH);
  }

  #noteCut(total: number, left: number, isStart: boolean): void {
    this.#removed = total - left;
    this.#reads = 0;
    this.#results.clear();
    this.#cutsSinceStart = isStart ? 0 : this.#cutsSinceStart + 1;
    if (!isStart) return;
    this.#totalAtStart = total;
    this.#hasWorked = false;
  }

  /** Adds a request to the accounts, and looks ahead to the next fresh start. */
  #noteRequest(job: Job, { left, price }: Sizes, head: number, unseen: number, longest: number): void {
    const total = this.#total - this.#passing;
    const history = total - this.#removed - this.#system;
    const written = unseen + (this.points.length ? 0 : head);
    this.#totalSent = total;
    this.untilStart = this.#isStartDue(job, total + longest - history) ? longest - history : Number.POSITIVE_INFINITY;
    const { pricing } = job.context;
    if (!pricing) return;
    const { read, write, leastHistory } = pricing;
    const reads = read * Math.max(0, history - left);
    const credit = read * this.#removed + ACCEPTED_LOSS * (read * (head + total - written) + write * written);
    this.#reads += reads;
    this.#credit += credit;
    const requests = Math.max((price - this.#reads) / reads || 0, (price - this.#credit) / credit || 0);
    const growth = total / (this.points.length + 1);
    this.untilStart = Math.min(this.untilStart, Math.max(leastHistory - history, requests * growth));
  }
}
