import type { FormatName, Json } from './format.ts';
import { isObject, nameOf } from './shape.ts';

const BLOCK_TYPES: readonly (readonly [RegExp, FormatName])[] = [
  [/^(tool-|reasoning)/, 'ai-sdk'],
  [/^(input_(text|image|file)|output_text)$/, 'openai-responses'],
  [/^(image_url|input_audio|refusal)$/, 'openai-chat'],
  [/(tool_use|tool_result|thinking)$|^(document|search_result|compaction)$/, 'anthropic'],
];

function blockFormat(block: unknown): FormatName | undefined {
  if (!isObject(block)) return undefined;
  if (block.providerOptions) return 'ai-sdk';
  if (block.type === 'text') return undefined;
  if (block.type === 'image') return 'source' in block ? 'anthropic' : 'ai-sdk';
  if (block.type === 'file') return 'file' in block ? 'openai-chat' : 'ai-sdk';
  return BLOCK_TYPES.find(([pattern]) => pattern.test(nameOf(block.type)))?.[1];
}

/** The format that a message can only belong to. Plain text reads the same in most, and settles nothing. */
export function messageFormat(message: unknown): FormatName | undefined {
  if (!isObject(message)) return undefined;
  const { role, content, parts } = message;
  if (parts && content === undefined) return Array.isArray(parts) && parts[0]?.type ? 'ai-sdk' : 'gemini';
  if (message.providerOptions) return 'ai-sdk';
  if (role === 'system' && (message.output_config || message.clear_at)) return 'anthropic';
  if (role === undefined) return typeof message.type === 'string' ? 'openai-responses' : undefined;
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
  // Some Chat servers return blocks that look like Claude's, so Chat's own fields decide first.
  if (messages.some((message) => message?.tool_call_id)) return 'openai-chat';
  for (const message of messages) {
    const found = messageFormat(message);
    if (found) return found;
  }
  const hasChatRole = messages.some((message) => /^(developer|tool|function)$/.test(nameOf(message?.role)));
  if (hasChatRole || messages[0]?.role === 'system') return 'openai-chat';
  return body.system !== undefined || nameOf(body.model).startsWith('claude') ? 'anthropic' : 'openai-chat';
}
