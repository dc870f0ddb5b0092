// OpenAI can store a response, and a later request can go on from it by id. The stored one has the hidden look-ups,
// and is refused until each has an answer. A stream also opens with the id of its first round, which some clients keep.
import * as v from 'valibot';
import type { Json } from '../../formats/format.ts';
import { responsesReplies } from '../../formats/replies/openai-responses.ts';
import { nameOf, objectsIn } from '../../formats/shape.ts';
import type { Section } from '../../state/record.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Call } from '../send.ts';
import { type Answer, answerSchema, messagesFor, withoutAttachments } from './answers.ts';

/** The last response of a turn, and the answers that it still waits for. */
const endingSchema = v.object({ id: v.string(), answers: v.array(answerSchema) });
const ENDING: Section<v.InferOutput<typeof endingSchema>> = { name: 'ending', schema: endingSchema, most: 1 };

/** `responses` are those of one turn, in order, and `answers` are for the look-ups of the last. */
export async function keepEnding(
  { options, body, record }: Call,
  responses: readonly Json[],
  answers: readonly Answer[],
): Promise<void> {
  if (options.format !== 'openai-responses' || body.store === false) return;
  const ids = responses.map(({ id }) => nameOf(id));
  // The request that goes on from here will not have the history that holds the files.
  const ending = { id: ids[ids.length - 1], answers: answers.map(withoutAttachments) };
  const records = [...new Set([ids[0], ending.id])].map((id) => record.heldAs(id));
  for (const held of records) held.write(ENDING, 0, ending);
  await Promise.all(records.map((held) => held.saved()));
}

/** The call, going on from the last response of the turn that it names, and with the answers that it owes. */
export async function resumed(call: CompactedCall): Promise<CompactedCall> {
  const { body, report, record, transcript } = call;
  if (typeof body.previous_response_id !== 'string') return call;
  const held = record.heldAs(body.previous_response_id);
  await held.load();
  const ending = held.read(ENDING).at(0)?.value;
  if (!ending) return call;
  const { results } = messagesFor(ending.answers, responsesReplies, transcript);
  const given =
    typeof body.input === 'string' ? [transcript.format.textMessage('user', body.input)] : objectsIn(body.input);
  return {
    ...call,
    body: { ...body, previous_response_id: ending.id, input: [...results, ...given] },
    report: { ...report, sources: [...results.map(() => -1), ...report.sources] },
  };
}
