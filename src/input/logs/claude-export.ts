// A conversation of Claude's data export lists its `chat_messages`. A reply holds its own calls and their results among
// its blocks. Early exports have only `text`, no ids on calls, and no parents.
import type { Json } from '../../formats/format.ts';
import { nameOf, objectsIn, optionalString } from '../../formats/shape.ts';
import { branchTo } from './branches.ts';
import { type Entry, messagesRequest, resultBlock, textBlocks } from './entries.ts';
import { type Log, sourceAt } from './log.ts';

export const isClaudeConversation = (row: Json): boolean => Array.isArray(row.chat_messages);

function liveBranch(row: Json, all: readonly Json[]): readonly Json[] {
  if (!all.every((message) => message.parent_message_uuid)) return all;
  const nodes = new Map(all.map((message) => [message.uuid, message]));
  return branchTo(nodes.get(row.current_leaf_message_uuid) ?? all.at(-1), nodes, 'parent_message_uuid');
}

const lines = (...texts: unknown[]): string => texts.map(nameOf).filter(Boolean).join('\n');

/** A result is text, or a list of texts and of pages that a search found. */
const resultContent = ({ content }: Json): Json[] =>
  typeof content === 'string'
    ? textBlocks(content)
    : objectsIn(content).flatMap(({ title, url, text }) => textBlocks(lines(title, url, text)));

/** Thinking is left out, since Claude's app does not send it again. */
function entriesOf(message: Json, index: number, row: Json): Entry[] {
  const role = message.sender === 'assistant' ? 'assistant' : 'user';
  const listed = objectsIn(message.content);
  const attached = objectsIn(message.attachments).map(({ file_name, extracted_content }) => ({
    text: lines(file_name, extracted_content),
  }));
  const blocks: Json[] = [...attached, ...(listed.length > 0 ? listed : [{ text: message.text }])];
  const unanswered: unknown[] = [];
  return blocks.map((block, slot) => {
    const source = sourceAt(row, block.stop_timestamp ?? message.created_at);
    if (block.type === 'tool_use') {
      const id = block.id ?? `call_${index}_${slot}`;
      unanswered.push(id);
      return { role, items: [{ type: 'tool_use', id, name: block.name, input: block.input ?? {} }], ...source };
    }
    if (block.type !== 'tool_result') return { role, items: textBlocks(block.text), ...source };
    const [id] = unanswered.splice(Math.max(0, unanswered.indexOf(block.tool_use_id)), 1);
    const content = resultContent(block);
    return { role: 'user', items: id ? [resultBlock(id, content, block.is_error === true)] : content, ...source };
  });
}

/** The live branch, as a Messages request. The export holds no system prompt, and seldom the model's name. */
export function readClaudeConversation(row: Json): Log {
  const all = objectsIn(row.chat_messages);
  const branch = liveBranch(row, all);
  return {
    ...messagesRequest(
      branch.flatMap((message, index) => entriesOf(message, index, row)),
      row.model,
    ),
    title: optionalString(row.name),
    counts: {
      'Messages of abandoned branches left out': all.length - branch.length,
      'Uploaded files that the export does not hold': branch.flatMap(({ files }) => objectsIn(files)).length,
    },
  };
}
