// `opencode export` writes a session's `info` and its `messages`, each of which is an `info` with `parts` beside it.
// A tool's part holds both the call and its result. A reply may hold several steps, each of which was one request.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject, nameOf, objectsIn, optionalString } from '../../formats/shape.ts';
import { type Entry, messagesRequest, resultBlock, textBlocks } from './entries.ts';
import { type Log, sourceAt, tokenSum } from './log.ts';

const infoOf = (message: Json): Json => fieldsOf(message.info);
const partsOf = (message: Json): Json[] => objectsIn(message.parts);
const stateOf = (part: Json): Json => fieldsOf(part.state);

export const isOpencodeMessage = (row: Json): boolean => 'role' in infoOf(row) && Array.isArray(row.parts);
export const isOpencodeSession = (row: Json): boolean => objectsIn(row.messages).some(isOpencodeMessage);

/** opencode's own compaction is a request for a summary, and a reply that is marked as one. */
const isSummary = (message: Json): boolean => infoOf(message).summary === true;
/** A reply that failed is not sent again, but one that the user interrupted is. */
function hasFailed(message: Json): boolean {
  const { error } = infoOf(message);
  return isObject(error) && error.name !== 'MessageAbortedError';
}

/** An image or a PDF. The text of any other file is in a text part beside it. */
function fileBlocks({ mime, url }: Json): Json[] {
  const type = nameOf(mime).startsWith('image/') ? 'image' : mime === 'application/pdf' ? 'document' : undefined;
  if (!type) return [];
  const [opening] = /^data:[^,]*,/.exec(nameOf(url)) ?? [];
  const data = opening && nameOf(url).slice(opening.length);
  return [{ type, source: data ? { type: 'base64', media_type: mime, data } : { type: 'url', url } }];
}

function blocksOf(part: Json): Json[] {
  switch (part.type) {
    case 'text':
      return part.ignored ? [] : textBlocks(part.text);
    case 'reasoning': {
      const { signature = '' } = fieldsOf(fieldsOf(part.metadata).anthropic);
      return part.text || signature ? [{ type: 'thinking', thinking: part.text, signature }] : [];
    }
    case 'file':
      return fileBlocks(part);
    case 'tool':
      return [{ type: 'tool_use', id: part.callID, name: part.tool, input: stateOf(part).input ?? {} }];
    default:
      return [];
  }
}

function resultOf(part: Json, row: Json): Entry {
  const { status, output, error = 'The tool was interrupted.', attachments, time } = stateOf(part);
  const failed = status !== 'completed';
  const content = [...textBlocks(failed ? error : output), ...objectsIn(attachments).flatMap(fileBlocks)];
  return { role: 'user', items: [resultBlock(part.callID, content, failed)], ...sourceAt(row, fieldsOf(time).end) };
}

function entriesOf(message: Json, row: Json): Entry[] {
  const { role, time } = infoOf(message);
  const steps: Json[][] = [[]];
  for (const part of partsOf(message)) {
    if (part.type === 'step-start') steps.push([]);
    else steps[steps.length - 1].push(part);
  }
  return steps.flatMap((parts) => [
    { role: nameOf(role), items: parts.flatMap(blocksOf), ...sourceAt(row, fieldsOf(time).created) },
    ...parts.filter(({ type }) => type === 'tool').map((part) => resultOf(part, row)),
  ]);
}

/** The whole of the session, less what was undone, as a Messages request. It holds no system prompt and no tools. */
export function readOpencodeSession(row: Json): Log {
  const all = objectsIn(row.messages);
  // What `/undo` took back stays in the session until the next prompt.
  const { messageID } = fieldsOf(infoOf(row).revert);
  const undoneAt = all.findIndex((message) => messageID && infoOf(message).id === messageID);
  const live = undoneAt < 0 ? all : all.slice(0, undoneAt);
  const sent = live.filter((message) => !isSummary(message) && !hasFailed(message));
  const first = fieldsOf(sent.flatMap(partsOf).find(({ type }) => type === 'step-finish')?.tokens);
  return {
    ...messagesRequest(
      sent.flatMap((message) => entriesOf(message, row)),
      sent.map((message) => infoOf(message).modelID).findLast(Boolean),
    ),
    title: optionalString(infoOf(row).title),
    firstBilledTokens: tokenSum(first.input, fieldsOf(first.cache).read, fieldsOf(first.cache).write),
    counts: {
      'Undone messages left out': all.length - live.length,
      'Failed replies left out': live.filter(hasFailed).length,
      "opencode's own compactions undone": live.filter(isSummary).length,
      'Results that opencode had cleared brought back': sent
        .flatMap(partsOf)
        .filter((part) => fieldsOf(stateOf(part).time).compacted).length,
    },
  };
}
