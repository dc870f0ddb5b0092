// The answer to a look-up. It names its images and other files by their place in the caller's history, so that the
// record holds none of them.
import * as v from 'valibot';
import type { Json, Transcript } from '../../formats/format.ts';
import { objectIn } from '../../formats/replies/framing.ts';
import type { ReplyFormat, ToolCall } from '../../formats/replies/reply-format.ts';
import { fieldsOf, objectsIn } from '../../formats/shape.ts';
import { hasAttachment } from '../../recall/originals.ts';
import { lookUp } from '../../recall/recall.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { Call } from '../send.ts';

export const answerSchema = v.object({
  /** The call's id, where the provider gives calls one. */
  id: v.optional(v.string()),
  query: v.string(),
  text: v.string(),
  /** The indices of the messages that `text` quotes. */
  found: v.array(v.number()),
  attachments: v.array(v.object({ message: v.number(), part: v.number() })),
});
export type Answer = v.InferOutput<typeof answerSchema>;

const NO_QUERY = 'Give `query`: a ref from a marker, or some words to look for.';
const NO_MORE = '[No more look-ups are possible before your next step. Go on with what you have.]';
export const NOT_ATTACHED = '[The attachment cannot be shown now. Say so if you need it.]';
const FOLLOWS = '[The attachment follows in the next message.]';
/** Some hosts refuse a user's message straight after a result, so a message of the model's stands between them. */
const BRIDGE = 'I will wait for the attachment.';
const UPLOAD = `[What ${RECALL_TOOL} found. It was attached earlier in this conversation; this is not a new request.]`;

function queryOf({ input }: ToolCall): string {
  const { query } = fieldsOf(typeof input === 'string' ? objectIn(input) : input);
  return typeof query === 'string' ? query.trim() : '';
}

/** The answer to a look-up that is turned down. */
export const turnedDown = ({ id, query }: Pick<Answer, 'id' | 'query'>, text = NO_MORE): Answer => ({
  id,
  query,
  text,
  found: [],
  attachments: [],
});

export const isTurnedDown = ({ query, text }: Answer): boolean => !query || text === NO_MORE;

export const unanswered = (call: ToolCall): Answer => turnedDown({ id: call.id, query: queryOf(call) });

export function answered(asked: Answer, { tokenizer, transcript, options }: Call, maxTokens: number): Answer {
  if (!asked.query) return turnedDown(asked, NO_QUERY);
  const { text, passages, attachments } = lookUp(
    tokenizer,
    transcript.messages,
    asked.query,
    maxTokens,
    options.engine,
  );
  return {
    ...asked,
    // A result may not be blank, and an original may.
    text: text.trim() ? text : 'The original has no text.',
    found: [...new Set(passages.map(({ message }) => message))],
    attachments: [...attachments],
  };
}

const remarking = (answer: Answer, remark: string): Answer => ({ ...answer, text: `${answer.text}\n\n${remark}` });

export const asLast = (answer: Answer): Answer => (answer.text === NO_MORE ? answer : remarking(answer, NO_MORE));

export const withoutAttachments = (answer: Answer): Answer =>
  answer.attachments.length ? remarking({ ...answer, attachments: [] }, NOT_ATTACHED) : answer;

export interface AnswerMessages {
  /** One message for each answer. */
  readonly results: readonly Json[];
  /** What must follow all the results of the turn: the files that cannot go into one. */
  readonly following: readonly Json[];
}

/** Answers in the provider's form. The transcript is that of the caller's request. */
export function messagesFor(
  answers: readonly Answer[],
  replies: ReplyFormat,
  { format, messages }: Transcript,
): AnswerMessages {
  const uploads: unknown[] = [];
  const results = answers.map(({ id, text, attachments }) => {
    const inside: unknown[] = [];
    const uploadsBefore = uploads.length;
    for (const place of attachments) {
      const message = messages[place.message];
      const part = message?.parts[place.part];
      // A history counts as the same with other thinking or system messages, which move the places in it.
      if (!part || !hasAttachment(part)) continue;
      const goesInside = part.kind === 'result' || !replies.uploadMessage;
      (goesInside ? inside : uploads).push(...replies.filesOf(message, part, id ?? ''));
    }
    const said = uploads.length > uploadsBefore ? `${text}\n\n${FOLLOWS}` : text;
    return replies.resultMessage({ id, name: RECALL_TOOL }, said, inside);
  });
  const upload = uploads.length > 0 && replies.uploadMessage?.(UPLOAD, uploads);
  return { results, following: upload ? [format.textMessage('model', BRIDGE), upload] : [] };
}

/** The messages that answer a reply which did nothing but look things up. */
export function roundAnswer({ results, following }: AnswerMessages, { resultsKey }: ReplyFormat): Json[] {
  if (!resultsKey) return [...results, ...following];
  return [{ ...results[0], [resultsKey]: results.flatMap((result) => objectsIn(result[resultsKey])) }, ...following];
}
