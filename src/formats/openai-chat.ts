import { undecodedAt } from '../json/undecoded.ts';
import {
  appendBlock,
  appendToResult,
  asTextBlock,
  attachedPart,
  callPart,
  opaquePart,
  opaqueTokens,
  paragraphs,
  readResultContent,
  rewriteBlocks,
  writeResultContent,
} from './blocks.ts';
import { carryCacheMarker } from './cache-markers.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { withSystemFields } from './guards.ts';
import { image, media } from './media.ts';
import { isObject, nameOf, objectAt, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';
import { readTools } from './tools.ts';

/** The deprecated `function_call` has no id: its answer is the next `function` message. */
const LEGACY_CALL = 'function_call';

export function mediaOf(block: Json): Media | undefined {
  const inner = block[nameOf(block.type)];
  const fields = isObject(inner) ? inner : { url: inner };
  if (block.type === 'image_url') return image(undecodedAt(fields, 'url'), fields.detail);
  if (block.type === 'input_audio') return media('audio', undecodedAt(fields, 'data'));
  return block.type === 'file' ? media('application/pdf', undecodedAt(fields, 'file_data')) : undefined;
}

function readContent(content: unknown, kind: 'system' | 'user' | 'assistant', path: string): Part[] {
  if (typeof content === 'string') return content || kind !== 'assistant' ? [{ kind, slot: -1, text: content }] : [];
  if (kind === 'assistant' && (content === null || content === undefined)) return [];
  return objectsAt(content, path).map((block, slot) => {
    if (stringAt(block.type, `${path}[${slot}].type`) === 'text')
      return { kind, slot, text: stringAt(block.text, `${path}[${slot}].text`) };
    return attachedPart(block, slot, path, mediaOf(block));
  });
}

export function readCall(call: Json, path: string): Part {
  const field = call.custom ? 'custom' : 'function';
  const { name, arguments: args, input } = objectAt(call[field], `${path}.${field}`);
  const id = stringAt(call.id, `${path}.id`);
  const part = callPart(id, stringAt(name, `${path}.${field}.name`), args ?? input, -1, path);
  return call.extra_content ? { ...part, signed: true } : part;
}

/** The reasoning that compatible servers return beside the content, as one part or none. */
export function readReasoning(raw: Json, path: string): Part[] {
  const text = optionalString(raw.reasoning_content) ?? optionalString(raw.reasoning) ?? '';
  const details = raw.reasoning_details ?? raw.thinking_blocks;
  const signed = Array.isArray(details) && details.length > 0;
  const hiddenTokens = signed ? Math.max(0, opaqueTokens(details, path) - (text.length >> 2)) : 0;
  return text || signed ? [{ kind: 'thinking', slot: -1, text, signed, hiddenTokens }] : [];
}

function readAssistant(raw: Json, path: string): Part[] {
  const parts = [...readReasoning(raw, path), ...readContent(raw.content, 'assistant', `${path}.content`)];
  for (const [i, call] of objectsAt(raw.tool_calls ?? [], `${path}.tool_calls`, 'an array').entries()) {
    parts.push(readCall(call, `${path}.tool_calls[${i}]`));
  }
  if (isObject(raw.function_call)) {
    parts.push(callPart(LEGACY_CALL, nameOf(raw.function_call.name), raw.function_call.arguments, -1, path));
  }
  if (raw.refusal || raw.audio || !parts.length) parts.push(opaquePart({ refusal: raw.refusal }, -1, path));
  return parts;
}

function readMessage(raw: Json, path: string): Message {
  switch (raw.role) {
    case 'system':
    case 'developer':
      return withSystemFields(
        { role: 'system', parts: readContent(raw.content, 'system', `${path}.content`), raw },
        raw,
      );
    case 'user':
      return { role: 'user', parts: readContent(raw.content, 'user', `${path}.content`), raw };
    case 'assistant':
      return { role: 'model', parts: readAssistant(raw, path), raw };
    case 'tool':
    case 'function': {
      const id = raw.role === 'tool' ? stringAt(raw.tool_call_id, `${path}.tool_call_id`) : LEGACY_CALL;
      const content = readResultContent(raw.content, `${path}.content`, mediaOf);
      return { role: 'user', parts: [{ kind: 'result', slot: -1, id, ...content }], raw };
    }
    default:
      throw wrongRole(path, 'system, developer, user, assistant, tool, function');
  }
}

export function withoutThinking(raw: Json): Json {
  const rest = without(raw, 'reasoning', 'reasoning_details', 'thinking_blocks');
  // Some servers demand the field on every assistant message, and accept it empty.
  return 'reasoning_content' in raw ? { ...rest, reasoning_content: '' } : rest;
}

function rewrite({ raw }: Message, changes: readonly PartChange[]): Json {
  let base = raw;
  const edits: PartChange[] = [];
  for (const change of changes) {
    const { kind, slot } = change.part;
    if (kind === 'thinking') base = withoutThinking(base);
    else if (kind === 'other' && slot < 0) base = without(base, 'refusal', 'audio');
    else edits.push(change);
  }
  if (!edits.length) return base;
  const [first] = edits;
  if (first.part.kind === 'result') return { ...base, content: writeResultContent(raw.content, first, mediaOf) };
  if (!Array.isArray(raw.content)) return { ...base, content: first.text ?? null };
  const content = rewriteBlocks(raw.content, edits, (block, { text }) => asTextBlock(block, text));
  return { ...base, content: content.length ? content : null };
}

export const openaiChat: Format = {
  name: 'openai-chat',
  listKey: () => 'messages',
  readHead: (body) => ({
    model: optionalString(body.model),
    system: [],
    ...readTools(body.tools ?? body.functions),
    serverHeld: false,
  }),
  readMessage,
  rewrite,
  appendText(raw, text) {
    if (raw.role !== 'user') return appendToResult(openaiChat, raw, text);
    // Some servers take nothing but strings.
    return typeof raw.content === 'string'
      ? { ...raw, content: paragraphs(raw.content, text) }
      : appendBlock(raw, text);
  },
  carryCacheMarker,
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: text }),
  exchange: ({ id, name, input }, content, neighbour) => [
    {
      role: 'assistant',
      content: null,
      ...('reasoning_content' in neighbour && { reasoning_content: '' }),
      tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
    },
    { role: 'tool', tool_call_id: id, content },
  ],
  toolDefinition: (name, description, parameters) => ({
    type: 'function',
    function: { name, description, parameters },
  }),
};
