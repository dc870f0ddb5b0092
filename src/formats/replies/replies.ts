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

/** The entries of a turn that are calls for the caller to answer. */
export function callEntriesOf({ callsKey, callIn, answeredBy }: ReplyFormat, turn: readonly Json[]): Json[] {
  const entries = turn.flatMap((message) => (callsKey ? objectsIn(message[callsKey]) : [message]));
  const answered = new Set<unknown>(entries.flatMap((entry) => answeredBy?.(entry) ?? []));
  return entries.filter((entry) => callIn(entry) && !answered.has(callIn(entry)?.id));
}

export const callsOf = (replies: ReplyFormat, turn: readonly Json[]): ToolCall[] =>
  callEntriesOf(replies, turn).flatMap((entry) => replies.callIn(entry) ?? []);
