import type { FormatName, Json } from './format.ts';
import { isLangChainMessage } from './langchain-forms.ts';
import { fieldsOf, isObject, nameOf } from './shape.ts';

const BLOCK_TYPES: readonly (readonly [RegExp, FormatName])[] = [
  [/^(tool-|reasoning)/, 'ai-sdk'],
  [/^(input_(text|image|file)|output_text)$/, 'openai-responses'],
  [/^(image_url|input_audio|refusal)$/, 'openai-chat'],
  [/(tool_use|tool_result|thinking)$|^(document|search_result|compaction)$/, 'anthropic'],
];

const CONVERSE_BLOCKS = /^(text|image|document|video|audio|tool(Use|Result)|cachePoint|searchResult|\w+Content)$/;

function blockFormat(block: unknown): FormatName | undefined {
  if (!isObject(block)) return undefined;
  if (block.providerOptions) return 'ai-sdk';
  if (block.type === undefined)
    return Object.keys(block).some((key) => CONVERSE_BLOCKS.test(key)) ? 'bedrock-converse' : undefined;
  if (block.type === 'text') return undefined;
  if (block.type === 'image') return 'source' in block ? 'anthropic' : 'ai-sdk';
  if (block.type === 'file') return 'file' in block ? 'openai-chat' : 'ai-sdk';
  return BLOCK_TYPES.find(([pattern]) => pattern.test(nameOf(block.type)))?.[1];
}

/** Ollama's messages look like Chat's, but a call has no `type` and its arguments are an object. */
function isOllamaMessage({ content, tool_calls, tool_name, tool_call_id, images, thinking }: Json): boolean {
  if (Array.isArray(content)) return false;
  if (Array.isArray(tool_calls) && tool_calls.length) {
    const call = fieldsOf(tool_calls[0]);
    return isObject(fieldsOf(call.function).arguments) && !(call.id && call.type);
  }
  const hasImages = Array.isArray(images) && images.length > 0 && !images[0]?.type;
  return hasImages || typeof thinking === 'string' || Boolean(tool_name && !tool_call_id);
}

/** The format that a message can only belong to. Plain text reads the same in most, and settles nothing. */
export function messageFormat(message: unknown): FormatName | undefined {
  if (!isObject(message)) return undefined;
  const { role, content, parts } = message;
  if (parts && content === undefined)
    return Array.isArray(parts) && (parts[0]?.type || (!parts.length && message.id)) ? 'ai-sdk-ui' : 'gemini';
  if (Array.isArray(parts) && parts.some((part) => nameOf(part?.type).startsWith('tool-'))) return 'ai-sdk-ui';
  if (isLangChainMessage(message)) return 'langchain';
  if (message.providerOptions) return 'ai-sdk';
  if (role === 'system' && (message.output_config || message.clear_at)) return 'anthropic';
  if (role === undefined) return typeof message.type === 'string' ? 'openai-responses' : undefined;
  if (isOllamaMessage(message)) return 'ollama';
  const isChat = message.tool_calls || message.tool_call_id || message.function_call || message.reasoning_content;
  if (isChat || message.reasoning_details) return 'openai-chat';
  return Array.isArray(content) ? content.map(blockFormat).find(Boolean) : undefined;
}

export function detectFormat(body: Json): FormatName {
  const { messages } = body;
  if (messages === undefined) {
    if (body.contents !== undefined) return 'gemini';
    if (body.input !== undefined || body.previous_response_id || body.conversation) return 'openai-responses';
    // A prompt that is an object names one that OpenAI stores.
    if (body.prompt !== undefined) return isObject(body.prompt) ? 'openai-responses' : 'ai-sdk';
  }
  if (!Array.isArray(messages)) return 'openai-chat';
  const found = messages.map(messageFormat).filter((name) => name !== undefined);
  // LangChain's messages may stand among Chat's, and hold any provider's blocks.
  if (found.includes('langchain')) return 'langchain';
  const firstCall = messages.find((message) => message?.tool_calls?.length);
  if (messageFormat(firstCall) === 'ollama') return 'ollama';
  // Some Chat servers return blocks that look like Claude's, so Chat's own fields decide first.
  if (messages.some((message) => message?.tool_call_id)) return 'openai-chat';
  if (found.length) return found[0];
  const hasOllamaFields = body.keep_alive !== undefined || body.think !== undefined || fieldsOf(body.options).num_ctx;
  if (hasOllamaFields && !messages.some((message) => Array.isArray(message?.content))) return 'ollama';
  const hasChatRole = messages.some((message) => /^(developer|tool|function)$/.test(nameOf(message?.role)));
  if (hasChatRole || messages[0]?.role === 'system') return 'openai-chat';
  return body.system !== undefined || nameOf(body.model).startsWith('claude') ? 'anthropic' : 'openai-chat';
}
