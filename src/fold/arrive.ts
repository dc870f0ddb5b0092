// Arrival: new messages join the window, shrunk only in ways that lose nothing.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Part } from '../formats/format.ts';
import { type Block, type Form, isModelTurn, type Span, WHOLE } from '../history/block.ts';
import { decodeEarlier } from '../history/earlier-output.ts';
import { withoutPassages } from '../history/passages.ts';
import type { Unit } from '../history/units.ts';
import { HOST_REPEATS, templateOf } from '../history/voices.ts';
import { tokensOf } from '../history/window.ts';
import { bytesOf } from '../passes/heavy-media.ts';
import { ON_ARRIVAL, runPasses } from '../passes/lists.ts';
import { type Job, textOf } from './job.ts';
import { emptyState, type FoldState } from './state.ts';

/** Stands in for the parts of a message that has none, so that the message is counted and kept. */
export const NO_PART: Part = { kind: 'other', text: '', slot: -1, anchors: true };
/** What a request is reckoned to need beside its own text: its frame and the opening of its answer. */
const ANSWER_TOKENS = 40;

function createBlock(job: Job, state: FoldState, message: number, index: number, call: Block | undefined): Block {
  const { context } = job;
  const source = job.transcript.messages[message];
  const part = source.parts[index] ?? NO_PART;
  // What notes tell of came before the call in whose output they stand.
  const earlier = decodeEarlier(part, (call?.message ?? message) - 1, context.kernels);
  const whole = textOf(job, message, index);
  const text = earlier ? whole.with(earlier.own) : whole;
  const level = earlier?.level ?? WHOLE;
  const hasNote = text !== whole;
  const extra = context.counter.extra(part);
  const mediaTokens = context.counter.media(part.media);
  const arrived: Form = { text, level, hasMedia: Boolean(part.media), tokens: text.tokens + mediaTokens, steps: [] };
  const hasVoice = source.role === 'user' && part.kind !== 'result';
  const block: Block = {
    message,
    index,
    fromModel: source.role === 'model',
    voice: hasVoice ? (job.voiceOf.get(part) ?? 'person') : undefined,
    // System text before the first request is part of the head, and nothing replaces it.
    template: part.kind === 'system' && !state.hasRequest ? undefined : templateOf(part, source),
    part,
    arrived,
    extra,
    earlierNote: hasNote ? earlier : undefined,
    appended: earlier?.after ?? '',
    noteTokens: whole.tokens - text.tokens,
    tokensIn: whole.tokens + mediaTokens + extra,
    call,
    reasoning: part.stored ? state.reasoning : undefined,
    pinned: job.pinned.has(part) || Boolean(call?.pinned),
    hasLeft: false,
    own: arrived,
    full: undefined,
    shown: arrived,
    inherited: earlier?.inherited,
    marker: earlier?.marker,
    restored: undefined,
    isTidy: false,
    detached: false,
  };
  if (earlier && hasNote) {
    state.earlierOmission ??= earlier.omission;
    state.steps.addTold(earlier.steps, block.noteTokens);
  }
  return block;
}

/** Counts a block into the tallies that cuts go by. */
function tally(block: Block, state: FoldState): void {
  const { part, template, message, voice, tokensIn } = block;
  if (part.tool) state.callCounts.set(part.tool, (state.callCounts.get(part.tool) ?? 0) + 1);
  const count = template === undefined ? 0 : (state.repetitions.get(template)?.count ?? 0) + 1;
  if (template !== undefined) state.repetitions.set(template, { count, latest: message });
  const isLeading = part.kind === 'system' && !state.hasRequest;
  state.tokensIn += tokensIn + (block.index ? 0 : FRAME_TOKENS);
  if (part.kind === 'system' ? count >= HOST_REPEATS : !voice || part.relayed) return;
  const answer = part.kind === 'user' ? ANSWER_TOKENS : 0;
  const ownWords = voice === 'person' ? withoutPassages(part.text) : undefined;
  const share = ownWords === undefined ? Number(isLeading || voice === 'person') : ownWords.length / part.text.length;
  const { all, personal } = state.spoken;
  state.spoken = { all: all + tokensIn + answer, personal: personal + (share && share * tokensIn + answer) };
}

export function arrive(job: Job, state: FoldState, unit: Unit): void {
  const { context, transcript } = job;
  const span: Span = { unit, blocks: [] };
  const calls = new Map<Part | undefined, Block>();
  let lastSaid: Block | undefined;
  if (unit.kind !== 'exchange' || transcript.messages[unit.start].parts[0]?.kind === 'thinking')
    state.reasoning = undefined;
  for (let message = unit.start; message < unit.end; message++) {
    const { role, parts, raw } = transcript.messages[message];
    if (role === 'model' && state.hasRequest) state.firstReply ??= message;
    if (raw.role === 'user' && transcript.messages[message - 1]?.role === 'user') state.alternates = false;
    for (let index = 0; index < Math.max(1, parts.length); index++) {
      const part = parts[index];
      const isTextOutput = job.voiceOf.get(part) === 'tool' && !part.relayed;
      const block = createBlock(job, state, message, index, isTextOutput ? lastSaid : calls.get(job.callOf.get(part)));
      if (block.part.kind === 'call') calls.set(block.part, block);
      if (block.part.kind === 'assistant' || block.part.kind === 'call') lastSaid = block;
      tally(block, state);
      state.steps.add(block, context);
      span.blocks.push(block);
      state.blocks.push(block);
    }
  }
  if (span.blocks[0].part.kind === 'thinking') state.reasoning = span.blocks[0];
  runPasses(ON_ARRIVAL, [span], {
    window: state,
    context,
    repeats: state.repeats,
    stubs: state.stubs,
    isCut: false,
    wasCut: state.cuts.length > 0,
    editsFrom: context.bindsThinking ? Number.POSITIVE_INFINITY : context.since,
    recentFrom: 0,
  });
  state.hasRequest ||= unit.kind === 'user';
  state.spans.push(span);
  state.tokens += tokensOf(span.blocks);
  state.bytes += bytesOf(span.blocks);
}

/** The state with the whole history in its window, and no cut. */
export function arriveAll(job: Job): FoldState {
  const state = emptyState();
  for (const unit of job.units) arrive(job, state, unit);
  state.unseenFrom = state.spans.findLast(isModelTurn)?.unit.start ?? 0;
  return state;
}
