// Sends rounds of 1,000 mixed requests, 32 at a time, to the Worker on loopback. Fails on a 5xx, on a reply that is not
// the one for its request, and on memory that grows from round to round. Then runs the cases of heavy.ts. With
// an argument, it runs only the cases whose names hold that text.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { serve } from '../../scripts/serve.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { MIB, screenshotHistory } from './bodies.ts';
import { heavyCases } from './heavy.ts';
import { memoryMeter } from './memory.ts';
import { sendMixed } from './requests.ts';

const [REQUESTS, AT_ONCE, ROUNDS] = [1000, 32, 3];
/** Compiled code settles within this. A leak of 800 bytes a request does not. */
const SLACK_MIB = 0.75;
const [, , only] = process.argv;

async function round(url, number) {
  const times = [];
  let next = 0;
  const started = performance.now();
  async function client() {
    while (next < REQUESTS) {
      const sent = performance.now();
      await sendMixed(url, number, next++);
      times.push(performance.now() - sent);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, client));
  const percentile = (share) => Math.round(times.toSorted((a, b) => a - b)[Math.floor(share * REQUESTS)]);
  const rate = Math.round((1000 * REQUESTS) / (performance.now() - started));
  return `${rate} requests/s, median ${percentile(0.5)} ms, p99 ${percentile(0.99)} ms`;
}

/** The caches fill over many rounds, which would look like a leak. The Worker empties them for a body this large. */
async function emptyCaches(url) {
  const { body } = screenshotHistory('/anthropic/v1/messages', 57 * MIB, 4);
  // Building it can outlast an idle connection, and the client must see that close before it sends.
  await setTimeout(100);
  const reply = await fetch(`${url}/v1/count`, { method: 'POST', body, headers: { 'x-contextfold-key': 'key-0' } });
  assert.equal(reply.status, 200, await reply.text());
}

// Otherwise the provider closes an idle connection just as a busy Worker sends on it.
const provider = await startProvider({ keepAliveTimeout: 0 });
provider.answer = (response, seen) => {
  provider.seen.length = 0;
  response.writeHead(200, { 'content-type': 'application/json' }).end(seen.bytes);
};
const server = await serve({
  port: 0,
  inspectorPort: 0,
  // Each round has a key, and so a rate limit, of its own.
  vars: {
    ...upstreamsAt(provider.url),
    CONTEXTFOLD_KEYS: Array.from({ length: ROUNDS + 1 }, (_, i) => `key-${i}`).join(),
  },
  onOutput: (stdout, stderr) => [stdout.resume(), stderr.pipe(process.stderr)],
});

try {
  const meter = await memoryMeter(await server.inspectorUrl());
  const held = [];
  for (let number = 1; number <= ROUNDS && !only; number++) {
    const speed = await round(server.url, number);
    await emptyCaches(server.url);
    held.push(await meter.held());
    console.log(`round ${number}: ${speed}, ${held.at(-1).toFixed(1)} MiB held`);
  }
  assert.ok(only || held.at(-1) - held.at(-2) < SLACK_MIB, 'memory grew in the last round');

  for (const [name, run] of Object.entries(heavyCases(server.url, provider, meter))) {
    const started = performance.now();
    if (!name.includes(only ?? '')) continue;
    console.log(`${name}: ${await run()} (${((performance.now() - started) / 1000).toFixed(1)} s)`);
  }
  meter.close();
} finally {
  await server.stop();
  provider.close();
}
