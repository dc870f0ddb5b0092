import type { FormatName, Json } from '../format.ts';
import { objectsIn } from '../shape.ts';
import { aiSdkReplies } from './ai-sdk.ts';
import { anthropicReplies } from './anthropic.ts';
import { bedrockReplies } from './bedrock-converse.ts';
import { geminiReplies } from './gemini.ts';
import { ollamaReplies } from './ollama.ts';
import { chatReplies } from './openai-chat.ts';
import { responsesReplies } from './openai-responses.ts';
import type { ReplyFormat, ToolCall } from './reply-format.ts';

/** The formats in which a provider replies. */
export const REPLY_FORMATS: Partial<Record<FormatName, ReplyFormat>> = {
  anthropic: anthropicReplies,
  'openai-chat': chatReplies,
  'openai-responses': responsesReplies,
  gemini: geminiReplies,
  'bedrock-converse': bedrockReplies,
  ollama: ollamaReplies,
  'ai-sdk': aiSdkReplies,
};

/** The entries of a turn among which its calls are. */
export const entriesOf = ({ callsKey }: ReplyFormat, turn: readonly Json[]): Json[] =>
  turn.flatMap((message) => (callsKey ? objectsIn(message[callsKey]) : [message]));

export const callsOf = (replies: ReplyFormat, turn: readonly Json[]): ToolCall[] =>
  entriesOf(replies, turn).flatMap((entry) => replies.callIn(entry) ?? []);
