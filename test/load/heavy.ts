// The loads that could exhaust an isolate or end a conversation. Each case returns its line for the output.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Agent, fetch } from 'undici';
import { MAX_TEXT_BYTES } from '../../src/worker/body.ts';
import { MIB, screenshotHistory, textHistory } from './bodies.ts';

const ISOLATE_MIB = 128e6 / MIB;
const [RESPONSES, MESSAGES] = ['/openai/v1/responses', '/anthropic/v1/messages'];
const ANTHROPIC_MAX_BYTES = 32e6;
/** A busy workerd drops a connection that it has not got round to within 15 seconds. */
const UPLOADS_AT_ONCE = 6;

/** A busy workerd closes an idle connection just as it is used again, so each request has a new one. */
const dispatcher = new Agent({ pipelining: 0 });

const inChunks = (bytes) => new Blob([bytes]).stream();
const held = (mebibytes) => `${mebibytes.toFixed(1)} MiB held`;

export function heavyCases(url, provider, meter) {
  function send(path, body, key = 0) {
    const headers = { 'x-contextfold-key': `key-${key}` };
    return fetch(url + path, { method: body ? 'POST' : 'GET', body, headers, duplex: 'half', dispatcher });
  }

  /** Sends the bodies, and measures memory when the provider has them all and has answered none in full. */
  async function whileWaiting(path, bodies, isStreaming = false) {
    const waiting = [];
    const allWaiting = new Promise((resolve) => {
      provider.reset({
        answer(response) {
          if (isStreaming) response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: {}\n\n');
          if (waiting.push(response) === bodies.length) resolve();
        },
      });
    });
    const replies = Promise.all(
      bodies.map(async (body, index) => {
        while (index - waiting.length >= UPLOADS_AT_ONCE) await setTimeout(20, undefined, { ref: false });
        const reply = await send(path, body);
        assert.equal(reply.status, 200, await reply.text());
      }),
    );
    await Promise.race([allWaiting, replies]);
    const mebibytes = await meter.held();
    for (const response of waiting) response.end(isStreaming ? '' : '{}');
    await replies;
    return mebibytes;
  }

  async function screenshots(path, asSent) {
    const { body, latest } = screenshotHistory(path, 64 * MIB, 48);
    const mebibytes = await whileWaiting(path, [asSent(body)]);
    const [{ bytes, text }] = provider.seen;
    assert.ok(mebibytes < ISOLATE_MIB, held(mebibytes));
    assert.ok(text.includes(latest), 'the latest screenshot is gone');
    if (path === MESSAGES) assert.ok(bytes.length <= ANTHROPIC_MAX_BYTES, `${bytes.length} bytes went out`);
    return `${held(mebibytes)}, ${(bytes.length / MIB).toFixed(1)} MiB sent on`;
  }

  async function crowd(bodyFor, isStreaming) {
    const bodies = Array.from({ length: 64 }, (_, at) => bodyFor(at + 1));
    const mebibytes = await whileWaiting(MESSAGES, bodies, isStreaming);
    assert.ok(mebibytes < 96, held(mebibytes));
    return held(mebibytes);
  }

  async function textAtLimit(word) {
    const mebibytes = await whileWaiting(MESSAGES, [textHistory(MAX_TEXT_BYTES, word)]);
    assert.ok(mebibytes < ISOLATE_MIB, held(mebibytes));
    return held(mebibytes);
  }

  return {
    '64 MiB of screenshots, to OpenAI': () => screenshots(RESPONSES, (body) => body),
    '64 MiB of screenshots, to Anthropic, of no stated length': () => screenshots(MESSAGES, inChunks),
    '64 bodies of 1.25 MiB of text, while their replies stream': () =>
      crowd((seed) => textHistory(1.25 * MIB, 'naïve ✓', seed), true),
    '64 bodies of 1.25 MiB of screenshots': () =>
      crowd((seed) => screenshotHistory(MESSAGES, 1.25 * MIB, 2, 2 * seed).body),
    '17 MiB of text beyond Latin-1': () => textAtLimit('naïve ✓'),

    async 'Past the limit'() {
      provider.reset();
      const reply = await send(RESPONSES, screenshotHistory(RESPONSES, 70 * MIB, 48).body);
      const { error } = await reply.json();
      assert.deepEqual([reply.status, error.code, provider.seen], [400, 'context_length_exceeded', []]);
      return `${reply.status} ${error.code}`;
    },

    async "A request behind another key's unfinished upload"() {
      provider.reset({ answer: (response) => response.end('{}') });
      const body = textHistory(3e6, 'plain');
      const slow = new TransformStream();
      const writer = slow.writable.getWriter();
      const slowReply = send(MESSAGES, slow.readable, 1);
      await writer.write(body.subarray(0, -1));
      await setTimeout(200);
      // The first upload ends only once this one has been answered, and it fails if it has had to be given up.
      assert.equal((await send(MESSAGES, inChunks(body), 2)).status, 200);
      await writer.write(body.subarray(-1)).then(() => writer.close());
      assert.equal((await slowReply).status, 200);
      return 'answered first';
    },

    async 'A download that breaks'() {
      const bytes = Buffer.alloc(12 * MIB, 'line\n');
      async function download(breaks, headers = {}) {
        provider.reset({
          answer: (response) =>
            response.writeHead(200, headers).write(bytes, () => response[breaks ? 'destroy' : 'end']()),
        });
        const reply = await send('/openai/v1/files/f/content');
        return { status: reply.status, body: Buffer.from(await reply.arrayBuffer()) };
      }
      assert.ok((await download(false)).body.equals(bytes));
      assert.equal((await download(true)).status, 502);
      await assert.rejects(download(true, { 'content-length': bytes.length + 1 }));
      return 'a 502 if it is chunked, a failed read if it states its length';
    },
  };
}
