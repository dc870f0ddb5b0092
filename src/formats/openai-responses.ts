import { undecodedAt } from '../json/undecoded.ts';
import {
  appendBlock,
  appendToResult,
  asTextBlock,
  attachedPart,
  callPart,
  mediaPart,
  opaquePart,
  opaqueTokens,
  readResultContent,
  rewriteBlocks,
  sealedTokens,
  textsOf,
  writeResultContent,
} from './blocks.ts';
import { carryCacheMarker } from './cache-markers.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { isServerHeld, settingNames } from './guards.ts';
import { image, media } from './media.ts';
import { isObject, jsonAt, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';
import { readTools } from './tools.ts';

/** Outputs whose `output` is free text. The others have a schema of their own. */
const TEXT_OUTPUTS = new Set(['function_call_output', 'custom_tool_call_output', 'apply_patch_call_output']);
/** Tools that the server ran. Such an item holds call and result, and can leave with its turn. */
const SERVER_CALLS = new Set(['web_search_call', 'file_search_call', 'code_interpreter_call', 'mcp_call']);
/** Items from the caller's side that have a lasting effect. */
const FROM_CALLER = new Set(['mcp_approval_response', 'additional_tools', 'compaction_trigger']);
/** Items that tell the model something, or change a setting, until a later one does. */
const NOTICES = new Set(['current_time_reminder', 'reasoning_deadline', 'configuration_update']);

function mediaOf(block: Json): Media | undefined {
  if (block.type === 'input_image' || block.type === 'computer_screenshot')
    return image(undecodedAt(block, 'image_url'), block.detail);
  if (block.type === 'input_file') return media('application/pdf', undecodedAt(block, 'file_data'));
  const { input_audio: audio } = block;
  return block.type === 'input_audio'
    ? media('audio', isObject(audio) ? undecodedAt(audio, 'data') : undefined)
    : undefined;
}

function readSpoken(raw: Json, path: string): Message {
  const kind = raw.role === 'developer' ? 'system' : raw.role;
  if (kind !== 'system' && kind !== 'user' && kind !== 'assistant') {
    throw wrongRole(path, 'system, developer, user, assistant');
  }
  const parts: Part[] =
    typeof raw.content === 'string'
      ? [{ kind, slot: -1, text: raw.content }]
      : objectsAt(raw.content, `${path}.content`).map((block, slot) => {
          if (typeof block.text === 'string') return { kind, slot, text: block.text };
          return attachedPart(block, slot, path, mediaOf(block));
        });
  return { role: kind === 'assistant' ? 'model' : kind, parts, raw };
}

/** A message from another agent, whose text may be encrypted. */
function readAgentMessage(raw: Json, path: string): Message {
  const { parts } = readSpoken({ role: 'user', content: raw.content }, path);
  return { role: 'user', parts: parts.map((part) => ({ ...part, anchors: false, relayed: true })), raw };
}

function readNotice(raw: Json, path: string): Message {
  const text = jsonAt(without(raw, 'id'), path);
  // A change to the tools adds to earlier ones, so no later update stands for it.
  const parts: Part[] = [{ kind: 'system', slot: -1, text, fixed: true, anchors: Boolean(raw.tools) }];
  const settings = raw.type === 'configuration_update' ? settingNames(without(raw, 'id', 'type')) : undefined;
  return { role: 'system', parts, settings, raw };
}

/** The output of the local shell alone names its call in `id`. */
function callIdOf(raw: Json): unknown {
  return raw.call_id ?? (raw.type === 'local_shell_call_output' ? raw.id : undefined);
}

function readOutput(raw: Json, type: string, path: string): Part {
  const { output } = raw;
  // A function may also report without having been called.
  const id = stringAt(callIdOf(raw) ?? (type === 'function_call_output' ? '' : undefined), `${path}.call_id`);
  const result = { kind: 'result', slot: -1, id, failed: raw.status === 'failed' } as const;
  if (type === 'shell_call_output' && Array.isArray(output) && output.length) {
    const commands = objectsAt(output, `${path}.output`);
    const streams = commands.flatMap(({ stdout, stderr }) => textsOf([stdout, stderr]));
    const failed = commands.some(({ outcome }) => isObject(outcome) && outcome.exit_code !== 0) || result.failed;
    return { ...result, text: streams.filter(Boolean).join('\n'), failed };
  }
  if (TEXT_OUTPUTS.has(type)) return { ...result, ...readResultContent(output, `${path}.output`, mediaOf) };
  const found = isObject(output) ? mediaOf(output) : undefined;
  if (found) return { ...result, text: '', fixed: true, media: [found] };
  if (output === undefined) {
    const anchors = type === 'tool_search_output';
    return { ...result, text: '', fixed: true, anchors, hiddenTokens: opaqueTokens(raw, path) };
  }
  return { ...result, text: optionalString(output) ?? jsonAt(output, path), fixed: true };
}

function readItem(raw: Json, type: string, path: string): Part {
  if (type === 'reasoning') {
    const text = [...textsOf(raw.summary), ...textsOf(raw.content)].join('\n');
    return { kind: 'thinking', slot: -1, text, signed: true, hiddenTokens: sealedTokens(raw.encrypted_content, text) };
  }
  if (type === 'function_call' || typeof raw.call_id === 'string') {
    const input = raw.arguments ?? raw.input ?? raw.action ?? raw.operation ?? raw.actions ?? raw.code;
    const part = callPart(stringAt(raw.call_id, `${path}.call_id`), optionalString(raw.name) ?? type, input, -1, path);
    return raw.id && (type === 'function_call' || type === 'custom_tool_call') ? { ...part, stored: true } : part;
  }
  if (type === 'image_generation_call') return mediaPart(image(undecodedAt(raw, 'result')), -1);
  const part = opaquePart(raw, -1, path, !SERVER_CALLS.has(type) || Boolean(raw.approval_request_id));
  return type === 'compaction' ? { ...part, supersedes: true } : part;
}

function readMessage(raw: Json, path: string): Message {
  if (raw.type === 'message' || (raw.type === undefined && 'role' in raw)) return readSpoken(raw, path);
  const type = raw.type === undefined && raw.id ? 'item_reference' : stringAt(raw.type, `${path}.type`);
  if (type === 'agent_message') return readAgentMessage(raw, path);
  if (NOTICES.has(type)) return readNotice(raw, path);
  if (type.endsWith('_output') && (TEXT_OUTPUTS.has(type) || callIdOf(raw))) {
    return { role: 'user', parts: [readOutput(raw, type, path)], raw };
  }
  return { role: FROM_CALLER.has(type) ? 'system' : 'model', parts: [readItem(raw, type, path)], raw };
}

function rewrite({ raw }: Message, changes: readonly PartChange[]): Json {
  const [first] = changes;
  if (raw.type === 'shell_call_output') {
    // Each command keeps its outcome, and the first holds what is left of the text.
    const output = (raw.output as Json[]).map((command, i) => ({
      ...command,
      stdout: i ? '' : first.text,
      stderr: '',
    }));
    return { ...raw, output };
  }
  if (first.part.kind === 'call') return without(raw, 'id');
  if (first.part.kind === 'result') {
    return { ...raw, output: writeResultContent(raw.output, first, mediaOf, 'input_text') };
  }
  const content =
    typeof raw.content === 'string'
      ? first.text
      : rewriteBlocks(raw.content, changes, (block, { text }) => ({
          ...asTextBlock(block, text, 'input_text'),
          ...('annotations' in block && { annotations: [] }),
        }));
  // An id names the stored item, which has the old text and demands its reasoning.
  return { ...without(raw, 'id'), content };
}

/** The tools of an item that opens the input. Those that come later were not there for the earlier requests. */
function toolsInInput({ input }: Json): unknown[] {
  return Array.isArray(input) && input[0]?.type === 'additional_tools' ? [input[0].tools] : [];
}

export const openaiResponses: Format = {
  name: 'openai-responses',
  listKey: () => 'input',
  readHead: (body) => ({
    model: optionalString(body.model),
    system: textsOf(body.instructions),
    ...readTools(body.tools),
    toolDescriptions: () => readTools([body.tools, ...toolsInInput(body)].flat()).toolDescriptions(),
    serverHeld: isServerHeld(body),
    asksForSummary: Array.isArray(body.input) && body.input.at(-1)?.type === 'compaction_trigger',
  }),
  readMessage,
  rewrite,
  appendText: (raw, text) =>
    // An id names the stored item, which lacks the text.
    'content' in raw ? appendBlock(without(raw, 'id'), text, 'input_text') : appendToResult(openaiResponses, raw, text),
  carryCacheMarker: (from, to) => carryCacheMarker(from, to, 'input_text'),
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: text }),
  exchange: ({ id, name, input }, output) => [
    { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) },
    { type: 'function_call_output', call_id: id, output },
  ],
  toolDefinition: (name, description, parameters) => ({
    type: 'function',
    name,
    description,
    parameters,
    strict: false,
  }),
};
