import { undecodedAt } from '../json/undecoded.ts';
import {
  appendToResult,
  callPart,
  mediaPart,
  opaquePart,
  readStructured,
  rewriteBlocks,
  sealedTokens,
  textsOf,
} from './blocks.ts';
import type { Format, Json, Media, Message, Part, PartChange } from './format.ts';
import { isServerHeld } from './guards.ts';
import { media } from './media.ts';
import { isObject, objectAt, objectsAt, objectsIn, optionalString, stringAt, without, wrongRole } from './shape.ts';
import { readTools } from './tools.ts';

function mediaOf(block: Json): Media | undefined {
  // The API takes every field in camel case and in snake case.
  const blob = block.inlineData ?? block.inline_data ?? block.fileData ?? block.file_data;
  return isObject(blob) ? media(blob.mimeType ?? blob.mime_type, undecodedAt(blob, 'data')) : undefined;
}

/** The field of a response such as `{ output: "…" }`, which is text in an object's clothes. */
function soleTextKey(response: unknown): string | undefined {
  const entries = isObject(response) ? Object.entries(response) : [];
  return entries.length === 1 && typeof entries[0][1] === 'string' ? entries[0][0] : undefined;
}

function readResponse({ id, name, response, parts, willContinue }: Json, slot: number, path: string): Part {
  const key = soleTextKey(response);
  const found = objectsIn(parts).flatMap((block) => mediaOf(block) ?? []);
  return {
    kind: 'result',
    slot,
    id: optionalString(id) ?? stringAt(name, `${path}.name`),
    ...(key === undefined ? readStructured(response, path) : { text: (response as Json)[key] as string }),
    failed: isObject(response) && Boolean(response.error),
    running: willContinue === true,
    media: found.length ? found : undefined,
  };
}

function readPart(block: Json, slot: number, kind: 'user' | 'assistant' | 'system', path: string): Part {
  if (block.text !== undefined) {
    return { kind: block.thought ? 'thinking' : kind, slot, text: stringAt(block.text, `${path}.text`) };
  }
  const call = block.functionCall ?? block.function_call;
  if (call) {
    const { id, name, args } = objectAt(call, `${path}.functionCall`);
    const tool = stringAt(name, `${path}.functionCall.name`);
    return callPart(optionalString(id) ?? tool, tool, args ?? {}, slot, path);
  }
  const response = block.functionResponse ?? block.function_response;
  if (response) return readResponse(objectAt(response, `${path}.functionResponse`), slot, `${path}.functionResponse`);
  const found = mediaOf(block);
  const ranOnServer = block.executableCode ?? block.codeExecutionResult ?? block.toolCall ?? block.toolResponse;
  return found ? mediaPart(found, slot) : opaquePart(block, slot, path, !ranOnServer);
}

/** Ids are optional, and some clients give one to the response alone. A response that matches none pairs by name. */
function paired(parts: readonly Part[], blocks: readonly Json[], previous: Message | undefined): Part[] {
  const ids = new Set(parts.map(({ id }) => id));
  const calls = previous?.parts.filter(({ kind }) => kind === 'call') ?? [];
  const known = new Set(calls.map(({ id }) => id));
  // For each name, the calls that no response names by id, the first one last.
  const waiting = new Map<unknown, Part[]>(calls.map(({ tool }) => [tool, []]));
  for (const call of calls.reverse()) if (!ids.has(call.id)) waiting.get(call.tool)?.push(call);
  return parts.map((part, slot) => {
    if (part.kind !== 'result' || known.has(part.id)) return part;
    const { name } = (blocks[slot].functionResponse ?? blocks[slot].function_response) as Json;
    return { ...part, id: waiting.get(name)?.pop()?.id ?? part.id };
  });
}

function readMessage(raw: Json, path: string, previous?: Message): Message {
  const named = raw.role || 'user';
  const role = named === 'function' || named === 'tool' ? 'user' : named;
  if (role !== 'user' && role !== 'model' && role !== 'system') throw wrongRole(path, 'user, model');
  const blocks = objectsAt(isObject(raw.parts) ? [raw.parts] : raw.parts, `${path}.parts`, 'an array');
  const parts = blocks.map((block, slot) => {
    const part = readPart(block, slot, role === 'model' ? 'assistant' : role, `${path}.parts[${slot}]`);
    const signature = block.thoughtSignature ?? block.thought_signature;
    return signature ? { ...part, signed: true, hiddenTokens: sealedTokens(signature, '') } : part;
  });
  return { role, parts: paired(parts, blocks, previous), raw };
}

/** The SDK also takes one message without a list, or just the parts or strings of one. */
export function asContents(contents: unknown): unknown {
  if (!isObject(contents) && !Array.isArray(contents)) return contents;
  const list: unknown[] = [contents].flat();
  const isPart = (entry: unknown): boolean =>
    typeof entry === 'string' || (isObject(entry) && !('parts' in entry) && !('role' in entry));
  if (!list.length || !list.every(isPart)) return list;
  return [{ role: 'user', parts: list.map((entry) => (typeof entry === 'string' ? { text: entry } : entry)) }];
}

function editPart(block: Json, { part, text, dropMedia }: PartChange): Json {
  if (part.kind === 'media') return { text };
  if (part.kind !== 'result') return { ...without(block, 'thoughtSignature', 'thought_signature'), text };
  const field = block.functionResponse ? 'functionResponse' : 'function_response';
  const answer = block[field] as Json;
  const response = { [soleTextKey(answer.response) ?? (part.failed ? 'error' : 'output')]: text };
  return { ...block, [field]: { ...(dropMedia ? without(answer, 'parts') : answer), response } };
}

export const gemini: Format = {
  name: 'gemini',
  listKey: () => 'contents',
  readHead(body) {
    // The SDK's parameters hold in `config` what the wire format holds at the top.
    const fields = isObject(body.config) ? body.config : body;
    const instruction = fields.systemInstruction ?? fields.system_instruction;
    return {
      model: optionalString(body.model),
      system: textsOf(isObject(instruction) ? (instruction.parts ?? instruction) : instruction),
      ...readTools(fields.tools),
      serverHeld: isServerHeld(fields),
    };
  },
  readsPrevious: true,
  readMessage,
  rewrite: ({ raw }, changes) => ({ ...raw, parts: rewriteBlocks([raw.parts].flat(), changes, editPart) }),
  appendText(raw, text) {
    const parts = [raw.parts as Json].flat();
    const last = parts.at(-1);
    // The model may answer text in a turn of responses with silence.
    const isResponse = last?.functionResponse ?? last?.function_response;
    return isResponse ? appendToResult(gemini, raw, text) : { ...raw, parts: [...parts, { text }] };
  },
  textMessage: (role, text) => ({ role, parts: [{ text }] }),
  toolDefinition: (name, description, parameters) => ({ functionDeclarations: [{ name, description, parameters }] }),
};
