// Runs each example in docs/integrations.md as a module that imports the built package.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { createApp } from '../../src/worker/app.ts';
import { startProvider, upstreamsAt } from './provider/server.ts';

const provider = await startProvider();
const WORKER = 'http://worker.test';
const env = { ...upstreamsAt(provider.url), CONTEXTFOLD_KEYS: 'worker-key' };
const settings = {
  ANTHROPIC_API_KEY: 'provider-key',
  OPENAI_API_KEY: 'provider-key',
  GEMINI_API_KEY: 'provider-key',
  ANTHROPIC_BASE_URL: `${provider.url}/v1`,
  OPENAI_BASE_URL: `${provider.url}/v1`,
  GOOGLE_GEMINI_BASE_URL: provider.url,
  ANTHROPIC_API_URL: provider.url,
  AWS_BEARER_TOKEN_BEDROCK: 'provider-key',
  AWS_ENDPOINT_URL: provider.url,
  AWS_REGION: 'us-east-1',
  OLLAMA_HOST: provider.url,
  CONTEXTFOLD_URL: WORKER,
  CONTEXTFOLD_KEY: 'worker-key',
};
for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);

// An SDK that ignored its setting would otherwise call the real provider.
const { fetch } = globalThis;
vi.stubGlobal('fetch', (input, init) => {
  const { origin } = new URL(input.url ?? input);
  if (origin === WORKER) return createApp().request(input, init, env);
  if (origin === provider.url) return fetch(input, init);
  throw new Error(`an example called ${origin}`);
});
const paragraph = (turn) => Array.from({ length: 60 }, (_, i) => `Order ${turn} has ${i} items.`).join(' ');
vi.stubGlobal(
  'messages',
  Array.from({ length: 301 }, (_, i) => ({ role: i % 2 ? 'assistant' : 'user', content: paragraph(i) })),
);
beforeEach(() => provider.reset());
afterAll(() => provider.close());

const examples = readFileSync('docs/integrations.md', 'utf8').match(/(?<=```js\n).*?(?=```)/gs);

test.each(examples.map((code, index) => [index + 1, code]))('example %i does what the page says', async (n, code) => {
  const path = resolve(`build/examples/${n}.js`);
  mkdirSync('build/examples', { recursive: true });
  writeFileSync(path, code);
  const { default: worker } = await import(path);
  if (worker) {
    const body = JSON.stringify({ messages: globalThis.messages });
    const init = { method: 'POST', body, headers: { 'x-contextfold-key': 'worker-key' } };
    await worker.request('/contextfold/openai/v1/chat/completions?budget=100000', init, env);
  }
  expect(provider.refusals()).toEqual([]);
  expect(provider.seen).toHaveLength(1);
  expect(provider.seen[0].text.length).toBeLessThan(0.7 * JSON.stringify(globalThis.messages).length);
});
