// The Vercel AI SDK's model messages, and the prompt that its middleware sees.
import { ContextfoldError } from '../errors.ts';
import {
  callPart,
  citablePart,
  isCitable,
  mediaPart,
  opaquePart,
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
import { CLAUDE_IMAGE_CAP, media } from './media.ts';
import { isObject, nameOf, objectAt, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';

const SEALS = ['signature', 'redactedData', 'reasoningEncryptedContent', 'thoughtSignature', 'reasoning_details'];

/** The fields of a part's `providerOptions`, whichever provider they are filed under. */
function providerFields(block: Json): Json {
  return isObject(block.providerOptions) ? Object.assign({}, ...Object.values(block.providerOptions)) : {};
}

function mediaOf(block: Json): Media | undefined {
  const type = nameOf(block.type);
  if (!/^(image|file|media|reasoning-file)/.test(type)) return undefined;
  const data = block.data ?? block.image;
  if (isObject(data) && typeof data.text === 'string') return { label: 'document', tokens: 0, text: data.text };
  return media(block.mediaType ?? type, isObject(data) && 'data' in data ? data.data : data, CLAUDE_IMAGE_CAP);
}

function readOutput(output: Json, path: string): Pick<Part, 'text' | 'fixed' | 'media' | 'hiddenTokens'> {
  if (output.type === 'text' || output.type === 'error-text') return { text: stringAt(output.value, `${path}.value`) };
  if (output.type === 'json' || output.type === 'error-json') return readStructured(output.value, path);
  if (output.type === 'content') return readResultContent(output.value, `${path}.value`, mediaOf);
  if (output.type === 'execution-denied') return { text: optionalString(output.reason) ?? '', fixed: true };
  return { text: '', fixed: true, hiddenTokens: opaqueTokens(output, path) };
}

function readPart(block: Json, slot: number, kind: 'system' | 'user' | 'assistant', path: string): Part {
  switch (block.type) {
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
      return kind === 'assistant' ? { ...part, fixed: true } : part;
    }
    // An approval pairs like a call, which keeps request, response, call and result in one exchange.
    case 'tool-approval-request':
      return { kind: 'call', slot, text: '', id: `approval ${nameOf(block.approvalId)}` };
    case 'tool-approval-response':
      return { kind: 'result', slot, text: '', id: `approval ${nameOf(block.approvalId)}`, fixed: true };
  }
  const found = mediaOf(block);
  if (!found) return opaquePart(block, slot, path, true);
  return isCitable(providerFields(block)) ? citablePart(found, slot) : mediaPart(found, slot);
}

function withProviderFields(part: Part, fields: Json): Part {
  if (fields.type === 'compaction') return { ...part, anchors: true, fixed: true, supersedes: true };
  const seal = SEALS.map((key) => fields[key]).find(Boolean);
  if (!seal && !(part.kind === 'thinking' && fields.itemId)) return part;
  return { ...part, signed: true, hiddenTokens: sealedTokens(seal, part.text) };
}

function readMessage(raw: Json, path: string): Message {
  const kind = raw.role === 'tool' ? 'user' : raw.role;
  if (kind !== 'system' && kind !== 'user' && kind !== 'assistant')
    throw wrongRole(path, 'system, user, assistant, tool');
  if (raw.content === undefined && raw.parts) {
    const message = 'these are UI messages; pass them through convertToModelMessages first';
    throw new ContextfoldError('invalid_request', message, { path });
  }
  const parts: Part[] =
    typeof raw.content === 'string'
      ? [{ kind, slot: -1, text: raw.content }]
      : objectsAt(raw.content, `${path}.content`).map((block, slot) =>
          withProviderFields(readPart(block, slot, kind, `${path}.content[${slot}]`), providerFields(block)),
        );
  return { role: kind === 'assistant' ? 'model' : kind, parts, raw };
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
      tools: body.tools,
      serverHeld: Boolean(
        fields.previousResponseId || fields.conversation || fields.cachedContent || fields.contextManagement,
      ),
    };
  },
  readMessage,
  rewrite: ({ raw }, changes) => ({
    ...raw,
    content: typeof raw.content === 'string' ? changes[0].text : rewriteBlocks(raw.content, changes, editPart),
  }),
  carryCacheMarker: carryProviderMarker,
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: [{ type: 'text', text }] }),
  toolDefinition: (name, description, parameters) => ({ type: 'function', name, description, inputSchema: parameters }),
};
