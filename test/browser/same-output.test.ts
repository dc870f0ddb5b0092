// Engines need not agree on the last bit of a logarithm or a power, and a request must not depend on that.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { compact, recall, score } from '../../src/index.ts';
import { chat, conversation } from '../bench/synthetic.ts';
import { FORMATS, times } from '../support/conversation.ts';
import { generate } from '../support/generate.ts';
import { useBrowser } from './browser.ts';
import { serveScripts } from './static-site.ts';

const open = useBrowser();

const CASES = {
  'every format': FORMATS.flatMap((format) =>
    times(4, (seed) => [generate(format, seed, { steps: 40 }), { format, budget: 6000 }]),
  ),
  'long work': times(6, (seed) => [
    conversation(seed, 160),
    { model: 'claude-opus-5', budget: seed % 2 ? 'auto' : 20_000 },
  ]),
  'long chats': times(6, (seed) => [chat(seed, 400), { budget: 3000 }]),
};

/** Runs in Node and in the page, so it may use nothing but its arguments. */
const outputs = (library, json) =>
  JSON.parse(json).map(([request, options]) =>
    JSON.stringify([
      library.compact(request, options),
      library.score(request, options),
      library.recall(request, 'the retry limit of the queue', { format: options.format }),
    ]),
  );

it.each(Object.keys(CASES))('compacts, scores and searches %s exactly as Node does', async (name) => {
  const json = JSON.stringify(CASES[name]);
  const scripts = {
    '/library.js': readFileSync('dist/browser/contextfold.js', 'utf8'),
    '/main.js': `import * as library from './library.js'; globalThis.run = (json) => (${outputs})(library, json);`,
  };
  const page = await open(await serveScripts(scripts));
  const inBrowser = await page.evaluate((cases) => globalThis.run(cases), json);
  const inNode = outputs({ compact, score, recall }, json);
  expect(inNode.filter((text) => JSON.parse(text)[0].report.cuts.length).length).toBeGreaterThan(inNode.length / 2);
  for (const [at, text] of inNode.entries()) expect(JSON.parse(inBrowser[at])).toEqual(JSON.parse(text));
});
