// LangChain's messages. Their content holds LangChain's standard blocks or the provider's own, and whatever else the
// provider wants back rides in `additional_kwargs` and `response_metadata`.
import { undecodedAt } from '../json/undecoded.ts';
import { anthropic, mediaOf as claudeMedia, readBlock as readClaudeBlock } from './anthropic.ts';
import {
  appendBlock,
  appendToResult,
  callPart,
  mediaPart,
  opaquePart,
  paragraphs,
  readResultContent,
  sealedTokens,
  textDocument,
  textsOf,
  writeResultContent,
} from './blocks.ts';
import { carryCacheMarker } from './cache-markers.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { isCitable, isServerHeld, withSystemFields } from './guards.ts';
import { messageFields, messageType, withFields } from './langchain-forms.ts';
import { media } from './media.ts';
import { mediaOf as chatMedia, openaiChat, readCall, readReasoning, withoutThinking } from './openai-chat.ts';
import { fieldsOf, isObject, nameOf, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';
import { readTools } from './tools.ts';

type TextKind = 'system' | 'user' | 'assistant';

const KINDS = new Map<string, TextKind>([
  ['system', 'system'],
  ['developer', 'system'],
  ['human', 'user'],
  ['user', 'user'],
  ['ai', 'assistant'],
  ['assistant', 'assistant'],
]);
/** Blocks that say again what `tool_calls` says. */
const CALL_BLOCKS = /^(tool_use|tool_call|tool_call_chunk|invalid_tool_call|input_json_delta|functionCall)$/;
const OPENAI_CALL_IDS = '__openai_function_call_ids__';

function mediaOf(block: Json): Media | undefined {
  const type = nameOf(block.type);
  if (type === 'text-plain' && block.text) return textDocument([block.title, block.context], block.text);
  if (block.source || block.file || !/^(image|audio|video|file|media|text-plain)$/.test(type)) {
    return claudeMedia(block) ?? chatMedia(block);
  }
  return media(
    block.mimeType ?? block.mime_type ?? type,
    undecodedAt(block, 'data') ?? block.base64 ?? undecodedAt(block, 'url'),
  );
}

function readBlock(outer: Json, slot: number, kind: TextKind, path: string): Part {
  const block = outer.type === 'non_standard' && isObject(outer.value) ? outer.value : outer;
  if (block.type === 'reasoning' || block.type === 'reasoning_content') {
    const { text = block.reasoning, signature = block.signature ?? block.redactedContent } = fieldsOf(
      block.reasoningText,
    );
    const shown = nameOf(text);
    const signed = Boolean(signature ?? block.id);
    return { kind: 'thinking', slot, text: shown, signed, hiddenTokens: sealedTokens(signature, shown) };
  }
  if (nameOf(block.type).startsWith('server_tool_call')) {
    return opaquePart(block, slot, path, nameOf(block.name).includes('tool_search'));
  }
  const found = isCitable(block) ? undefined : mediaOf(block);
  const part = found ? mediaPart(found, slot) : readClaudeBlock(block, slot, kind, path);
  return block.thoughtSignature ? { ...part, signed: true } : part;
}

function readCalls(fields: Json, path: string): Part[] {
  const extras = fieldsOf(fields.additional_kwargs);
  const listed = (holder: Json, key: string): readonly Json[] =>
    objectsAt(holder[key] ?? [], `${path}.${key}`, 'an array');
  const parsed = [...listed(fields, 'tool_calls'), ...listed(fields, 'invalid_tool_calls')];
  const calls = (parsed.length ? parsed : listed(extras, 'tool_calls')).map((call, i) => {
    const at = `${path}.tool_calls[${i}]`;
    return call.function ? readCall(call, at) : callPart(nameOf(call.id), nameOf(call.name), call.args, -1, at);
  });
  const isSigned = Object.entries(extras).some(
    ([key, value]) => key.endsWith('signatures__') && Object.keys(fieldsOf(value)).length,
  );
  return isSigned || extras.signatures ? calls.map((call) => ({ ...call, signed: true })) : calls;
}

/** Reasoning that is kept beside the content. OpenAI's is an item that the rest of the message depends on. */
function readSideReasoning(fields: Json, parts: readonly Part[], path: string): Part[] {
  const extras = fieldsOf(fields.additional_kwargs);
  const isShown = parts.some(({ kind }) => kind === 'thinking');
  if (!isObject(extras.reasoning)) return isShown ? [] : readReasoning(extras, path);
  const summary = textsOf(extras.reasoning.summary).join('\n');
  const hiddenTokens = sealedTokens(extras.reasoning.encrypted_content, summary);
  return [{ kind: 'thinking', slot: -1, text: isShown ? '' : summary, signed: true, hiddenTokens }];
}

function readMessage(raw: Json, path: string): Message {
  const [type, fields] = [messageType(raw), messageFields(raw)];
  const content = fields.content ?? '';
  if (type === 'tool') {
    const id = stringAt(fields.tool_call_id, `${path}.tool_call_id`);
    const read = readResultContent(content, `${path}.content`, mediaOf);
    return { role: 'user', parts: [{ kind: 'result', slot: -1, id, ...read, failed: fields.status === 'error' }], raw };
  }
  const kind = KINDS.get(type);
  if (!kind) throw wrongRole(path, 'system, human, ai, tool', 'type');
  const calls = kind === 'assistant' ? readCalls(fields, path) : [];
  const said: Part[] =
    typeof content === 'string'
      ? [{ kind, slot: -1, text: content }].filter(() => content || !calls.length)
      : objectsAt(content, `${path}.content`).flatMap((block, slot) => {
          const isRepeat = block.type === 'input_json_delta' || (calls.length && CALL_BLOCKS.test(nameOf(block.type)));
          return isRepeat ? [] : readBlock(block, slot, kind, `${path}.content[${slot}]`);
        });
  if (kind !== 'assistant')
    return withSystemFields({ role: kind, parts: said, raw }, fieldsOf(fields.additional_kwargs));
  return { role: 'model', parts: [...readSideReasoning(fields, said, path), ...said, ...calls], raw };
}

function rewrite(message: Message, changes: readonly PartChange[]): Json {
  const { raw } = message;
  const fields = messageFields(raw);
  if (messageType(raw) === 'tool') {
    return withFields(raw, { content: writeResultContent(fields.content, changes[0], mediaOf) });
  }
  const changed: Json = {};
  const edits = changes.filter(({ part }) => part.slot >= 0 || part.kind !== 'thinking');
  if (edits.length) {
    const content = fields.content ?? '';
    changed.content = anthropic.rewrite({ ...message, raw: { content } }, edits).content ?? '';
  }
  if (changes.some(({ part }) => part.kind === 'thinking') && isObject(fields.additional_kwargs)) {
    changed.additional_kwargs = without(withoutThinking(fields.additional_kwargs), OPENAI_CALL_IDS);
  }
  const metadata = fieldsOf(fields.response_metadata);
  // LangChain sends OpenAI these items in place of the content, and the id names a stored item with the old text.
  if (metadata.output) Object.assign(changed, { response_metadata: without(metadata, 'output'), id: undefined });
  return withFields(raw, changed);
}

/** A tool instance as the model is shown it. Its schema may be one of Zod's, which knows its own JSON Schema. */
function definitionOf(tool: unknown): unknown {
  if (!isObject(tool) || !tool.schema) return tool;
  const { name, description, schema, extras } = tool;
  const { input } = fieldsOf(fieldsOf(fieldsOf(schema)['~standard']).jsonSchema);
  const input_schema = typeof input === 'function' ? input({ target: 'draft-07' }) : schema;
  return { name, description, input_schema, defer_loading: fieldsOf(extras).defer_loading };
}

/** The model that gave the latest reply, since a list of messages is seldom passed with a model's name. */
function lastModel(messages: unknown): string | undefined {
  const names = [messages].flat().map((raw) => {
    const fields = messageFields(fieldsOf(raw));
    const metadata = fieldsOf(fields.response_metadata);
    // A reply that was streamed from Claude has the name among its extra fields.
    return optionalString(metadata.model_name ?? metadata.model ?? fieldsOf(fields.additional_kwargs).model);
  });
  return names.findLast(Boolean);
}

export const langchain: Format = {
  name: 'langchain',
  listKey: () => 'messages',
  readHead: (body) => ({
    model: optionalString(body.model) ?? lastModel(body.messages),
    system: textsOf(isObject(body.system) ? messageFields(body.system).content : body.system),
    ...readTools(Array.isArray(body.tools) ? body.tools.map(definitionOf) : undefined),
    serverHeld: isServerHeld(body),
  }),
  readMessage,
  rewrite,
  appendText(raw, text) {
    const fields = messageFields(raw);
    if (messageType(raw) === 'tool') return appendToResult(langchain, raw, text);
    // Some models take nothing but strings.
    const content =
      typeof fields.content === 'string' ? paragraphs(fields.content, text) : appendBlock(fields, text).content;
    return withFields(raw, { content });
  },
  carryCacheMarker(from, to) {
    const fields = { content: messageFields(to).content };
    const marked = carryCacheMarker(messageFields(from), fields);
    return marked === fields ? to : withFields(to, marked);
  },
  textMessage: (role, text) => ({ type: role === 'model' ? 'ai' : 'human', content: text }),
  toolDefinition: openaiChat.toolDefinition,
};
