import {
  asTextBlock,
  callPart,
  citablePart,
  isCitable,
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
import { CLAUDE_IMAGE_CAP, image, media } from './media.ts';
import { isObject, nameOf, objectsAt, optionalString, stringAt, without, wrongRole } from './shape.ts';

type TextKind = 'system' | 'user' | 'assistant';

function mediaOf(block: Json): Media | undefined {
  const source = isObject(block.source) ? block.source : {};
  if (block.type === 'image') return image(source.data, CLAUDE_IMAGE_CAP);
  if (block.type === 'search_result') return textDocument([block.title, block.source], block.content);
  if (block.type !== 'document') return undefined;
  if (source.type !== 'text' && source.type !== 'content') return media('application/pdf', source.data, 0);
  return textDocument([block.title, block.context], source.data ?? source.content);
}

function textDocument(headings: unknown[], content: unknown): Media {
  return { label: 'document', tokens: 0, text: [...textsOf(headings), ...textsOf(content)].join('\n') };
}

function readResult(block: Json, slot: number, path: string): Part {
  const { content } = block;
  const entries = Array.isArray(content) ? content.filter(isObject) : [];
  // A tool reference loads a deferred tool.
  const anchors = entries.some((entry) => entry.type === 'tool_reference' || isCitable(entry));
  return {
    kind: 'result',
    slot,
    id: stringAt(block.tool_use_id, `${path}.tool_use_id`),
    ...readResultContent(content, `${path}.content`, mediaOf),
    failed: block.is_error === true,
    running: block.status === 'running',
    // A search result may not share a list with text.
    fixed: anchors || entries.some(({ type }) => type !== 'text' && type !== 'image' && type !== 'document'),
    anchors,
  };
}

function readBlock(block: Json, slot: number, kind: TextKind, path: string): Part {
  const type = stringAt(block.type, `${path}.type`);
  switch (type) {
    case 'text':
      return { kind, slot, text: stringAt(block.text, `${path}.text`), anchors: kind === 'system' };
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
      // A call from the server's own code belongs to a run that is still open, during which only results may be sent.
      return isObject(block.caller) && block.caller.type !== 'direct' && type === 'tool_use'
        ? { ...part, anchors: true }
        : part;
    }
    case 'tool_result':
      return readResult(block, slot, path);
    case 'compaction':
      // One without content is a compaction that failed, and stands for nothing.
      return { ...opaquePart(block, slot, path, true), supersedes: Boolean(block.content) };
  }
  if (type.endsWith('_tool_result')) {
    const hiddenTokens = opaqueTokens(block, path);
    const fetched = isObject(block.content) ? block.content.content : undefined;
    const anchors = type === 'tool_search_tool_result' || isCitable(fetched);
    return {
      kind: 'result',
      slot,
      text: '',
      id: optionalString(block.tool_use_id),
      fixed: true,
      anchors,
      hiddenTokens,
    };
  }
  const found = mediaOf(block);
  if (!found) return opaquePart(block, slot, path, true);
  return isCitable(block) ? citablePart(found, slot) : mediaPart(found, slot);
}

function readMessage(raw: Json, path: string): Message {
  const { role: kind, content } = raw;
  if (kind !== 'user' && kind !== 'assistant' && kind !== 'system') throw wrongRole(path, 'user, assistant, system');
  const parts: Part[] =
    typeof content === 'string'
      ? [{ kind, slot: -1, text: content, anchors: kind === 'system' }]
      : objectsAt(content, `${path}.content`).map((block, i) => readBlock(block, i, kind, `${path}.content[${i}]`));
  return { role: kind === 'assistant' ? 'model' : kind, parts, raw };
}

function editBlock(block: Json, change: PartChange): Json {
  if (change.part.kind === 'result') return { ...block, content: writeResultContent(block.content, change, mediaOf) };
  return without(asTextBlock(block, change.text), 'citations');
}

/** Clearing old thinking leaves the history ours to fold. Any other server-side edit does not. */
function editsHistory(management: unknown): boolean {
  const edits = isObject(management) ? management.edits : undefined;
  return Array.isArray(edits) && edits.some((edit) => !nameOf(edit?.type).startsWith('clear_thinking'));
}

export const anthropic: Format = {
  name: 'anthropic',
  listKey: () => 'messages',
  readHead: (body) => ({
    model: optionalString(body.model),
    system: textsOf(body.system),
    tools: body.tools,
    serverHeld: Boolean(body.thread) || editsHistory(body.context_management),
    asksForSummary: Boolean(body.compaction),
  }),
  readMessage,
  rewrite: ({ raw }, changes) => ({
    ...raw,
    content: typeof raw.content === 'string' ? changes[0].text : rewriteBlocks(raw.content, changes, editBlock),
  }),
  carryCacheMarker,
  textMessage: (role, text) => ({ role: role === 'model' ? 'assistant' : role, content: text }),
  toolDefinition: (name, description, parameters) => ({ name, description, input_schema: parameters }),
};
