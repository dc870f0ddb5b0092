// A pi log is a header and then a tree of entries that name their parents. The first version was a plain list.
// Messages are in a form of pi's own, whatever the provider, and closest to Anthropic's.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject, objectsIn } from '../../formats/shape.ts';
import { lastBranch } from './branches.ts';
import { type Entry, messagesRequest, resultBlock, textBlocks } from './entries.ts';
import { type Log, sourceAt, tokenSum } from './log.ts';

const messageOf = (row: Json): Json => (row.type === 'message' && isObject(row.message) ? row.message : {});
/** pi does not send a reply again that failed or was interrupted. */
const isBroken = (row: Json): boolean => ['error', 'aborted'].includes(String(messageOf(row).stopReason));

/** Forks of pi write rows of their own above the header, such as a title. */
const headerIndex = (rows: readonly Json[]): number => rows.findIndex((row) => row.type === 'session');
/** A message of a kind that a fork or an extension added, which the user must hear of. */
function isStrange(row: Json): boolean {
  const { role, content } = messageOf(row);
  return role !== undefined && role !== 'bashExecution' && content === undefined;
}

export const isPiLog = (rows: readonly Json[]): boolean =>
  headerIndex(rows) >= 0 && rows.some((row) => 'role' in messageOf(row));

function blockOf(block: Json): Json[] {
  const { type, text, thinking, thinkingSignature = '', id, name, data, mimeType } = block;
  if (type === 'toolCall') return [{ type: 'tool_use', id, name, input: block.arguments ?? {} }];
  if (type === 'image') return [{ type, source: { type: 'base64', media_type: mimeType, data } }];
  if (type === 'thinking') return [{ type, thinking, signature: thinkingSignature }];
  return textBlocks(text);
}

const blocksOf = (content: unknown): Json[] =>
  (typeof content === 'string' ? [{ text: content }] : objectsIn(content)).flatMap(blockOf);

/** What the model saw of an entry. */
function itemsOf(row: Json): Json[] {
  if (row.type === 'custom_message') return blocksOf(row.content);
  if (row.type === 'branch_summary') return blocksOf(row.summary);
  const { role, content, toolCallId, isError, command, output = '', excludeFromContext } = messageOf(row);
  if (role === 'bashExecution') return excludeFromContext ? [] : blocksOf(`$ ${command}\n${output}`);
  return role === 'toolResult' ? [resultBlock(toolCallId, blocksOf(content), isError === true)] : blocksOf(content);
}

/** The whole of the session's live branch, as a Messages request. The log holds no system prompt and no tools. */
export function readPiLog(all: readonly Json[]): Log {
  const rows = all.slice(headerIndex(all) + 1);
  const branch = rows.some((row) => 'parentId' in row) ? lastBranch(rows, 'id', 'parentId') : rows;
  const brokenCalls = new Set(
    branch
      .filter(isBroken)
      .flatMap(itemsOf)
      .map(({ id }) => id)
      .filter(Boolean),
  );
  const sent = branch.filter((row) => !isBroken(row) && !brokenCalls.has(messageOf(row).toolCallId));
  const entries = sent.map(
    (row): Entry => ({
      role: messageOf(row).role === 'assistant' ? 'assistant' : 'user',
      items: itemsOf(row),
      ...sourceAt(row, row.timestamp),
    }),
  );
  const first = fieldsOf(sent.map(messageOf).find(({ role }) => role === 'assistant')?.usage);
  return {
    ...messagesRequest(entries, sent.map(messageOf).findLast((message) => message.model)?.model),
    firstBilledTokens: tokenSum(first.input, first.cacheRead, first.cacheWrite),
    counts: {
      'Rows of abandoned branches left out': rows.length - branch.length,
      'Failed or interrupted replies left out': branch.filter(isBroken).length,
      'Messages of an unknown shape left out': sent.filter(isStrange).length,
      "pi's own compactions undone": branch.filter((row) => row.type === 'compaction').length,
    },
  };
}
