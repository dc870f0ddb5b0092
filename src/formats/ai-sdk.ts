// The Vercel AI SDK's model messages, and the prompt that its middleware sees.
import { undecodedAt } from '../json/undecoded.ts';
import {
  appendBlock,
  appendToResult,
  attachedPart,
  callPart,
  opaqueTokens,
  readResultContent,
  readStructured,
  rewriteBlocks,
  sealedTokens,
  textsOf,
  writeResultContent,
} from './blocks.ts';
import { carryProviderMarker } from './cache-markers.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { isCalledByCode, isServerHeld, providerFields, toolsLoadedBy, withSystemFields } from './guards.ts';
import { media } from './media.ts';
import { isObject, nameOf, objectAt, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';
import { readTools } from './tools.ts';

const SEALS = ['signature', 'redactedData', 'reasoningEncryptedContent', 'thoughtSignature', 'reasoning_details'];

function mediaOf(block: Json): Media | undefined {
  const type = nameOf(block.type);
  if (!/^(image|file|media|reasoning-file)/.test(type)) return undefined;
  const data = undecodedAt(block, 'data') ?? undecodedAt(block, 'image');
  if (isObject(data) && typeof data.text === 'string') return { label: 'document', tokens: 0, text: data.text };
  return media(block.mediaType ?? type, isObject(data) && 'data' in data ? undecodedAt(data, 'data') : data);
}

function readOutput(output: Json, path: string): Pick<Part, 'text' | 'fixed' | 'media' | 'hiddenTokens'> {
  if (output.type === 'text' || output.type === 'error-text') return { text: stringAt(output.value, `${path}.value`) };
  if (output.type === 'json' || output.type === 'error-json') return readStructured(output.value, path);
  if (output.type === 'content') return readResultContent(output.value, `${path}.value`, mediaOf);
  if (output.type === 'execution-denied') return { text: optionalString(output.reason) ?? '', fixed: true };
  return { text: '', fixed: true, hiddenTokens: opaqueTokens(output, path) };
}

/** A provider's tool search answers with references to tools (Anthropic) or with their definitions (OpenAI). */
function loadedBySearch(value: unknown): Pick<Part, 'anchors' | 'loads'> | undefined {
  const loads = toolsLoadedBy(value);
  return loads || (isObject(value) && Array.isArray(value.tools)) ? { anchors: true, loads } : undefined;
}

function readPart(block: Json, slot: number, kind: 'system' | 'user' | 'assistant', path: string): Part {
  switch (stringAt(block.type, `${path}.type`)) {
    case 'text':
    case 'reasoning':
      return { kind: block.type === 'text' ? kind : 'thinking', slot, text: stringAt(block.text, `${path}.text`) };
    case 'tool-call': {
      const id = stringAt(block.toolCallId, `${path}.toolCallId`);
      return callPart(id, stringAt(block.toolName, `${path}.toolName`), block.input, slot, path);
    }
    case 'tool-result': {
      const output = objectAt(block.output, `${path}.output`);
      const id = stringAt(block.toolCallId, `${path}.toolCallId`);
      const failed = /^(error|execution-denied)/.test(nameOf(output.type));
      const part: Part = { kind: 'result', slot, id, failed, ...readOutput(output, `${path}.output`) };
      // A result inside an assistant message came from the provider, which parses it by its own schema.
      if (kind === 'assistant') return { ...part, fixed: true, ...loadedBySearch(output.value) };
      return block.toolName === 'tool_search' && loadedBySearch(output.value)
        ? { ...part, fixed: true, anchors: true }
        : part;
    }
    // An approval pairs like a call, which keeps request, response, call and result in one exchange.
    case 'tool-approval-request':
      return { kind: 'call', slot, text: '', id: `approval ${nameOf(block.approvalId)}` };
    case 'tool-approval-response':
      return { kind: 'result', slot, text: '', id: `approval ${nameOf(block.approvalId)}`, fixed: true };
  }
  return attachedPart(block, slot, path, mediaOf(block));
}

function withProviderFields(part: Part, fields: Json): Part {
  if (fields.type === 'compaction') return { ...part, anchors: true, fixed: true, supersedes: true };
  if (part.kind === 'call' && isCalledByCode(fields)) return { ...part, anchors: true };
  const seal = SEALS.map((key) => fields[key]).find(Boolean);
  if (!seal && !(part.kind === 'thinking' && fields.itemId)) return part;
  return { ...part, signed: true, hiddenTokens: sealedTokens(seal, part.text) };
}

function readMessage(raw: Json, path: string): Message {
  const kind = raw.role === 'tool' ? 'user' : raw.role;
  if (kind !== 'system' && kind !== 'user' && kind !== 'assistant')
    throw wrongRole(path, 'system, user, assistant, tool');
  const parts: Part[] =
    typeof raw.content === 'string'
      ? [{ kind, slot: -1, text: raw.content }]
      : objectsAt(raw.content, `${path}.content`).map((block, slot) =>
          withProviderFields(readPart(block, slot, kind, `${path}.content[${slot}]`), providerFields(block)),
        );
  return withSystemFields({ role: kind === 'assistant' ? 'model' : kind, parts, raw }, providerFields(raw));
}

function editPart(block: Json, change: PartChange): Json {
  const { part, text } = change;
  if (part.kind === 'result') {
    const output = block.output as Json;
    if (output.type !== 'content') {
      return { ...block, output: { ...output, type: part.failed ? 'error-text' : 'text', value: text } };
    }
    return { ...block, output: { ...output, value: writeResultContent(output.value, change, mediaOf) } };
  }
  if (!isObject(block.providerOptions)) return { type: 'text', text };
  // An item id or a signature vouches for the old text. A cache marker stays.
  const options = Object.entries(block.providerOptions).map(([provider, fields]) => [
    provider,
    isObject(fields) ? without(fields, 'itemId', ...SEALS) : fields,
  ]);
  return { type: 'text', text, providerOptions: Object.fromEntries(options) };
}

export const aiSdk: Format = {
  name: 'ai-sdk',
  listKey: (body) => (body.messages === undefined ? 'prompt' : 'messages'),
  readHead(body) {
    const fields = providerFields(body);
    const system = [body.system ?? body.instructions].flat();
    return {
      model: optionalString(isObject(body.model) ? body.model.modelId : body.model),
      system: system.flatMap((entry) => textsOf(isObject(entry) ? (entry.content ?? entry) : entry)),
      ...readTools(body.tools),
      serverHeld: isServerHeld(fields),
      asksForSummary: Boolean(fields.compaction),
    };
  },
  readMessage,
  rewrite: ({ raw }, changes) => ({
    ...raw,
    content: typeof raw.content === 'string' ? changes[0].text : rewriteBlocks(raw.content, changes, editPart),
  }),
  appendText: (raw, text) => (raw.role === 'tool' ? appendToResult(aiSdk, raw, text) : appendBlock(raw, text)),
  carryCacheMarker: carryProviderMarker,
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: [{ type: 'text', text }] }),
  exchange: ({ id: toolCallId, name: toolName, input }, value) => [
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName, input }] },
    { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }] },
  ],
  toolDefinition: (name, description, parameters) => ({ type: 'function', name, description, inputSchema: parameters }),
};
