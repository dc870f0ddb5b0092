// Shows the caller one reply, however many rounds of look-ups lie behind it. `relay.ts` does the same for a stream.

import type { Json } from '../../formats/format.ts';
import type { ReplyFormat } from '../../formats/replies/reply-format.ts';
import { tryParse } from '../../json/try-parse.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import { replyParts } from '../read-reply.ts';
import type { Call } from '../send.ts';

/** Whether a reply's text is a JSON object or array, which the caller may well parse. */
function isData(reply: Json, { options }: Call): boolean {
  const texts = replyParts(options.format, reply).map(({ kind, text }) => (kind === 'assistant' ? text : ''));
  return typeof tryParse(texts.join('')) === 'object';
}

/** The last reply without its look-ups. It opens with what the model said in the earlier ones, unless it is data. */
export function shownReply(taken: readonly Json[], replies: ReplyFormat, call: Call): Json {
  const shown = taken.map((whole) => replies.withoutTool(whole, RECALL_TOOL));
  const last = shown[shown.length - 1];
  return shown.length > 1 && !isData(last, call)
    ? shown.reduce((earlier, later) => replies.joined(earlier, later))
    : last;
}
