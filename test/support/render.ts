// Writes a neutral conversation in a provider's format. What a format cannot express is left out.

import { aiSdk } from './writers/ai-sdk.ts';
import { uiMessages } from './writers/ai-sdk-ui.ts';
import { anthropic } from './writers/anthropic.ts';
import { converse } from './writers/bedrock-converse.ts';
import { gemini } from './writers/gemini.ts';
import { langchain } from './writers/langchain.ts';
import { ollama } from './writers/ollama.ts';
import { chat } from './writers/openai-chat.ts';
import { responses } from './writers/openai-responses.ts';
import { only } from './writers/shared.ts';

const MODELS = {
  anthropic: 'claude-sonnet-4-5',
  'openai-chat': 'gpt-5',
  'openai-responses': 'gpt-5',
  gemini: 'gemini-3-pro',
  'ai-sdk': 'gpt-5',
  'bedrock-converse': 'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
  ollama: 'qwen3',
  langchain: 'gpt-5',
};
const WRITERS = {
  anthropic,
  'openai-chat': chat,
  'openai-responses': responses,
  gemini,
  'ai-sdk': aiSdk,
  'bedrock-converse': converse,
  ollama,
  langchain,
};

function toolsFor(format, names) {
  const parameters = { type: 'object', properties: { path: { type: 'string' } } };
  const tools = names.map((name) => ({ name, description: `Runs ${name} in the workspace.` }));
  if (format === 'anthropic') return tools.map((tool) => ({ ...tool, input_schema: parameters }));
  if (format === 'gemini') return [{ functionDeclarations: tools.map((tool) => ({ ...tool, parameters })) }];
  if (format === 'bedrock-converse')
    return tools.map((tool) => ({ toolSpec: { ...tool, inputSchema: { json: parameters } } }));
  if (['openai-chat', 'ollama', 'langchain'].includes(format))
    return tools.map((tool) => ({ type: 'function', function: { ...tool, parameters } }));
  return tools.map((tool) => ({
    type: 'function',
    ...tool,
    [format === 'ai-sdk' ? 'inputSchema' : 'parameters']: parameters,
  }));
}

/** A request, or a bare array of UI messages. `turns` may be nested. Settings: `model`, `system` text, `tools` by name, and `bare` for an array. */
export function render(format, turns, { model = MODELS[format], system, tools, bare = false } = {}) {
  if (format === 'ai-sdk-ui') return uiMessages(turns.flat(Number.POSITIVE_INFINITY));
  const state = { names: new Map(), approvals: [] };
  const list = turns.flat(Number.POSITIVE_INFINITY).flatMap((turn, at) => {
    for (const { id, name } of only('call', turn.blocks)) state.names.set(id, name);
    return WRITERS[format](turn, { ...state, at });
  });
  if (system && ['openai-chat', 'ai-sdk', 'ollama'].includes(format)) list.unshift({ role: 'system', content: system });
  if (system && format === 'langchain') list.unshift({ type: 'system', content: system });
  if (bare) return list;
  if (format === 'bedrock-converse') {
    const toolConfig = tools && { toolConfig: { tools: toolsFor(format, tools) } };
    return {
      modelId: model,
      ...toolConfig,
      ...(system && { system: [{ text: system }] }),
      future_field: { kept: true },
      messages: list,
    };
  }
  const head = { model, ...(tools && { tools: toolsFor(format, tools) }), future_field: { kept: true } };
  if (format === 'anthropic') return { ...head, max_tokens: 1024, ...(system && { system }), messages: list };
  if (format === 'openai-responses') return { ...head, ...(system && { instructions: system }), input: list };
  if (format === 'gemini') {
    return { ...head, ...(system && { systemInstruction: { parts: [{ text: system }] } }), contents: list };
  }
  return { ...head, [format === 'ai-sdk' ? 'prompt' : 'messages']: list };
}
