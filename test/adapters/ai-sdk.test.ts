import { afterAll, beforeEach, expect, test } from 'vitest';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { aiSdkAnthropicAgent, aiSdkOpenAiAgent } from './agents.ts';
import { adapterPromises } from './promises.ts';
import { startProvider } from './provider/server.ts';

const provider = await startProvider();
beforeEach(() => provider.reset());
afterAll(() => provider.close());

function connect(options) {
  const reports = [];
  const middleware = compactionMiddleware({ ...options, onReport: (report) => reports.push(report) });
  return { baseUrl: () => provider.url, middleware, reports };
}

adapterPromises(provider, connect, { claude: aiSdkAnthropicAgent, openai: aiSdkOpenAiAgent });

test('with nothing to do, the model gets the very parameters that the SDK made', async () => {
  const params = { prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }] };
  const model = { provider: 'own', modelId: 'echo', doGenerate: async (given) => ({ given }) };
  expect((await compactionMiddleware({ budget: 100 }).wrapGenerate({ params, model })).given).toBe(params);
});
