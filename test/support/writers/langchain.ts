import { anthropic } from './anthropic.ts';
import { only } from './shared.ts';

const TYPES = { system: 'system', user: 'human', assistant: 'ai' };

/** Plain message objects that hold Claude's blocks, as LangChain's Anthropic model returns them. */
export function langchain({ role, blocks, extra }, state) {
  const contentOf = (some) => anthropic({ role, blocks: some }, state)[0].content;
  const answers = only('result', blocks).map((block) => ({
    type: 'tool',
    tool_call_id: block.id,
    content: contentOf([block])[0].content,
    ...(block.error && { status: 'error' }),
  }));
  const said = blocks.filter(({ type }) => type !== 'result');
  if (!said.length) return answers;
  const calls = only('call', blocks).map(({ id, name, input }) => ({ type: 'tool_call', id, name, args: input }));
  const content = calls.length === said.length ? '' : contentOf(said);
  return [...answers, { type: TYPES[role], content, ...(calls.length && { tool_calls: calls }), ...extra }];
}
