import { ContextfoldError } from '../errors.ts';
import { aiSdk } from './ai-sdk.ts';
import { anthropic } from './anthropic.ts';
import { detectFormat } from './detect.ts';
import type { Format, FormatName, Json, Message, Transcript } from './format.ts';
import { asContents, gemini } from './gemini.ts';
import { openaiChat } from './openai-chat.ts';
import { openaiResponses } from './openai-responses.ts';
import { isObject, objectsAt, wrongShape } from './shape.ts';
import { withLoadedTools } from './tools.ts';

export const FORMATS: Readonly<Record<FormatName, Format>> = {
  anthropic,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
  'ai-sdk': aiSdk,
};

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

/** Reads a request body or a bare list of messages. Throws `invalid_request` with the path of a wrong shape. */
export function readTranscript(request: unknown, name?: FormatName): Transcript {
  const isBare = Array.isArray(request);
  if (!isBare && !isObject(request)) throw wrongShape('', 'a request body or an array of messages', request);
  const body = isBare ? { messages: request } : request;
  const format = FORMATS[name ?? detectFormat(body)];
  const listKey = isBare ? '' : format.listKey(body);
  const list = isBare ? objectsAt(request, '') : listOf(body, listKey, format);
  const head = format.readHead(isBare ? {} : body);
  const messages: Message[] = [];
  for (const [index, raw] of list.entries()) {
    messages.push(withLoadedTools(format.readMessage(raw, `${listKey}[${index}]`, messages.at(-1)), head));
  }
  return {
    ...head,
    format,
    listKey,
    messages,
    withMessages: (others) => (isBare ? others : { ...body, [listKey]: others }),
  };
}
