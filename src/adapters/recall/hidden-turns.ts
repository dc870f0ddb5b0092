// The caller never sees the model's look-ups, so its history lacks them. The provider has cached them, though, and has
// signed the thinking that followed them. So each turn with look-ups is kept in the conversation's record, under the
// history that came before it.
import * as v from 'valibot';
import type { Json, Message, Part } from '../../formats/format.ts';
import { isObject } from '../../formats/shape.ts';
import type { LookUp } from '../../history/look-up.ts';
import { shortHash } from '../../state/history-hashes.ts';
import type { Filed, Section } from '../../state/record.ts';
import { clipLine } from '../../text/clip.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { Call } from '../send.ts';
import { answerSchema, isTurnedDown } from './answers.ts';

const messagesSchema = v.array(v.custom<Json>(isObject));

/** A reply of the model's, and the answers to the look-ups in it. */
const roundSchema = v.object({ reply: messagesSchema, answers: v.array(answerSchema) });
export type Round = v.InferOutput<typeof roundSchema>;

/** One turn as the model took it. */
const turnSchema = v.object({
  /** The format and the model. The turn is of use to no other. */
  author: v.string(),
  /** The replies that only looked something up. */
  rounds: v.array(roundSchema),
  /** The last reply, which has answers if it looked something up beside calls to the caller's tools. */
  last: roundSchema,
});
export type HiddenTurn = v.InferOutput<typeof turnSchema>;

const entrySchema = v.object({
  /** Absent once the turn has had to make way. */
  turn: v.optional(turnSchema),
  /** What was looked up, for the ledger. It outlasts the turn. */
  lookUps: v.array(v.pick(answerSchema, ['query', 'found'])),
  /** The ids of the calls that the provider ran itself. Their results are part of the model's turn. */
  hosted: v.array(v.string()),
  /** The thinking in this many messages was signed for a prefix that later requests do not have. */
  thinkingEnd: v.number(),
});
type Entry = v.InferOutput<typeof entrySchema>;

const HIDDEN_TURNS: Section<Entry> = { name: 'look-ups', schema: entrySchema, most: 256, heedsTools: true };

/** The ledger shows no more of a query than this. */
const QUERY_LENGTH = 200;

/** A turn of the caller's history that had look-ups. It runs from message `count` up to, and not including, `end`. */
export interface KnownTurn extends Filed<Entry> {
  readonly end: number;
}

export const authorOf = ({ options }: Call): string => `${options.format} ${options.model}`;

/** Knows a turn by what the caller saw of it. Clients trim text, regroup blocks and fill in default arguments. */
function turnName(parts: readonly Part[]): string {
  const text = parts.map(({ kind, text }) => (kind === 'assistant' ? text.replace(/\s+/g, '') : '')).join('');
  const tools = parts.flatMap(({ tool }) => (tool && tool !== RECALL_TOOL ? tool : []));
  return shortHash(`${tools} ${text}`);
}

/** Remembers the turn with which the model answered a call. `shown` is what the caller got of it. */
export function keepTurn(call: Call, turn: HiddenTurn, shown: readonly Json[], thinkingEnd: number): void {
  const { format, messages } = call.transcript;
  const parts = shown.flatMap((message) => format.readMessage(message, 'reply').parts);
  const answers = [...turn.rounds, turn.last].flatMap((round) => round.answers);
  const lookUps = answers
    .filter((answer) => !isTurnedDown(answer))
    .map(({ query, found }) => ({ query: clipLine(query, QUERY_LENGTH), found }));
  const hosted = parts.flatMap(({ kind, id }) => (kind === 'result' && id) || []);
  call.record.write(HIDDEN_TURNS, messages.length, { turn, lookUps, hosted, thinkingEnd }, turnName(parts));
}

/** Lets go of all of a turn but its trace in the ledger. */
export function dropTurn({ record }: Call, { count, name, value }: KnownTurn, thinkingEnd = value.thinkingEnd): void {
  record.write(HIDDEN_TURNS, count, { ...value, turn: undefined, thinkingEnd }, name);
}

/** The turns of a call's history that had look-ups, oldest first. */
export function knownTurns({ record, transcript: { messages } }: Call): KnownTurn[] {
  return record.read(HIDDEN_TURNS).flatMap((filed) => {
    const isHosted = ({ kind, id = '' }: Part): boolean => kind === 'result' && filed.value.hosted.includes(id);
    const belongs = ({ role, parts }: Message): boolean =>
      role === 'model' || (parts.length > 0 && parts.every(isHosted));
    let end = filed.count;
    while (end < messages.length && belongs(messages[end])) end++;
    const parts = messages.slice(filed.count, end).flatMap((message) => message.parts);
    // Any other name is that of another reply to the same history.
    return end > filed.count && turnName(parts) === filed.name ? { ...filed, end } : [];
  });
}

export const lookUpsIn = (turns: readonly KnownTurn[]): LookUp[] =>
  turns.flatMap(({ count: at, value }) => value.lookUps.map((lookUp) => ({ at, ...lookUp })));
