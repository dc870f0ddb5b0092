import { o200k } from '../tokens/o200k.ts';
import { Conversation } from './conversation.ts';
import type { ConversationOptions } from './options.ts';

export * from './exports.ts';

/**
 * Opens the conversation that a store holds. The first append creates it.
 *
 * @example
 * const chat = openConversation({ store: memoryStore(), budget: 32_000 });
 * await chat.append([{ role: 'user', content: 'Hello' }]);
 * const { body } = await chat.prepare();
 */
export function openConversation(options: ConversationOptions): Conversation {
  return new Conversation(o200k, options);
}
