// Builds a Chat Completions request from a conversation whose calls have no ids, and are answered in order.
import type { Json } from '../../formats/format.ts';
import type { Source } from './log.ts';

export type Turn = Source &
  (
    | { readonly role: 'system' | 'user' | 'assistant'; readonly content: string | readonly Json[] }
    /** `call` is an element of `tool_calls`, without its id. */
    | { readonly role: 'call'; readonly call: Json }
    | { readonly role: 'result'; readonly content: string }
  );

interface ChatMessage extends Json {
  role: string;
  content: unknown;
  tool_calls?: Json[];
}

export function chatMessages(turns: readonly Turn[]): { messages: Json[]; sources: Source[] } {
  const messages: ChatMessage[] = [];
  const sources: Source[] = [];
  const unanswered: string[] = [];
  let calls = 0;
  const add = (message: ChatMessage, source: Source): void => {
    messages.push(message);
    sources.push(source);
  };

  for (const turn of turns) {
    const last = messages.at(-1);
    if (turn.role === 'result') {
      if (unanswered.length > 0) add({ role: 'tool', tool_call_id: unanswered.shift(), content: turn.content }, turn);
      else if (last?.role === 'tool') last.content = `${last.content}\n\n${turn.content}`.trimStart();
      // The call is then in the text of the reply, and a model that calls tools in text reads results as the user's.
      else add({ role: 'user', content: turn.content }, turn);
      continue;
    }
    const extendsReply = turn.role === 'call' && last?.role === 'assistant';
    if (!extendsReply) {
      for (const id of unanswered.splice(0)) add({ role: 'tool', tool_call_id: id, content: '' }, turn);
      add(
        turn.role === 'call' ? { role: 'assistant', content: null } : { role: turn.role, content: turn.content },
        turn,
      );
    }
    if (turn.role === 'call') {
      const id = `call_${++calls}`;
      const reply = messages[messages.length - 1];
      reply.tool_calls ??= [];
      reply.tool_calls.push({ id, ...turn.call });
      unanswered.push(id);
    }
  }
  return { messages, sources };
}
