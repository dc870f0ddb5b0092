import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, optionalString, without } from '../shape.ts';
import { geminiAttaching } from './attachments.ts';
import { CallFilter, joinBlocks, Paragraphs } from './joining.ts';
import { type ReplyFormat, type StreamAssembler, type StreamJoiner, takesOneMore } from './reply-format.ts';

const candidateOf = (reply: Json): Json => objectsIn(reply.candidates)[0] ?? {};
const partsOf = (reply: Json): Json[] => objectsIn(fieldsOf(candidateOf(reply).content).parts);

/** Requests may spell each field in camel case or in snake case. */
const fieldOf = (holder: unknown, name: string): unknown =>
  fieldsOf(holder)[name] ?? fieldsOf(holder)[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];

const callIn: ReplyFormat['callIn'] = (part) => {
  const call = fieldOf(part, 'functionCall');
  const { id, name, args } = fieldsOf(call);
  return call ? { id: optionalString(id), name: nameOf(name), input: args } : undefined;
};

/** A content must have a part, so an empty one stands in, as in Gemini's own last chunks. */
function withParts(reply: Json, parts: readonly Json[], candidate = candidateOf(reply)): Json {
  const content = { role: 'model', ...fieldsOf(candidate.content), parts: parts.length ? parts : [{ text: '' }] };
  return { ...reply, candidates: [{ ...candidate, content }] };
}

function withTool(body: Json, definition: Json): Json | undefined {
  const calling = fieldOf(fieldOf(body, 'toolConfig'), 'functionCallingConfig');
  const isSingle = (fieldOf(fieldOf(body, 'generationConfig'), 'candidateCount') ?? 1) === 1;
  const tools = objectsIn([body.tools].flat());
  // Several models refuse functions beside their built-in tools, and Vertex AI wants all functions in one entry.
  const at = tools.findLastIndex((tool) => objectsIn(fieldOf(tool, 'functionDeclarations')).length);
  if (!isSingle || fieldOf(calling, 'streamFunctionCallArguments')) return undefined;
  if (!takesOneMore(tools.flatMap((tool) => objectsIn(fieldOf(tool, 'functionDeclarations'))))) return undefined;
  const key = tools[at].functionDeclarations ? 'functionDeclarations' : 'function_declarations';
  const declarations = [...objectsIn(tools[at][key]), ...objectsIn(definition.functionDeclarations)];
  return { ...body, tools: tools.with(at, { ...tools[at], [key]: declarations }) };
}

function assembler(): StreamAssembler {
  const parts: Json[] = [];
  const isPlain = (part?: Json): part is Json => typeof part?.text === 'string' && !part.thoughtSignature;
  let finishReason: unknown;
  return {
    add(event) {
      finishReason = candidateOf(event).finishReason ?? finishReason;
      for (const part of partsOf(event)) {
        const last = parts.at(-1);
        if (isPlain(last) && isPlain(part) && last.thought === part.thought) last.text = `${last.text}${part.text}`;
        else parts.push({ ...part });
      }
    },
    reply: () => withParts({}, parts, { finishReason }),
  };
}

function joiner(tool: string): StreamJoiner {
  const paragraphs = new Paragraphs();
  let calls = new CallFilter();
  return {
    relay(event) {
      const candidate = candidateOf(event);
      const given = partsOf(event);
      if (!given.length) return [event];
      const parts = calls
        .filter(given, callIn, tool)
        .map((part) => (part.thought ? part : paragraphs.part(part, 'text')));
      if (!calls.hasHidden) return [withParts(event, parts)];
      // The end of this reply may never be shown, so it is set apart from what came with it.
      const open = without(candidate, 'finishReason', 'finishMessage');
      return [
        ...(parts.some((part) => part.text !== '') ? [withParts(without(event, 'usageMetadata'), parts, open)] : []),
        ...(candidate.finishReason ? [withParts(event, [])] : []),
      ];
    },
    nextReply() {
      paragraphs.nextReply();
      calls = new CallFilter();
    },
  };
}

export const geminiReplies: ReplyFormat = {
  ...geminiAttaching,
  withTool,
  turnOf(reply) {
    const parts = partsOf(reply).filter((part) => part.text !== '' || part.thoughtSignature);
    return parts.length ? [{ role: 'model', parts }] : [];
  },
  callsKey: 'parts',
  callIn,
  isComplete: (reply) => candidateOf(reply).finishReason === 'STOP',
  withoutTool: (reply, tool) => withParts(reply, new CallFilter().filter(partsOf(reply), callIn, tool)),
  joined: (earlier, later) =>
    withParts(
      later,
      joinBlocks(partsOf(earlier), partsOf(later), (part) => part.thought),
    ),
  resultMessage: ({ id, name }, output, parts = []) => ({
    role: 'user',
    parts: [
      { functionResponse: { ...(id && { id }), name, response: { output }, ...(parts.length > 0 && { parts }) } },
    ],
  }),
  resultsKey: 'parts',
  assembler,
  isClosing: (event) => typeof event !== 'string' && Boolean(candidateOf(event).finishReason),
  isLast: () => false,
  joiner,
  // Gemini breaks off a stream with bare JSON, and its SDKs would take an event that holds an error for an empty chunk.
  errorEvent: (error) => JSON.stringify({ error: { code: 500, status: 'INTERNAL', ...error } }),
};
