// A pi log is a header and then a tree of entries that name their parents. The first version was a plain list.
// Messages are in a form of pi's own, whatever the provider, and closest to Anthropic's.
import type { Json } from '../formats/format.ts';
import { isObject, objectsIn } from '../formats/shape.ts';
import { counted, type Entry, joined, type Log, lastBranch, sourceAt } from './log.ts';

const messageOf = (row: Json): Json => (row.type === 'message' && isObject(row.message) ? row.message : {});
/** pi does not send a reply again that failed or was interrupted. */
const isBroken = (row: Json): boolean => ['error', 'aborted'].includes(String(messageOf(row).stopReason));

export const isPiLog = (rows: readonly Json[]): boolean =>
  rows[0].type === 'session' && rows.some((row) => 'role' in messageOf(row));

function blockOf(block: Json): Json[] {
  const { type, text, thinking, thinkingSignature = '', id, name, data, mimeType } = block;
  if (type === 'toolCall') return [{ type: 'tool_use', id, name, input: block.arguments ?? {} }];
  if (type === 'image') return [{ type, source: { type: 'base64', media_type: mimeType, data } }];
  if (type === 'thinking') return [{ type, thinking, signature: thinkingSignature }];
  return typeof text === 'string' && text.trim() ? [{ type: 'text', text }] : [];
}

const blocksOf = (content: unknown): Json[] =>
  (typeof content === 'string' ? [{ text: content }] : objectsIn(content)).flatMap(blockOf);

/** What the model saw of an entry. */
function itemsOf(row: Json): Json[] {
  if (row.type === 'custom_message') return blocksOf(row.content);
  if (row.type === 'branch_summary') return blocksOf(row.summary);
  const { role, content, toolCallId, isError, command, output = '', excludeFromContext } = messageOf(row);
  if (role === 'bashExecution') return excludeFromContext ? [] : blocksOf(`$ ${command}\n${output}`);
  if (role !== 'toolResult') return blocksOf(content);
  return [
    {
      type: 'tool_result',
      tool_use_id: toolCallId,
      content: blocksOf(content),
      ...(isError === true && { is_error: true }),
    },
  ];
}

/** The whole of the session's live branch, as a Messages request. The log holds no system prompt and no tools. */
export function readPiLog([, ...rows]: readonly Json[]): Log {
  const branch = rows.some((row) => 'parentId' in row) ? lastBranch(rows, 'id', 'parentId') : rows;
  const brokenCalls = new Set(
    branch
      .filter(isBroken)
      .flatMap(itemsOf)
      .map(({ id }) => id)
      .filter(Boolean),
  );
  const sent = branch.filter((row) => !isBroken(row) && !brokenCalls.has(messageOf(row).toolCallId));
  const messages = joined(
    sent.map(
      (row): Entry => ({
        role: messageOf(row).role === 'assistant' ? 'assistant' : 'user',
        items: itemsOf(row),
        ...sourceAt(row),
      }),
    ),
  );
  const { model } = sent.map(messageOf).findLast((message) => message.model) ?? {};
  return {
    body: {
      ...(typeof model === 'string' && { model }),
      messages: messages.map(({ role, items }) => ({ role, content: items })),
    },
    sources: messages,
    notes: [
      ...counted(rows.length - branch.length, 'Rows of abandoned branches left out'),
      ...counted(branch.filter(isBroken).length, 'Failed or interrupted replies left out'),
      ...counted(branch.filter((row) => row.type === 'compaction').length, "pi's own compactions undone"),
    ],
  };
}
