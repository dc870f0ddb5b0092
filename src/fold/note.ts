// Where the note goes. It never has a message of its own, since some providers demand that roles alternate. Its ledger
// quotes tools, so it must keep a tool's level of trust: it rides in a result that stays, and never in the person's text.
import { FRAME_TOKENS } from '../counting/counter.ts';
import { type Block, type Form, isEditable, isOutput, isResult } from '../history/block.ts';
import { messageCheck } from '../history/message-check.ts';
import { type Turn, turnsOf } from '../history/turns.ts';
import { blocksOf, blocksWhere } from '../history/window.ts';
import { writeLedger } from '../ledger/write.ts';
import type { Moment } from '../salience/salience.ts';
import { placeName } from '../text/references.ts';
import type { Job } from './job.ts';
import { noteText } from './note-text.ts';
import type { FoldState, Note } from './state.ts';

/** About what the note costs in o200k tokens without a ledger, for planning. */
export const NOTE_TOKENS = 85;
/** Below this, the ledger's own frame would be most of it. */
const LEAST_LEDGER = 110;
/** Noting everything takes about this share of the tokens that it had. */
const LEDGER_DEMAND = 0.6;

/** Output that is only guessed to be a tool's may be the person's, so it is left alone until such text has to leave. */
export const canCarry = (block: Block, trustsGuesses: boolean): boolean =>
  isEditable(block) && block.call !== undefined && (isResult(block) || (trustsGuesses && isOutput(block)));

/** About the most that a ledger could use, so that a conversation with little to note keeps the room for its turns. */
export function ledgerDemand({ record, spans }: FoldState, trustsGuesses: boolean): number {
  const hasCarrier = spans.some(({ blocks }) => blocks.some((block) => canCarry(block, trustsGuesses)));
  return hasCarrier ? LEAST_LEDGER + LEDGER_DEMAND * record.tokens : 0;
}

/** The range has no end, so that it is the same for every cut. */
function referenceOf(
  { transcript, context }: Job,
  { omittedFrom, earlierOmission, firstRemoved }: FoldState,
): string | undefined {
  if (omittedFrom === undefined) return earlierOmission?.reference;
  // It starts no later than the first message that left, so that its number is the same in output that is fed back.
  const first = Math.min(omittedFrom, firstRemoved);
  if (earlierOmission && earlierOmission.message <= first) return earlierOmission.reference;
  return `${placeName({ message: first, check: messageCheck(transcript.messages[first], context.kernels) })}..end`;
}

export const takesText = ({ transcript: { messages, format } }: Job, { message }: Block): boolean =>
  format.appendText(messages[message].raw, '.') !== messages[message].raw;

/** A user's message to append the note to. One after the first omission leaves the cached prefix before it whole. */
export function userCarrier(job: Job, state: FoldState): Block | undefined {
  const turns = turnsOf(state);
  const open = new Set(blocksWhere(state.spans, (_, { unit }) => unit.open));
  const first = (test: (block: Block, turn: Turn) => boolean): Block | undefined => {
    for (const turn of turns)
      for (const block of turn.request)
        if (test(block, turn) && !open.has(block) && takesText(job, block)) return block;
    return undefined;
  };
  return (
    first(({ message }, { held }) => !held && message >= (state.omittedFrom ?? 0)) ??
    first(({ pinned }) => !pinned) ??
    first(() => true)
  );
}

/** Chooses the note's carrier, and counts the note into the window. It has no ledger yet. */
export function placeNote(job: Job, state: FoldState, trustsGuesses: boolean): void {
  const { context } = job;
  const outputs = blocksWhere(state.spans, (block) => canCarry(block, trustsGuesses));
  // A skill or the person's answer should not open with a warning that what follows is no instruction.
  const output = outputs.find((block) => !state.record.stepOf(block)?.role) ?? outputs[0];
  const carrier = output ?? userCarrier(job, state);
  const reference = referenceOf(job, state);
  const text = carrier ? noteText({ reference }, carrier.part, Boolean(output), context) : '';
  state.note = carrier && { carrier, isOutput: Boolean(output), reference, ledger: undefined };
  state.addedTokens = text ? context.counter.text(text) + FRAME_TOKENS : 0;
}

/** Sets up to `tokens` aside for the ledger. */
export function planLedger(state: FoldState, tokens: number, moment: Moment): void {
  const { note } = state;
  if (!note?.isOutput || tokens < LEAST_LEDGER) return;
  const visible = new Map<Block, Form>();
  for (const block of blocksOf(state)) visible.set(block, block.own);
  const ledger = { tokens: Math.floor(tokens), moment, visible, text: undefined };
  state.note = { ...note, ledger };
  state.addedTokens += ledger.tokens;
  state.tokens += ledger.tokens;
}

/** What a note before a tool's output adds to that block's tokens. */
export const tokensBefore = (note: string, { shown }: Block, { context }: Job): number =>
  note ? context.counter.text(note + shown.text.value) - shown.text.tokens : 0;

/** The note's text for the request that is sent. The ledger is written now if that is still to do. */
export function writeNote(job: Job, { record, usage }: FoldState, note: Note): string {
  const { context, summary } = job;
  const { carrier, isOutput, reference, ledger } = note;
  const textWith = (content: { ledger?: string; summary?: string }): string =>
    noteText({ reference, ...content }, carrier.part, isOutput, context);
  if (ledger && ledger.text === undefined) {
    const plain = context.counter.text(textWith({}));
    const sizeOf = (text: string): number => context.counter.text(textWith({ ledger: text })) - plain + FRAME_TOKENS;
    ledger.text = writeLedger({ record, usage, context, ...ledger }, ledger.tokens, sizeOf);
  }
  return textWith({ ledger: ledger?.text, summary });
}
