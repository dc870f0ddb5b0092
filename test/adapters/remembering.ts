// A Claude conversation that is sent step by step to a provider that is a local function.
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { agentTurns } from '../conversation/histories.ts';
import { asksForSummary, background, summaryNumber } from './summary-provider.ts';

export const HISTORY = agentTurns('anthropic', 1, 160).slice(0, -1);

export const requestOf = (length, fields) => ({
  model: 'claude-sonnet-4-5',
  max_tokens: 50,
  messages: HISTORY.slice(0, length),
  ...fields,
});

/** `usage` is stated for every reply, and `refuse(body)` may give a response in place of one. */
export function localProvider({ usage, refuse } = {}) {
  const provider = { questions: [], replies: [] };
  provider.fetch = async (_, { body: given }) => {
    const text = await new Response(given).text();
    const seen = { text, body: JSON.parse(text) };
    const isQuestion = asksForSummary(seen);
    const count = (isQuestion ? provider.questions : provider.replies).push(seen);
    const content = [{ type: 'text', text: isQuestion ? summaryNumber(count) : 'Done.' }];
    return refuse?.(seen) || Response.json({ role: 'assistant', content, stop_reason: 'end_turn', usage });
  };
  /** The number of the summary in the latest request for a reply. */
  provider.shown = () => Number(provider.replies.at(-1).text.match(/Summary number (\d+)/)?.[1] ?? 0);
  return provider;
}

/** One instance of an app. Its `post` returns the report, once any summary has been written. */
export function instance(provider, options) {
  const work = background();
  let report = null;
  const onReport = (each) => (report = each);
  const all = { budget: 12_000, summarise: true, fetch: provider.fetch, onReport, ...work.options, ...options };
  const fetch = compactingFetch(all);
  return async function post(body, headers) {
    const response = await fetch('http://127.0.0.1/v1/messages', {
      method: 'POST',
      body: JSON.stringify(body),
      headers,
    });
    await response.text();
    await work.done();
    return report;
  };
}

/** Sends one request after another until so many cuts have come, and gives the length of the last. */
export async function untilCuts(count, post) {
  for (let length = 1, cuts = 0; length <= HISTORY.length; length += 2) {
    if ((await post(length)).cut && ++cuts === count) return length;
  }
  throw new Error('the history is too short');
}
