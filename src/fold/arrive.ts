// Arrival: new messages join the window, shrunk only in ways that lose nothing.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Part } from '../formats/format.ts';
import {
  type Block,
  isEditableResult,
  isModelTurn,
  isRequest,
  isResult,
  type Span,
  type View,
  WHOLE,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { Text } from '../history/text.ts';
import type { Unit } from '../history/units.ts';
import { tokensOf, type Window } from '../history/window.ts';
import { carryLedger, splitLedger } from '../ledger/read.ts';
import { levelOfMarker } from '../passes/ageing.ts';
import { removeBoundThinking } from '../passes/bound-thinking.ts';
import { detachCalls, opensWithReasoning } from '../passes/detached-calls.ts';
import { Repeats } from '../passes/exact-repeats.ts';
import { HostStubs } from '../passes/host-stubs.ts';
import { isSupersededMarker } from '../passes/superseded-lines.ts';
import { cleanTerminalOutput } from '../passes/terminal-noise.ts';
import { Usage } from '../salience/usage.ts';
import { citedReference, unseal } from '../text/markers.ts';
import type { Job } from './job.ts';
import { readNote } from './note.ts';

/** Stands in for the parts of a message that has none, so that the message is counted and kept. */
export const NO_PART: Part = { kind: 'other', text: '', slot: -1, anchors: true };
/** What a request is reckoned to need beside its own text: its frame and the opening of its answer. */
const ANSWER_TOKENS = 40;

export function emptyWindow(): Window {
  return {
    spans: [],
    tokens: 0,
    tokensIn: 0,
    stuckAt: 0,
    ledger: undefined,
    note: undefined,
    omittedFrom: undefined,
    removed: [],
    cuts: [],
    unseenFrom: 0,
    lostReasoning: false,
    leadingSystemTokens: 0,
    hasRequest: false,
    firstReply: undefined,
    protectedTokens: 0,
    protectedTokensSent: 0,
    callCounts: new Map(),
    repeats: new Repeats(),
    stubs: new HostStubs(),
    usage: new Usage(),
  };
}

function createBlock(job: Job, window: Window, message: number, index: number, call: Block | undefined): Block {
  const { context } = job;
  const { role, parts } = job.transcript.messages[message];
  const part = parts[index] ?? NO_PART;
  const carried = part.kind === 'result' && !window.ledger ? splitLedger(part, context.kernels) : undefined;
  const whole = new Text(part.text, context);
  const text = carried ? whole.with(carried.rest) : whole;
  const marker = part.kind === 'result' ? unseal(text.value, part.id ?? '', context.kernels)?.says : undefined;
  const inherited = marker === undefined ? undefined : citedReference(marker);
  const extra = context.counter.extra(part);
  const mediaTokens = context.counter.media(part.media);
  const level = marker !== undefined && inherited ? levelOfMarker(marker) : WHOLE;
  const arrived: View = { text, level, hasMedia: Boolean(part.media), tokens: text.tokens + mediaTokens, steps: [] };
  const block: Block = {
    message,
    index,
    fromModel: role === 'model',
    part,
    arrived,
    extra,
    carried: whole.tokens - text.tokens,
    tokensIn: whole.tokens + mediaTokens + extra,
    call,
    pinned: job.pinned.has(part) || Boolean(call?.pinned),
    own: arrived,
    full: undefined,
    shown: arrived,
    inherited,
    restored: undefined,
    leansOnLater: marker !== undefined && isSupersededMarker(marker),
    isTidy: false,
    detached: false,
    topics: undefined,
    edit: undefined,
    scans: undefined,
    similarity: undefined,
  };
  if (part.kind === 'result') window.repeats.adopt(block, marker);
  if (carried) {
    const written = { text: carried.ledger, tokens: block.carried };
    window.ledger = { host: block, tokens: block.carried, visible: [], written };
    window.tokens += window.ledger.tokens;
    carryLedger(carried.ledger, window.usage, message, context);
  }
  return block;
}

function admitResult(window: Window, block: Block, context: Context): void {
  const isSealed = block.inherited !== undefined || block.restored !== undefined;
  const mayEdit = isEditableResult(block) && !isSealed && !context.bindsThinking && block.message >= context.since;
  if (mayEdit && context.runs('terminal-noise')) block.own = block.shown = cleanTerminalOutput(block, context);
  window.stubs.add(block);
  if (window.cuts.length && !context.serverHeld) window.stubs.fill(block, window.repeats, context);
  window.repeats.add(block, mayEdit || block.restored !== undefined, context);
}

export function arrive(job: Job, window: Window, unit: Unit): void {
  const { context, transcript } = job;
  const isNote = unit.kind === 'user' && readNote(transcript.messages[unit.start], context) !== undefined;
  const span: Span = { unit, blocks: [], isNote };
  const calls = unit.kind === 'user' ? undefined : new Map<Part | undefined, Block>();
  for (let message = unit.start; message < unit.end; message++) {
    const { role, parts } = transcript.messages[message];
    if (role === 'model' && window.hasRequest) window.firstReply ??= message;
    for (let index = 0; index < Math.max(1, parts.length); index++) {
      const block = createBlock(job, window, message, index, calls?.get(job.callOf.get(parts[index])));
      const { kind, tool } = block.part;
      if (kind === 'call') calls?.set(block.part, block);
      if (tool) window.callCounts.set(tool, (window.callCounts.get(tool) ?? 0) + 1);
      if (isResult(block)) admitResult(window, block, context);
      if (kind === 'system' && !window.hasRequest) window.leadingSystemTokens += block.tokensIn;
      if (kind === 'system') window.protectedTokens += block.tokensIn;
      else if (isRequest(block, span)) window.protectedTokens += block.tokensIn + (kind === 'user' ? ANSWER_TOKENS : 0);
      window.tokensIn += block.tokensIn + (index ? 0 : FRAME_TOKENS);
      span.blocks.push(block);
    }
  }
  // Unless every request went through here, nobody can say which prefix this thinking was produced behind.
  if (context.bindsThinking && !context.everyRequest && window.cuts.length) removeBoundThinking(window, span);
  detachCalls(window, span, opensWithReasoning(span));
  window.hasRequest ||= unit.kind === 'user';
  window.spans.push(span);
  window.tokens += tokensOf(span.blocks);
}

/** A window with the whole history in it, and no cut. */
export function arriveAll(job: Job): Window {
  const window = emptyWindow();
  for (const unit of job.units) arrive(job, window, unit);
  window.unseenFrom = window.spans.findLast(isModelTurn)?.unit.start ?? 0;
  return window;
}
