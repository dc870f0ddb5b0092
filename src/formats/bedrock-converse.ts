// Amazon Bedrock's Converse API. A block has no `type`: its one field says what it is. Bytes are a `Uint8Array` in the
// AWS SDK, and base64 on the wire.
import { undecodedAt } from '../json/undecoded.ts';
import {
  appendToResult,
  attachedPart,
  callPart,
  opaquePart,
  readResultContent,
  readStructured,
  rewriteBlocks,
  sealedTokens,
  textDocument,
  textsOf,
  writeResultContent,
} from './blocks.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { isServerHeld } from './guards.ts';
import { media } from './media.ts';
import {
  fieldsOf,
  isObject,
  nameOf,
  objectAt,
  objectsAt,
  optionalString,
  stringAt,
  without,
  wrongRole,
} from './shape.ts';
import { readTools } from './tools.ts';

const TEXT_FILES = /^(txt|md|csv|html)$/;

function mediaOf(block: Json): Media | undefined {
  if (block.searchResult) {
    const { title, source, content } = fieldsOf(block.searchResult);
    return textDocument([title, source], content);
  }
  const kind = ['image', 'document', 'video', 'audio'].find((name) => block[name]);
  if (!kind) return undefined;
  const { format, name, context, source } = fieldsOf(block[kind]);
  const { text, content } = fieldsOf(source);
  if (text ?? content) return textDocument([name, context], text ?? content);
  const documentType = TEXT_FILES.test(nameOf(format)) ? 'text/plain' : 'application/pdf';
  return media(kind === 'document' ? documentType : kind, undecodedAt(fieldsOf(source), 'bytes'));
}

/** A result's blocks, with the data in `json` blocks as the text that the model reads. */
function resultBlocks(content: unknown, path: string): Json[] {
  const blocks = objectsAt(content, path, 'an array');
  return blocks.map((block) => ('json' in block ? readStructured(block.json, path) : block));
}

function readResult({ toolUseId, content, status }: Json, slot: number, path: string): Part {
  const blocks = resultBlocks(content, `${path}.content`);
  const read = readResultContent(blocks, `${path}.content`, mediaOf);
  const fixed = read.fixed || blocks.some((block) => block.fixed);
  const id = stringAt(toolUseId, `${path}.toolUseId`);
  return { kind: 'result', slot, id, ...read, fixed, failed: status === 'error' };
}

function readReasoning({ reasoningText, redactedContent }: Json, slot: number): Part {
  const { text, signature = redactedContent } = fieldsOf(reasoningText);
  const shown = nameOf(text);
  return {
    kind: 'thinking',
    slot,
    text: shown,
    signed: Boolean(signature),
    hiddenTokens: sealedTokens(signature, shown),
  };
}

function readBlock(block: Json, slot: number, kind: 'system' | 'user' | 'assistant', path: string): Part {
  if (block.text !== undefined) return { kind, slot, text: stringAt(block.text, `${path}.text`) };
  if (block.toolUse) {
    const { toolUseId, name, input } = objectAt(block.toolUse, `${path}.toolUse`);
    const id = stringAt(toolUseId, `${path}.toolUse.toolUseId`);
    return callPart(id, stringAt(name, `${path}.toolUse.name`), input, slot, path);
  }
  if (block.toolResult) {
    const part = readResult(objectAt(block.toolResult, `${path}.toolResult`), slot, `${path}.toolResult`);
    // A result inside an assistant message came from a tool that the server ran.
    return kind === 'assistant' ? { ...part, fixed: true } : part;
  }
  if (block.reasoningContent) return readReasoning(fieldsOf(block.reasoningContent), slot);
  if (block.citationsContent) return { kind, slot, text: textsOf(fieldsOf(block.citationsContent).content).join('') };
  const guarded = fieldsOf(block.guardContent);
  const [text] = textsOf(guarded.text);
  if (text !== undefined) return { kind, slot, text };
  if (block.toolAddition) {
    return {
      ...opaquePart(block, slot, path, true),
      loads: [nameOf(fieldsOf(fieldsOf(block.toolAddition).tool).name)],
    };
  }
  return attachedPart(block, slot, path, mediaOf(block) ?? mediaOf(guarded));
}

function readMessage(raw: Json, path: string): Message {
  const { role: kind } = raw;
  if (kind !== 'user' && kind !== 'assistant' && kind !== 'system') throw wrongRole(path, 'user, assistant, system');
  // A cache point is a block of its own, which clients move from one request to the next. The model does not read it.
  const parts = objectsAt(raw.content, `${path}.content`, 'an array').flatMap((block, slot) =>
    block.cachePoint ? [] : readBlock(block, slot, kind, `${path}.content[${slot}]`),
  );
  return { role: kind === 'assistant' ? 'model' : kind, parts, raw };
}

function editBlock(block: Json, change: PartChange): Json {
  const { part, text } = change;
  if (part.kind === 'result') {
    const result = block.toolResult as Json;
    const content = writeResultContent(resultBlocks(result.content, ''), change, mediaOf) as Json[];
    const untyped = content.map((inner) => ('text' in inner ? without(inner, 'type', 'fixed') : inner));
    return { ...block, toolResult: { ...result, content: untyped } };
  }
  const guarded = fieldsOf(block.guardContent).text;
  // Text that a guardrail checks goes on being checked.
  return isObject(guarded) ? { guardContent: { text: { ...guarded, text } } } : { text };
}

const blocksOf = (message: Json): Json[] => [message.content].flat().map(fieldsOf);

function carryCacheMarker(from: Json, to: Json): Json {
  const point = blocksOf(from).findLast((block) => block.cachePoint);
  return !point || blocksOf(to).some((block) => block.cachePoint) ? to : { ...to, content: [...blocksOf(to), point] };
}

function rewrite({ raw }: Message, changes: readonly PartChange[]): Json {
  const blocks = rewriteBlocks(raw.content, changes, editBlock);
  // A cache point must follow something that can be cached. One that no longer does moves to the end.
  const canBeCached = (block?: Json): unknown => block && !block.cachePoint && !block.reasoningContent;
  const content = blocks.filter((block, at) => !block.cachePoint || canBeCached(blocks[at - 1]));
  return carryCacheMarker(raw, { ...raw, content });
}

export const bedrockConverse: Format = {
  name: 'bedrock-converse',
  listKey: () => 'messages',
  readHead(body) {
    const { tools } = fieldsOf(body.toolConfig);
    return {
      model: optionalString(body.modelId),
      system: textsOf([body.system].flat().map((block) => fieldsOf(fieldsOf(block).guardContent).text ?? block)),
      ...readTools(Array.isArray(tools) ? tools.filter((tool) => !tool?.cachePoint) : undefined),
      serverHeld: isServerHeld(fieldsOf(body.additionalModelRequestFields)),
    };
  },
  readMessage,
  rewrite,
  appendText(raw, text) {
    const blocks = blocksOf(raw);
    // Some models, Llama among them, refuse a message that holds both results and text.
    const holdsOnlyResults = blocks.every((block) => block.toolResult || block.cachePoint);
    return holdsOnlyResults ? appendToResult(bedrockConverse, raw, text) : { ...raw, content: [...blocks, { text }] };
  },
  carryCacheMarker,
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: [{ text }] }),
  exchange: ({ id: toolUseId, name, input }, text) => [
    { role: 'assistant', content: [{ toolUse: { toolUseId, name, input } }] },
    { role: 'user', content: [{ toolResult: { toolUseId, content: [{ text }] } }] },
  ],
  toolDefinition: (name, description, json) => ({ toolSpec: { name, description, inputSchema: { json } } }),
};
