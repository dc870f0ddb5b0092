// The Worker that is deployed, in workerd. Its clock stands still while code runs, so it is timed from outside.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { workerStarter } from '../bundle.ts';
import { encode, figure, median, progress, type Run, table, timed } from '../measure.ts';
import { conversation } from '../synthetic.ts';

/** The numbers of steps. A step has about so many tokens, and the budget is half of the request. */
const SIZES = [8, 32, 128];
const STEP_TOKENS = 1200;
const KEY = 'key-of-the-benchmark';
const OBJECTS = { CONVERSATIONS: 'ConversationObject', STATS: 'StatsObject', SUMMARIES: 'SummaryObject' };

async function startProvider() {
  const reply = JSON.stringify({ role: 'assistant', content: [], usage: { input_tokens: 1000, output_tokens: 1 } });
  const server = createServer((request, response) =>
    request.resume().on('end', () => response.setHeader('content-type', 'application/json').end(reply)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** What each of the requests takes, less the time of a request for `/health` as the cost of asking. */
async function costs(worker, path: string, budget: number, requests: unknown[]): Promise<number[]> {
  const { origin } = await worker.unsafeGetDirectURL();
  const send = (to, init) =>
    timed(async () => {
      const response = await fetch(origin + to, init);
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    });
  const asking = Math.min(await send('/health'), await send('/health'), await send('/health'));
  const isProxy = path.startsWith('/anthropic');
  const headers = { 'x-contextfold-key': KEY, ...(isProxy && { 'x-contextfold-options': `budget=${budget}` }) };
  const spent = [];
  for (const body of requests.map(encode))
    spent.push((await send(isProxy ? path : `${path}?budget=${budget}`, { method: 'POST', headers, body })) - asking);
  return spent;
}

export async function edge({ rounds }: Run): Promise<string> {
  const provider = await startProvider();
  const start = await workerStarter('../../src/worker/main.ts', {
    bindings: { CONTEXTFOLD_KEYS: KEY, CONTEXTFOLD_ANTHROPIC_URL: `http://127.0.0.1:${provider.address().port}` },
    durableObjects: Object.fromEntries(
      Object.entries(OBJECTS).map(([binding, className]) => [binding, { className, useSQLite: true }]),
    ),
    unsafeDirectSockets: [{ port: 0 }],
    handleRuntimeStdio: (stdout, stderr) => [stdout.resume(), stderr.on('data', (text) => process.stderr.write(text))],
  });
  const warm = start();
  let seed = 0;
  const rows = [];
  try {
    for (const path of ['/v1/compact', '/anthropic/v1/messages']) {
      for (const steps of SIZES) {
        progress(`workerd: ${path} with ${steps} steps`);
        const onNewConversation = (worker) => {
          const last = conversation(++seed, steps + 1);
          return costs(worker, path, (steps * STEP_TOKENS) / 2, [
            { ...last, messages: last.messages.slice(0, -2) },
            last,
          ]);
        };
        const fresh = start();
        const [first] = await onNewConversation(fresh).finally(() => fresh.dispose());
        const samples = [];
        for (let round = 0; round < 3 * rounds; round++) samples.push(await onNewConversation(warm));
        const [cold, next] = [0, 1].map((at) => median(samples.map((sample) => sample[at])));
        rows.push([`\`${path}\``, ...[steps * STEP_TOKENS, first, cold, next].map(figure)]);
      }
    }
  } finally {
    await warm.dispose();
    provider.closeAllConnections();
    provider.close();
  }
  return table(['ms', 'About so many tokens', "An isolate's first request", 'Cold', 'Next'], rows);
}
