// Sends rounds of 1,000 mixed requests, 32 at a time, to the Worker on loopback. Fails on a 5xx, on a reply that is not
// the one for its request, and on memory that grows from round to round. Then runs the cases of heavy.ts. With
// an argument, it runs only the cases whose names hold that text.
import assert from 'node:assert/strict';
import { serve } from '../../scripts/serve.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { heavyCases } from './heavy.ts';
import { memoryMeter } from './memory.ts';
import { sendMixed } from './requests.ts';

const [REQUESTS, AT_ONCE, ROUNDS] = [1000, 32, 3];
/** Compiled code and caches settle within this. A leak of 600 bytes a request does not. */
const SLACK_MIB = 1;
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

const provider = await startProvider();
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
    held.push(await meter.held());
    console.log(`round ${number}: ${speed}, ${held.at(-1).toFixed(1)} MiB held`);
  }
  assert.ok(only || held.at(-1) - held[0] < SLACK_MIB, 'memory grew after the first round');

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
