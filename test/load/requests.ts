// Each request carries a tag of its own, which its reply must carry too, with no other.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const sample = readFileSync(new URL('../../examples/conversation.json', import.meta.url), 'utf8');
const tagged = (tag) => sample.replaceAll('A-20417', tag);
const sizeOf = (index) => 1 + (index % 97);

const WELL_FORMED = [
  (tag) => ['/v1/compact?budget=2000', tagged(tag)],
  (tag) => ['/v1/compact?budget=3000&engine=js', tagged(tag)],
  (tag) => ['/v1/recall?reference=m0', tagged(tag)],
  (tag) => ['/anthropic/v1/messages?budget=2500', tagged(tag)],
  (tag) => ['/openai/v1/chat/completions', JSON.stringify({ messages: [{ role: 'user', content: tag }] })],
  (tag) => ['/gemini/v1beta/models/m:generateContent', JSON.stringify({ contents: [{ parts: [{ text: tag }] }] })],
];

const MALFORMED = [
  (tag) => ['/v1/compact', tagged(tag).slice(0, -99), 'invalid_json'],
  (tag) => ['/v1/count', JSON.stringify({ messages: [{ role: tag }] }), 'invalid_request'],
  (tag) => ['/v1/compact?budget=-1', tagged(tag), 'invalid_option'],
  () => ['/anthropic/v1/messages', '['.repeat(5000), 'too_deep'],
  () => ['/v1/conversations/broken/messages', '{"messages":', 'invalid_json'],
];

async function send(url, key, path, body) {
  const headers = { 'x-contextfold-key': `key-${key}` };
  const response = await fetch(url + path, { method: body ? 'POST' : 'GET', body, headers });
  const text = await response.text();
  assert.ok(response.status < 500, `${path} got ${response.status}: ${text}`);
  return text;
}

export async function sendMixed(url, round, index) {
  const tag = `TAG-${round}-${index}`;
  const turn = Math.floor(index / 10);
  const slot = index % 10;
  const messages = Array(sizeOf(index)).fill({ role: 'user', content: tag });
  if (slot < WELL_FORMED.length) {
    const text = await send(url, round, ...WELL_FORMED[slot](tag));
    assert.deepEqual([...new Set(text.match(/TAG-\d+-\d+/g))], [tag]);
  } else if (slot === 6) {
    assert.equal(JSON.parse(await send(url, round, '/v1/count', JSON.stringify(messages))).messages, messages.length);
  } else if (slot === 7) {
    assert.equal(JSON.parse(await send(url, round, '/v1/score', JSON.stringify(messages))).length, messages.length);
  } else if (slot === 8) {
    const path = `/v1/conversations/${tag}`;
    await send(url, round, `${path}/messages`, JSON.stringify({ messages: messages.slice(0, 1) }));
    assert.deepEqual(JSON.parse(await send(url, round, path)).messages, messages.slice(0, 1));
    await fetch(url + path, { method: 'DELETE', headers: { 'x-contextfold-key': `key-${round}` } });
  } else {
    const [path, body, code] = MALFORMED[turn % MALFORMED.length](tag);
    assert.equal(JSON.parse(await send(url, round, path, body)).error.code, code);
  }
}
