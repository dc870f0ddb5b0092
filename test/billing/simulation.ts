// A provider that bills by a tokenizer and a prompt cache of its own, and an agent that compacts by itself.
import { createHash } from 'node:crypto';
import { countTokens } from 'gpt-tokenizer';
import { vi } from 'vitest';
import { createApp } from '../../src/worker/app.ts';
import { sumOf } from '../../src/worker/stats/figures.ts';
import { upstreamsAt } from '../adapters/provider/server.ts';
import { canonical } from '../support/wire.ts';

export const MODEL = 'claude-opus-5-5';
export const TOKEN_SCALE = 1.5;
const PRICES = { read: 0.05, '5m': 1.25, '1h': 2, output: 5 };
const LIFETIMES_MS = { '5m': 300_000, '1h': 3_600_000 };
/** About as long as the baseline takes a client's summary to be. */
const SUMMARY = 'What has been done so far is written here. '.repeat(330);
export const START = Date.UTC(2027, 0, 1);

const piecesOf = ({ tools, system, messages }) => [tools ?? [], system, ...messages].map(canonical);
const hashOf = (text) => createHash('sha1').update(text).digest('base64');
const counts = new Map();

/** About what Claude bills: half as much again as o200k for the text, and some markup for each call and result. */
function tokensOf(piece) {
  if (!counts.has(piece)) {
    const texts = [];
    JSON.parse(piece, (key, value) => typeof value === 'string' && !/type|role|id$/.test(key) && texts.push(value));
    counts.set(
      piece,
      Math.ceil(TOKEN_SCALE * countTokens(texts.join('\n'))) + 45 * (piece.split('"type":"tool_').length - 1),
    );
  }
  return counts.get(piece);
}

/** Makes `provider` bill each request. The returned total is in tokens at the ordinary input price. */
export function billAt(provider, ttl) {
  const total = { bill: 0 };
  const usedAt = new Map();
  provider.answer = (response, { text }) => {
    const body = JSON.parse(text);
    const isSummary = /summary/i.test(JSON.stringify(body.messages.at(-1)).slice(-1500));
    let [prefix, tokens, read] = ['', 0, 0];
    const pieces = piecesOf(body);
    for (const [index, piece] of pieces.entries()) {
      prefix = hashOf(prefix + piece);
      tokens += tokensOf(piece);
      const isCached = Date.now() - (usedAt.get(prefix) ?? Number.NEGATIVE_INFINITY) <= LIFETIMES_MS[ttl];
      if (isCached) read = tokens;
      // Entries stand at the end of the system text and at the end of a request.
      if (ttl && (index === 1 || index === pieces.length - 1)) usedAt.set(prefix, Date.now());
    }
    const written = ttl ? tokens - read : 0;
    const output = isSummary ? tokensOf(JSON.stringify(SUMMARY)) : 0;
    total.bill += tokens - read - written + read * PRICES.read + written * (PRICES[ttl] ?? 0) + output * PRICES.output;
    const usage = {
      input_tokens: tokens - read - written,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      cache_creation: { [`ephemeral_${ttl}_input_tokens`]: written },
      output_tokens: output,
    };
    const content = [{ type: 'text', text: isSummary ? SUMMARY : 'Done.' }];
    const message = { id: 'msg_1', type: 'message', role: 'assistant', content, stop_reason: 'end_turn', usage };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
  };
  return total;
}

/** Sends each request of a conversation at its time, and replaces the history with a summary once it passes `limit`. */
export async function play(send, { request, times }, limit) {
  let [summary, start] = [[], 0];
  for (let end = 1; end <= request.messages.length; end += 2) {
    vi.setSystemTime(times[end - 1]);
    const messages = [...summary, ...request.messages.slice(start, end)];
    const { usage } = await (await send({ ...request, messages })).json();
    if (usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens <= limit) continue;
    const question = { role: 'user', content: 'Write a summary.' };
    const { content } = await (await send({ ...request, messages: [...messages, question] })).json();
    [summary, start] = [[{ role: 'user', content: [...content, { type: 'text', text: 'Go on.' }] }], end];
  }
}

const post = (body) => ({ method: 'POST', body: JSON.stringify(body) });

export const direct = (provider) => (body) => fetch(`${provider.url}/v1/messages`, post(body));

/** A proxy in front of `provider`, and the sum of the stats that it has written. */
export function proxied(provider, options, appOptions = {}) {
  const rows = [];
  const stats = { add: async (_, row) => rows.push(row) };
  const app = createApp({ authenticate: () => 'anyone', stats, log() {}, ...appOptions });
  return {
    send: (body) => app.request(`/anthropic/v1/messages?${options}`, post(body), upstreamsAt(provider.url)),
    figures: () => sumOf(rows),
  };
}
