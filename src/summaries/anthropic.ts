import { isObject, objectsIn } from '../formats/shape.ts';
import { endpoint, modelSummariser } from './model.ts';
import { checkModelOptions, type ModelSummariserOptions } from './options.ts';
import type { Summariser } from './summariser.ts';

/** `max_tokens` covers thinking too, and a summary that it cuts off is lost, so it is set well above the need. */
const SLACK_TOKENS = 4000;

/** Summarises with Anthropic's Messages API. */
export function anthropicSummariser(options: ModelSummariserOptions): Summariser {
  const settings = checkModelOptions(options);
  const { baseUrl = 'https://api.anthropic.com', apiKey, window } = settings;
  return modelSummariser(
    {
      format: 'anthropic',
      url: endpoint(baseUrl, '/v1/messages'),
      headers: {
        'anthropic-version': '2023-06-01',
        // Anthropic refuses a page's request without this, and ignores it in any other.
        'anthropic-dangerous-direct-browser-access': 'true',
        ...(apiKey && { 'x-api-key': apiKey }),
      },
      prefixFields: [
        'system',
        'tools',
        'tool_choice',
        'thinking',
        'output_config',
        'speed',
        'inference_geo',
        'cache_control',
      ],
      isCallerTool: ({ type = 'custom' }) => type === 'custom',
      limit(tokens, { thinking }) {
        const thinkingTokens = isObject(thinking) ? Number(thinking.budget_tokens ?? 0) : 0;
        return { max_tokens: Math.min(2 * tokens + SLACK_TOKENS, Math.floor(window / 4)) + thinkingTokens };
      },
      read({ content, stop_reason }) {
        const blocks = objectsIn(content);
        const text = blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
        return { text, complete: stop_reason === 'end_turn' };
      },
    },
    settings,
  );
}
