// Runs the recipe for `useChat` in docs/browser.md, bundled from the built package.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { startProvider } from '../adapters/provider/server.ts';
import { useBrowser } from './browser.ts';

const open = useBrowser();
const [recipe] = /(?<=```jsx\n).*?(?=```)/s.exec(readFileSync('docs/browser.md', 'utf8'));
const MOUNT = `import { createRoot } from 'react-dom/client';
createRoot(document.querySelector('main')).render(<Chat />);`;

/** Serves the page, and passes /v1 on to the provider. */
async function serve(script, provider) {
  const server = createServer((request, response) => {
    const { url, method, headers } = request;
    if (url.startsWith('/v1/')) {
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      request.pipe(forward(provider.url + url, { method, headers }, relay));
    } else if (url === '/main.js') response.writeHead(200, { 'content-type': 'text/javascript' }).end(script);
    else
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end('<main></main><script type="module" src="/main.js"></script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

it('says that earlier messages were compacted, from the first reply for which they were', async () => {
  const stdin = { contents: recipe + MOUNT, loader: 'jsx', resolveDir: '.' };
  const { outputFiles, warnings } = await build({
    stdin,
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    write: false,
  });
  expect(warnings).toEqual([]);
  const provider = await startProvider();
  onTestFinished(() => provider.close());
  const page = await open(await serve(outputFiles[0].text, provider));

  const replyTo = (turn) =>
    `${Array.from({ length: 600 }, (_, i) => `Order ${turn} has ${i} items.`).join(' ')} End of reply ${turn}.`;
  const isWhole = (seen) =>
    seen.body.messages.filter(({ content }, at) => at % 2 && content === replyTo((at - 1) / 2)).length;
  let turn = 0;
  for (let isCut = false; !isCut && turn < 12; turn++) {
    provider.script.push({ text: replyTo(turn) });
    expect(await page.getByRole('status').count()).toBe(0);
    await page.getByLabel('Message').fill(`List order ${turn}.`);
    await page.keyboard.press('Enter');
    await page.getByText(`End of reply ${turn}.`).waitFor();
    isCut = isWhole(provider.seen[turn]) < turn;
  }
  expect(turn).toBeGreaterThan(3);
  await expect
    .poll(() => page.locator('article').last().getByRole('status').allTextContents())
    .toEqual(['Earlier messages were compacted.']);
  expect(await page.locator('article').count()).toBe(2 * turn);
  expect(provider.refusals()).toEqual([]);
});
