import { textsOf } from '../formats/blocks.ts';
import { isObject } from '../formats/shape.ts';
import { endpoint, modelSummariser } from './model.ts';
import { checkModelOptions, type ModelSummariserOptions } from './options.ts';
import type { Summariser } from './summariser.ts';

/** Local servers often leave a model's reasoning in its text. If it never closes, there is no summary. */
const INLINE_THINKING = /^\s*<think>(?:.*?<\/think>|.*)/s;

/** Summarises with any endpoint that speaks OpenAI's Chat Completions. */
export function openAiSummariser(options: ModelSummariserOptions): Summariser {
  const settings = checkModelOptions(options);
  const { baseUrl = 'https://api.openai.com/v1', apiKey } = settings;
  return modelSummariser(
    {
      format: 'openai-chat',
      url: endpoint(baseUrl, '/chat/completions'),
      headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
      prefixFields: [
        'tools',
        'tool_choice',
        'parallel_tool_calls',
        'reasoning_effort',
        'verbosity',
        'prompt_cache_key',
        'prompt_cache_options',
        'prompt_cache_retention',
      ],
      isCallerTool: ({ type }) => type === 'function' || type === 'custom',
      // Servers disagree on the name of the output limit and refuse each other's, so the prompt alone sets the length.
      limit: () => ({}),
      read({ choices }) {
        const choice = Array.isArray(choices) && isObject(choices[0]) ? choices[0] : {};
        const content = isObject(choice.message) ? choice.message.content : undefined;
        const text = textsOf(content).join('').replace(INLINE_THINKING, '');
        return { text, complete: choice.finish_reason === 'stop' };
      },
    },
    settings,
  );
}
