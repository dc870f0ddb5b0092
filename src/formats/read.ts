import { ContextfoldError } from '../errors.ts';
import { derived } from '../json/derived.ts';
import { aiSdk } from './ai-sdk.ts';
import { aiSdkUi } from './ai-sdk-ui.ts';
import { anthropic } from './anthropic.ts';
import { bedrockConverse } from './bedrock-converse.ts';
import { detectFormat } from './detect.ts';
import {
  FORMAT_NAMES,
  type Format,
  type FormatName,
  type Json,
  type Message,
  type Part,
  type Transcript,
} from './format.ts';
import { asContents, gemini } from './gemini.ts';
import { langchain } from './langchain.ts';
import { ollama } from './ollama.ts';
import { openaiChat } from './openai-chat.ts';
import { openaiResponses } from './openai-responses.ts';
import { isObject, objectsAt, wrongShape } from './shape.ts';
import { withLoadedTools } from './tools.ts';
import { uniform } from './uniform.ts';

export const FORMATS: Readonly<Record<FormatName, Format>> = {
  anthropic,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
  'ai-sdk': aiSdk,
  'ai-sdk-ui': aiSdkUi,
  'bedrock-converse': bedrockConverse,
  ollama,
  langchain,
};

/** A message of many small parts takes far more memory than the item cache reckons for its text. */
const MOST_KEPT_PARTS = 8;

function listOf(body: Json, key: string, format: Format): readonly Json[] {
  const list = body[key];
  if (list === undefined) {
    // A Responses request that goes on from a stored one, or from a stored prompt, needs no input.
    if (format === openaiResponses && (body.previous_response_id || body.conversation || body.prompt)) return [];
    const message = 'missing; a request lists its messages in `messages`, `input`, `contents` or `prompt`';
    throw new ContextfoldError('invalid_request', message, { path: key });
  }
  if (key !== 'messages' && typeof list === 'string') return [format.textMessage('user', list)];
  return objectsAt(key === 'contents' ? asContents(list) : list, key, 'an array');
}

/** Unknown blocks pass through. Messages that hold nothing else are in a format that we do not know. */
function refuseUnknown(messages: readonly Message[], listKey: string): void {
  const isUnknown = ({ kind, anchors, supersedes, media }: Part): unknown =>
    kind === 'other' && anchors && !supersedes && !media;
  const spoken = messages.filter(({ role, parts }) => role !== 'system' && parts.length);
  // Version 4 of the AI SDK keeps calls and results beside plain text, in a field that no format reads.
  const hidesResults = messages.some(({ raw }) => raw.toolInvocations);
  if (!hidesResults && !(spoken.length && spoken.every(({ parts }) => parts.every(isUnknown)))) return;
  const message = `these messages are in none of the known formats: ${FORMAT_NAMES.join(', ')}`;
  throw new ContextfoldError('invalid_request', message, { path: listKey });
}

/** A message that the last request held too, and that the item cache still has, is not read again. */
function readMessages(list: readonly Json[], format: Format, pathOf: (index: number) => string): Message[] {
  let previous: Message | undefined;
  return list.map((raw, index) => {
    const known = format.readsPrevious ? undefined : derived.get(raw);
    if (known?.format === format) return known.message as Message;
    previous = format.readMessage(raw, pathOf(index), previous);
    const message = uniform(previous);
    if (known && message.parts.length <= MOST_KEPT_PARTS) {
      known.format = format;
      known.message = message;
    }
    return message;
  });
}

/** Reads a request body or a bare list of messages. Throws `invalid_request` with the path of a wrong shape. */
export function readTranscript(request: unknown, name?: FormatName): Transcript {
  const isBare = Array.isArray(request);
  if (!isBare && !isObject(request)) throw wrongShape('', 'a request body or an array of messages', request);
  const body = isBare ? { messages: request } : request;
  const format = FORMATS[name ?? detectFormat(body)];
  const listKey = isBare ? '' : format.listKey(body);
  const list = isBare ? objectsAt(request, '') : listOf(body, listKey, format);
  const head = format.readHead(body);
  const split = format.split?.(list, body, listKey);
  const pathOf = (index: number): string => `${listKey}[${split?.origins[index] ?? index}]`;
  const messages = readMessages(split?.messages ?? list, format, pathOf).map((message) =>
    withLoadedTools(message, head),
  );
  if (!name && (isBare || listKey === 'messages')) refuseUnknown(messages, listKey);
  return {
    format,
    ...head,
    listKey,
    messages,
    split,
    withMessages(others) {
      const joined = split?.join(others) ?? others;
      return isBare ? joined : { ...body, [listKey]: joined };
    },
  };
}
