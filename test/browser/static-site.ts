import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Serves scripts by path, and a page that loads /main.js as a module, until the test ends. Returns the page's URL. */
export async function serveScripts(scripts: Record<string, string>, headers: Record<string, string> = {}) {
  const server = createServer(({ url }, response) => {
    const script = scripts[url];
    response.writeHead(200, { ...headers, 'content-type': `text/${script ? 'javascript' : 'html'}; charset=utf-8` });
    response.end(script ?? '<!doctype html><script type="module" src="/main.js"></script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/`;
}
