// Look-ups, summaries and cache markers together, with a new adapter for each request and one store.
import { afterAll, expect, test } from 'vitest';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { aiSdkAnthropicAgent, anthropicAgent, bedrockAgent, chatAgent, geminiAgent, responsesAgent } from './agents.ts';
import { readsModule, startProvider } from './provider/server.ts';
import { lookUp, offersTool, TOOL } from './recall-promises.ts';
import { asksForSummary, background, summaryNumber } from './summary-provider.ts';

const provider = await startProvider();
afterAll(() => provider.close());

/** The model's moves take turns. Their number is a prime, so that cuts fall on different ones. */
function moveFor(seen) {
  const turn = provider.seen.length;
  if (asksForSummary(seen)) return { text: summaryNumber(turn) };
  const lookUps = [
    { text: 'Let me look.', calls: [lookUp('m2')] },
    undefined,
    { calls: [lookUp('m4'), readsModule(turn)] },
  ];
  if (turn % 7 === 5) return { text: `Step ${turn} is done.` };
  return offersTool(seen) ? lookUps[turn % 7] : undefined;
}

const byFetch = (options) => ({ fetch: compactingFetch(options) });

test.each([
  ['Claude', anthropicAgent, byFetch],
  ['Chat Completions', chatAgent, byFetch],
  ['Responses', responsesAgent, byFetch],
  ['Gemini', geminiAgent, byFetch],
  ['Bedrock', bedrockAgent, byFetch],
  ['the AI SDK', aiSdkAnthropicAgent, (options) => ({ middleware: compactionMiddleware(options) })],
])('with %s, every request is valid and fits', async (_, newAgent, routeWith) => {
  provider.reset({ script: Array(200).fill(moveFor) });
  const [agent, work, reports] = [newAgent({ stream: true }), background(), []];
  const options = { budget: 12_000, summarise: true, cacheMarkers: '5m', state: new Map(), ...work.options };
  for (let step = 0; step < 36; step++) {
    await agent({ baseUrl: () => provider.url, ...routeWith({ ...options, onReport: (each) => reports.push(each) }) });
    await work.done();
  }
  expect(provider.refusals()).toEqual([]);
  expect(provider.seen.filter((seen) => seen.thinkingDropped)).toHaveLength(0);
  expect(provider.seen.filter((seen) => seen.text.includes(`"name":"${TOOL}"`) && !offersTool(seen))).toHaveLength(0);
  expect(reports.filter(({ fits }) => !fits)).toHaveLength(0);
  expect([reports.some(({ recalls }) => recalls), reports.some(({ summaries }) => summaries)]).toEqual([true, true]);
});
