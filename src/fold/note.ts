// Where the note goes. Its ledger quotes tools, so it must keep a tool's level of trust: it is a result, or rides in one,
// and stands where the steps that it tells of were. Without a ledger it may follow a user's text.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Json } from '../formats/format.ts';
import { type Block, isEditable, isOutput, isResult, WHOLE } from '../history/block.ts';
import { messageCheck } from '../history/message-check.ts';
import { type Turn, turnsOf } from '../history/turns.ts';
import { blocksWhere } from '../history/window.ts';
import { writeLedger } from '../ledger/write.ts';
import { placeName } from '../text/references.ts';
import type { Job } from './job.ts';
import { type NoteContent, noteText } from './note-text.ts';
import { ownExchange, placeOfOwnExchange, takesOwnCall, tokensOfMessages } from './own-exchange.ts';
import type { FoldState, Note } from './state.ts';
import { LEDGER_DEMAND } from './tuning.ts';

/** About what the note costs in o200k tokens without a ledger, for planning. */
export const NOTE_TOKENS = 85;
/** What our call asks for. A reference would promise the originals, which the notes are not. */
const NOTES_QUERY = 'outline of my earlier steps';
/** Below this, the ledger's own frame would be most of it. */
const LEAST_LEDGER = 110;

/** Output that is only guessed to be a tool's may be the person's, so it is left alone until such text has to leave. */
export const canCarry = (block: Block, trustsGuesses: boolean): boolean =>
  isEditable(block) && block.call !== undefined && (isResult(block) || (trustsGuesses && isOutput(block)));

/** About the most that a ledger could use, so that a conversation with little to note keeps the room for its turns. */
export function ledgerDemand(job: Job, state: FoldState, trustsGuesses: boolean): number {
  const hasCarrier = state.spans.some(({ blocks }) => blocks.some((block) => canCarry(block, trustsGuesses)));
  return hasCarrier || takesOwnCall(job, state) ? LEAST_LEDGER + LEDGER_DEMAND * state.steps.tokens : 0;
}

const isWhole = ({ hasLeft, own }: Block): boolean => !hasLeft && own.level === WHOLE;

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

/** The first place that can take a ledger after the last step that has left, or else the last one before it. */
function placeOfLedger(
  job: Job,
  state: FoldState,
  trustsGuesses: boolean,
  hasRoom: boolean,
): Pick<Note, 'kind' | 'carrier'> | undefined {
  const isGone = (block?: Block): boolean => !block || (!isWhole(block) && block.message < state.unseenFrom);
  const last = state.steps.all.findLast(({ call, output = call }) => isGone(output));
  const from = last?.output?.message ?? last?.message ?? 0;
  const neighbour = last && hasRoom ? placeOfOwnExchange(job, state, from) : undefined;
  if (neighbour) return { kind: 'exchange', carrier: neighbour };
  const outputs = blocksWhere(state.spans, (block) => canCarry(block, trustsGuesses));
  const later = outputs.filter(({ message }) => message >= from);
  // A skill or the person's answer should not open with a warning that what follows is no instruction.
  const carrier = later.find((block) => !state.steps.of(block)?.role) ?? later[0] ?? outputs.at(-1);
  return carrier && { kind: 'output', carrier };
}

/** What the note adds to the request, with a given text. */
export function tokensOfNote(job: Job, note: Note, text: string): number {
  const { counter } = job.context;
  if (!text) return 0;
  if (note.kind === 'exchange') return tokensOfMessages(job, exchangeOf(job, note, text));
  const { text: own } = note.carrier.shown;
  return note.kind === 'output' ? counter.text(text + own.value) - own.tokens : counter.text(text);
}

/** The messages of a note that has an exchange of its own. */
export const exchangeOf = (job: Job, { carrier }: Note, text: string): Json[] =>
  ownExchange(job, carrier, NOTES_QUERY, text);

/**
 * Chooses the note's place, and counts the note into the window. It has no ledger yet. Without `hasRoom` it takes the
 * place that costs least.
 */
export function placeNote(job: Job, state: FoldState, trustsGuesses: boolean, hasRoom: boolean): void {
  const place = placeOfLedger(job, state, trustsGuesses, hasRoom);
  const carrier = place?.carrier ?? userCarrier(job, state);
  const note =
    carrier &&
    ({ kind: place?.kind ?? 'appendix', carrier, reference: referenceOf(job, state), ledger: undefined } as const);
  const text = note ? noteText(note, {}, job.context) : '';
  const tokens = note?.kind === 'exchange' ? tokensOfNote(job, note, text) : job.context.counter.text(text);
  state.note = note;
  state.addedTokens = tokens && tokens + FRAME_TOKENS;
}

/** Sets up to `tokens` aside for the ledger. */
export function planLedger(state: FoldState, tokens: number): void {
  const { note, blocks, steps } = state;
  if (!note || note.kind === 'appendix' || tokens < LEAST_LEDGER) return;
  const whole = new Set(blocksWhere(state.spans, isWhole));
  const ledger = {
    tokens: Math.floor(tokens),
    blocks: blocks.length,
    steps: steps.all.length,
    whole,
    written: undefined,
  };
  state.note = { ...note, ledger };
  state.addedTokens += ledger.tokens;
  state.tokens += ledger.tokens;
}

/** The note's text for the request that is sent. The ledger is written now if that is still to do. */
export function writeNote(job: Job, state: FoldState, note: Note): string {
  const { context, summary } = job;
  const { ledger, carrier } = note;
  const textWith = (content: NoteContent): string => noteText(note, content, context);
  if (!ledger) return textWith({ summary });
  const lookUps = job.lookUps.filter(({ at }) => at <= state.blocks[ledger.blocks - 1].message);
  if (ledger.written?.lookUps !== JSON.stringify(lookUps)) {
    const [blocks, steps] = [state.blocks.slice(0, ledger.blocks), state.steps.all.slice(0, ledger.steps)];
    const plain = context.counter.text(textWith({}));
    const sizeOf = (text: string): number => context.counter.text(textWith({ ledger: text })) - plain + FRAME_TOKENS;
    const isRenumbered = blocks.some(({ noteTokens }) => noteTokens > 0);
    const sources = { isRenumbered, blocks, steps, lookUps, place: carrier.message, whole: ledger.whole };
    ledger.written = { text: writeLedger(sources, ledger.tokens, context, sizeOf), lookUps: JSON.stringify(lookUps) };
  }
  return textWith({ ledger: ledger.written.text, summary });
}
