import { estimator } from '../tokens/estimate.ts';
import { Conversation } from './conversation.ts';
import type { ConversationOptions } from './options.ts';

export * from './exports.ts';

/** Like `openConversation` of `contextfold/conversation`, but it estimates tokens and so needs no vocabulary. */
export function openConversation(options: ConversationOptions): Conversation {
  return new Conversation(estimator, options);
}
