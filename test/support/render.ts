// Writes a neutral conversation in a provider's format. What a format cannot express is left out.

import { aiSdk } from './writers/ai-sdk.ts';
import { anthropic } from './writers/anthropic.ts';
import { gemini } from './writers/gemini.ts';
import { chat } from './writers/openai-chat.ts';
import { responses } from './writers/openai-responses.ts';
import { only } from './writers/shared.ts';

const MODELS = {
  anthropic: 'claude-sonnet-4-5',
  'openai-chat': 'gpt-5',
  'openai-responses': 'gpt-5',
  gemini: 'gemini-3-pro',
  'ai-sdk': 'gpt-5',
};
const WRITERS = { anthropic, 'openai-chat': chat, 'openai-responses': responses, gemini, 'ai-sdk': aiSdk };

function toolsFor(format, names) {
  const parameters = { type: 'object', properties: { path: { type: 'string' } } };
  const tools = names.map((name) => ({ name, description: `Runs ${name} in the workspace.` }));
  if (format === 'anthropic') return tools.map((tool) => ({ ...tool, input_schema: parameters }));
  if (format === 'gemini') return [{ functionDeclarations: tools.map((tool) => ({ ...tool, parameters })) }];
  if (format === 'openai-chat') return tools.map((tool) => ({ type: 'function', function: { ...tool, parameters } }));
  return tools.map((tool) => ({
    type: 'function',
    ...tool,
    [format === 'ai-sdk' ? 'inputSchema' : 'parameters']: parameters,
  }));
}

/** A request. `turns` may be nested. Settings: `model`, `system` text, `tools` by name, and `bare` for an array. */
export function render(format, turns, { model = MODELS[format], system, tools, bare = false } = {}) {
  const state = { names: new Map(), approvals: [] };
  const list = turns.flat(Number.POSITIVE_INFINITY).flatMap((turn, at) => {
    for (const { id, name } of only('call', turn.blocks)) state.names.set(id, name);
    return WRITERS[format](turn, { ...state, at });
  });
  if (system && (format === 'openai-chat' || format === 'ai-sdk')) list.unshift({ role: 'system', content: system });
  if (bare) return list;
  const head = { model, ...(tools && { tools: toolsFor(format, tools) }), future_field: { kept: true } };
  if (format === 'anthropic') return { ...head, max_tokens: 1024, ...(system && { system }), messages: list };
  if (format === 'openai-responses') return { ...head, ...(system && { instructions: system }), input: list };
  if (format === 'gemini') {
    return { ...head, ...(system && { systemInstruction: { parts: [{ text: system }] } }), contents: list };
  }
  return { ...head, [format === 'ai-sdk' ? 'prompt' : 'messages']: list };
}
