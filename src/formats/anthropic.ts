import { undecodedAt } from '../json/undecoded.ts';
import {
  appendBlock,
  asTextBlock,
  attachedPart,
  callPart,
  opaquePart,
  opaqueTokens,
  readResultContent,
  rewriteBlocks,
  sealedTokens,
  textDocument,
  textsOf,
  writeResultContent,
} from './blocks.ts';
import { carryCacheMarker } from './cache-markers.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { isCalledByCode, isCitable, isServerHeld, toolsLoadedBy, withSystemFields } from './guards.ts';
import { image, media } from './media.ts';
import { fieldsOf, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';
import { readTools } from './tools.ts';

type TextKind = 'system' | 'user' | 'assistant';

export function mediaOf(block: Json): Media | undefined {
  const source = fieldsOf(block.source);
  if (block.type === 'image') return image(undecodedAt(source, 'data'));
  if (block.type === 'search_result') return textDocument([block.title, block.source], block.content);
  if (block.type !== 'document') return undefined;
  if (source.type !== 'text' && source.type !== 'content') return media('application/pdf', undecodedAt(source, 'data'));
  return textDocument([block.title, block.context], source.data ?? source.content);
}

function readResult(block: Json, slot: number, path: string): Part {
  const content = readResultContent(block.content, `${path}.content`, mediaOf);
  return {
    kind: 'result',
    slot,
    id: stringAt(block.tool_use_id, `${path}.tool_use_id`),
    ...content,
    failed: block.is_error === true || block.status === 'failed',
    running: block.status === 'running',
    // A block that we do not read, such as a browser's state, may not be allowed beside new text.
    fixed: content.fixed || Boolean(content.hiddenTokens),
  };
}

export function readBlock(block: Json, slot: number, kind: TextKind, path: string): Part {
  const type = stringAt(block.type, `${path}.type`);
  switch (type) {
    case 'text':
      return { kind, slot, text: stringAt(block.text, `${path}.text`) };
    case 'thinking':
    case 'redacted_thinking': {
      const text = optionalString(block.thinking) ?? '';
      const sealed = block.signature ?? block.data;
      return { kind: 'thinking', slot, text, signed: Boolean(sealed), hiddenTokens: sealedTokens(sealed, text) };
    }
    case 'tool_use':
    case 'server_tool_use':
    case 'mcp_tool_use': {
      const [id, name] = [stringAt(block.id, `${path}.id`), stringAt(block.name, `${path}.name`)];
      const part = callPart(id, name, block.input, slot, path);
      return type === 'tool_use' && isCalledByCode(block) ? { ...part, anchors: true } : part;
    }
    case 'tool_result':
      return readResult(block, slot, path);
    case 'compaction':
      // One without content is a compaction that failed, and stands for nothing.
      return { ...opaquePart(block, slot, path, true), supersedes: Boolean(block.content) };
  }
  if (type.endsWith('_tool_result')) {
    const hiddenTokens = opaqueTokens(block, path);
    const { content: fetched, tool_references: references } = fieldsOf(block.content);
    const anchors = type === 'tool_search_tool_result' || isCitable(fetched);
    return {
      kind: 'result',
      slot,
      text: '',
      id: optionalString(block.tool_use_id),
      fixed: true,
      anchors,
      loads: toolsLoadedBy(references),
      hiddenTokens,
    };
  }
  return attachedPart(block, slot, path, mediaOf(block));
}

function readMessage(raw: Json, path: string): Message {
  const { role: kind } = raw;
  // A system message may do nothing but change a setting.
  const content = raw.content ?? (kind === 'system' && raw.output_config ? '' : raw.content);
  if (kind !== 'user' && kind !== 'assistant' && kind !== 'system') throw wrongRole(path, 'user, assistant, system');
  const parts: Part[] =
    typeof content === 'string'
      ? [{ kind, slot: -1, text: content }]
      : objectsAt(content, `${path}.content`).map((block, i) => readBlock(block, i, kind, `${path}.content[${i}]`));
  return withSystemFields({ role: kind === 'assistant' ? 'model' : kind, parts, raw }, raw);
}

function editBlock(block: Json, change: PartChange): Json {
  if (change.part.kind === 'result') return { ...block, content: writeResultContent(block.content, change, mediaOf) };
  return without(asTextBlock(block, change.text), 'citations');
}

/** Claude Code's first system block, which changes with each request. Anthropic takes it as a header, not as prompt. */
const BILLING_HEADER = /^x-anthropic-billing-header:.*$/;

export const anthropic: Format = {
  name: 'anthropic',
  listKey: () => 'messages',
  readHead: (body) => ({
    model: optionalString(body.model),
    system: textsOf(body.system).filter((text) => !BILLING_HEADER.test(text)),
    ...readTools(body.tools),
    serverHeld: isServerHeld(body),
    asksForSummary: Boolean(body.compaction),
  }),
  readMessage,
  rewrite: ({ raw }, changes) => ({
    ...raw,
    content: typeof raw.content === 'string' ? changes[0].text : rewriteBlocks(raw.content, changes, editBlock),
  }),
  appendText: appendBlock,
  carryCacheMarker,
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: text }),
  exchange: (call, content) => [
    { role: 'assistant', content: [{ type: 'tool_use', ...call }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content }] },
  ],
  toolDefinition: (name, description, parameters) => ({ name, description, input_schema: parameters }),
};
