import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as full from '../../src/index.ts';
import * as lite from '../../src/lite.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { useBrowser } from './browser.ts';
import { serveScripts } from './static-site.ts';

const open = useBrowser();
const request = sampleConversation(4);
const built = (name) => readFileSync(`dist/browser/${name}.js`, 'utf8');

const POLICIES = [
  ['no policy', {}, 'wasm'],
  [
    'a policy that allows WASM',
    { 'content-security-policy': "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'" },
    'wasm',
  ],
  ['a policy that forbids WASM', { 'content-security-policy': "default-src 'none'; script-src 'self'" }, 'js'],
];

describe.each([
  ['contextfold', full],
  ['contextfold-lite', lite],
])('%s.js', (name, inNode) => {
  it.each(POLICIES)(
    'gives what Node gives, in a module script and a Web Worker, under %s',
    async (_policy, headers, engine) => {
      const scripts = {
        '/library.js': built(name),
        '/job.js': `import { compact } from './library.js';
        export const result = compact(${JSON.stringify(request)}, { budget: 9000 });`,
        '/worker.js': `import { result } from './job.js'; postMessage(result);`,
        '/main.js': `import { result } from './job.js';
        const worker = new Worker('/worker.js', { type: 'module' });
        globalThis.results = new Promise((done, fail) => {
          worker.onmessage = ({ data }) => done([result, data]);
          worker.onerror = fail;
        });`,
      };
      const page = await open(await serveScripts(scripts, headers));
      const { body, report } = inNode.compact(request, { budget: 9000 });
      const expected = { body, report: { ...report, engine } };
      expect(report.cuts.length).toBeGreaterThan(0);
      expect(await page.evaluate(() => globalThis.results)).toEqual([expected, expected]);
    },
  );
});

it('runs the kernels and a stored conversation from their own modules', async () => {
  const scripts = {
    '/kernels.js': built('contextfold-kernels'),
    '/conversation.js': built('contextfold-conversation-lite'),
    '/main.js': `import { hash } from './kernels.js';
      import { indexedDbStore, openConversation } from './conversation.js';
      const chat = openConversation({ store: indexedDbStore('test'), budget: 1000 });
      globalThis.results = chat.append([{ role: 'user', content: 'Hi' }]).then(async () => [hash(''), await chat.history()]);`,
  };
  const page = await open(await serveScripts(scripts));
  expect(await page.evaluate(() => globalThis.results)).toEqual([
    0xef46db3751d8e999n,
    [{ role: 'user', content: 'Hi' }],
  ]);
});
