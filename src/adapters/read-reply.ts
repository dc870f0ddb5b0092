// For middleware that asks the model something of its own, and passes nothing of the reply on.
import type { FormatName, Json, Part } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { langchainReplies } from '../formats/replies/langchain.ts';
import { REPLY_FORMATS } from '../formats/replies/replies.ts';
import type { ReplyFormat } from '../formats/replies/reply-format.ts';
import { isObject, objectsIn } from '../formats/shape.ts';
import type { Reply } from './send.ts';

type Reader = Pick<ReplyFormat, 'turnOf' | 'isComplete'> & Partial<Pick<ReplyFormat, 'assembler'>>;

const READERS: Partial<Record<FormatName, Reader>> = { ...REPLY_FORMATS, langchain: langchainReplies };

/** The whole reply, streamed or not. Gives nothing if the request failed, or if the model was stopped short. */
export async function readWhole({ call, source, whole, stream }: Reply): Promise<Json | undefined> {
  const replies = READERS[call.options.format];
  const assembler = replies?.assembler?.();
  for (let chunk = await stream?.read(); chunk; chunk = await stream?.read()) {
    for (const event of chunk.events.filter(isObject)) assembler?.add(event);
  }
  // The one reply that is not read on its way is Gemini's stream as a JSON array.
  const isArray = call.isReplyOpaque && source instanceof Response && source.ok;
  for (const event of isArray ? objectsIn(await source.json()) : []) assembler?.add(event);
  const reply = stream || isArray ? assembler?.reply() : whole;
  return reply && replies?.isComplete(reply) ? reply : undefined;
}

/** The parts of a whole reply: its text, its thinking and its calls. */
export function replyParts(format: FormatName, whole: Json): Part[] {
  return (READERS[format]?.turnOf(whole, {}) ?? []).flatMap(
    (message) => FORMATS[format].readMessage(message, 'reply').parts,
  );
}
