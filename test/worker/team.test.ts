// What a team needs of a server beside its gateway: names for keys and models, and one view of all stats.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { statsIn } from '../../src/cli/server/stats-files.ts';
import { pricedModel } from '../../src/models/prices.ts';
import { createApp } from '../../src/worker/app.ts';
import { digest } from '../../src/worker/keys.ts';
import { dayOf } from '../../src/worker/stats/figures.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { cacheMarkersOf } from '../support/wire.ts';
import { answerWith, MODEL, USAGE } from './stats-traffic.ts';

const provider = await startProvider();
const scratch = mkdtempSync(join(tmpdir(), 'contextfold-team-'));
const SETTINGS = {
  ...upstreamsAt(provider.url),
  CONTEXTFOLD_PROXY_OPTIONS: 'budget=auto',
  CONTEXTFOLD_NAMED_KEYS: 'web=secret-1==, ci = secret-2\nadmin=secret-3',
  CONTEXTFOLD_KEYS: 'secret=4',
  CONTEXTFOLD_OPERATORS: 'admin',
  CONTEXTFOLD_MODEL_ALIASES: 'team-smart=claude-opus-5-5 team/local=500000',
};
let [app, lines, folder] = [null, [], ''];
beforeEach(() => {
  provider.reset({ answer: answerWith() });
  [lines, folder] = [[], mkdtempSync(join(scratch, 'stats-'))];
  app = createApp({ stats: statsIn(folder), log: (line) => lines.push(JSON.parse(line)) });
});
afterAll(() => {
  provider.close();
  rmSync(scratch, { recursive: true });
});

const HELLO = { model: MODEL, messages: [{ role: 'user', content: 'Hello' }] };
const get = (path, key, env = SETTINGS) => app.request(path, { headers: { 'x-contextfold-key': key } }, env);

async function send(body, { key = 'secret-2', path = '/openai/v1/chat/completions', env = SETTINGS } = {}) {
  const logged = lines.length;
  const init = { method: 'POST', headers: { 'x-contextfold-key': key }, body: JSON.stringify(body) };
  const response = await app.request(path, init, env);
  await response.text();
  await expect.poll(() => lines.length).toBeGreaterThan(logged);
  return {
    headers: Object.fromEntries(response.headers),
    line: lines.at(-1),
    sent: JSON.parse(provider.seen.at(-1).text),
  };
}

describe('a model', () => {
  test('under an alias gets the budget and the prices of what that stands for, and is sent as it was named', async () => {
    const real = await send({ ...HELLO, model: 'claude-opus-5-5' });
    const { headers, line, sent } = await send({ ...HELLO, model: 'team-smart' });
    expect(sent.model).toBe('team-smart');
    expect(line).toMatchObject({ model: 'claude-opus-5-5', budget: real.line.budget });
    expect([headers['x-contextfold-budget'], headers['x-contextfold-unknown-model'], line.unknownModel]).toEqual([
      String(line.budget),
      undefined,
      undefined,
    ]);
    const { rows } = await (await get('/v1/stats', 'secret-2')).json();
    expect(rows).toMatchObject([{ model: 'claude-opus-5-5', requests: 2, withoutPrice: 0 }]);
  });

  test('that is not known is said to be so, until its window is given', async () => {
    const [unknown, sized] = [
      await send({ ...HELLO, model: 'team-fast' }),
      await send({ ...HELLO, model: 'team/local' }),
    ];
    expect([unknown.headers['x-contextfold-unknown-model'], unknown.line.unknownModel]).toEqual(['true', true]);
    expect([unknown.line.budget < 128_000, sized.line.budget > 128_000]).toEqual([true, true]);
    expect(sized.line.unknownModel).toBeUndefined();
  });
});

describe('cache markers', () => {
  const call = { id: 'c1', type: 'function', function: { name: 'read', arguments: '{}' } };
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Read it.' },
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: 'c1', content: 'Text.' },
  ];
  const path = '/openai/v1/chat/completions?cacheMarkers=1h';
  const marked = (text) => [{ type: 'text', text, cache_control: { type: 'ephemeral', ttl: '1h' } }];

  test.each(['anthropic/claude-opus-5.5', 'team-smart'])('are added for %s in Chat Completions', async (model) => {
    const { sent } = await send({ model, messages }, { path });
    expect(sent.messages.map(({ content }) => content)).toEqual([
      marked('Be brief.'),
      marked('Read it.'),
      null,
      marked('Text.'),
    ]);
  });

  test("are not added for another maker's model, nor beside the client's own", async () => {
    expect(cacheMarkersOf((await send({ model: 'gpt-5.5', messages }, { path })).sent)).toEqual([]);
    const own = { model: MODEL, messages: messages.with(1, { role: 'user', content: marked('Read it.') }) };
    expect((await send(own, { path })).sent).toEqual(own);
  });

  test('are cache points in Converse', async () => {
    const body = { system: [{ text: 'Be brief.' }], messages: [{ role: 'user', content: [{ text: 'Hello' }] }] };
    const { sent } = await send(body, { path: `/anthropic/model/us.anthropic.${MODEL}/converse?cacheMarkers=5m` });
    const point = { cachePoint: { type: 'default' } };
    expect([sent.system, sent.messages[0].content]).toEqual([
      [{ text: 'Be brief.' }, point],
      [{ text: 'Hello' }, point],
    ]);
  });
});

describe('keys', () => {
  test('are named in the log, and an operator alone sees the stats of all', async () => {
    for (const key of ['secret-1==', 'secret-2', 'secret-2', 'secret=4']) await send(HELLO, { key });
    expect(lines.map(({ caller }) => caller)).toEqual(['web', 'ci', 'ci', undefined]);
    const all = await (await get('/v1/stats?all', 'secret-3')).json();
    expect(all.rows.map(({ caller, requests }) => [caller, requests])).toEqual([
      ['web', 1],
      ['ci', 2],
      [expect.stringMatching(/^unnamed /), 1],
    ]);
    expect(JSON.stringify([all, lines])).not.toContain('secret');
    expect(await (await get('/v1/stats', 'secret-2')).json()).toMatchObject({
      operator: false,
      compacted: { requests: 2 },
    });
    for (const key of ['secret-2', 'admin', 'admin=secret-3'])
      expect((await get('/v1/stats?all', key)).status).toBe(401);
  });

  test("of others go on working when the operator's is revoked", async () => {
    const env = { ...SETTINGS, CONTEXTFOLD_NAMED_KEYS: 'ci=secret-2' };
    const replies = [await get('/v1/stats', 'secret-2', env), await get('/v1/stats?all', 'secret-3', env)];
    expect(replies.map(({ status }) => status)).toEqual([200, 401]);
  });

  test('keep their stats when they are named, and count once while two of one holder are accepted', async () => {
    await send(HELLO, { key: 'secret=4' });
    const named = 'admin=secret-3 docs=secret=4 docs=secret-5';
    const env = { ...SETTINGS, CONTEXTFOLD_NAMED_KEYS: named, CONTEXTFOLD_KEY_HISTORY: 'secret=4 secret-5' };
    expect((await (await get('/v1/stats?all', 'secret-3', env)).json()).rows).toMatchObject([
      { caller: 'docs', requests: 1 },
    ]);
  });
});

test('a day that version 0.2 stored is read whole, and added to', async () => {
  await send(HELLO);
  const counts = {
    requests: 3,
    cuts: 1,
    recalls: 2,
    summaries: 1,
    recoveries: 0,
    skipped: 0,
    withoutUsage: 1,
    withoutPrice: 0,
  };
  const tokens = {
    inputTokens: 900,
    cacheReadTokens: 800,
    cacheWriteTokens: 90,
    outputTokens: 7,
    estimatedInputTokens: 2000,
  };
  const row = {
    day: dayOf(Date.now()),
    model: MODEL,
    observed: false,
    ...counts,
    ...tokens,
    dollars: 1,
    estimatedDollars: 2,
  };
  writeFileSync(join(folder, await digest('secret-2'), `${row.day}.jsonl`), `\n${JSON.stringify(row)}`);
  expect((await (await get('/v1/stats', 'secret-2')).json()).rows).toMatchObject([{ ...row, refused: 0 }]);
  await send(HELLO);
  expect((await (await get('/v1/stats', 'secret-2')).json()).compacted.requests).toBe(4);
});

test("an advisor's iteration is billed at its own model's price, both ways", async () => {
  const advice = { type: 'advisor_message', model: 'claude-opus-5-5', input_tokens: 1e6, output_tokens: 0 };
  const billed = async () => (await (await get('/v1/stats', 'secret-2')).json()).compacted;
  await send(HELLO, { path: '/anthropic/v1/messages' });
  const { dollars } = await billed();
  provider.answer = answerWith({ ...USAGE, iterations: [advice, { type: 'message', ...USAGE }] });
  await send(HELLO, { path: '/anthropic/v1/messages' });
  const both = expect.closeTo(2 * dollars + pricedModel('claude-opus-5-5').prices.input, 6);
  expect(await billed()).toMatchObject({ dollars: both, estimatedDollars: both });
});
