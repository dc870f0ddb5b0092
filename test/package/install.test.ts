// Installs the package outside the checkout, as a user would, and runs it. The tools come from the checkout, but all
// that they resolve comes from the new project.
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { publint } from 'publint';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { unstable_startWorker } from 'wrangler';
import { sampleConversation } from '../../web/playground/sample.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { useBrowser } from '../browser/browser.ts';
import { configure, say, texts } from '../browser/chat-page.ts';
import { modelServer } from '../browser/model-server.ts';
import { startServer } from '../cli/start-server.ts';
import { answerWith, ask, statsAt } from '../worker/stats-traffic.ts';

process.env.WRANGLER_SEND_METRICS = 'false';
process.env.CLOUDFLARE_CF_FETCH_ENABLED = 'false';

const open = useBrowser();
const request = sampleConversation(4);
const scratch = mkdtempSync(join(tmpdir(), 'contextfold-package-'));
const repository = join(scratch, 'repository');
/** `npm run` describes the checkout in these, which would steer the npm that is run from here. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package_|config_(local_prefix|allow_scripts))/i.test(name)),
);
let tarball: string;

async function run(cwd: string, command: string, ...args: string[]) {
  const done = promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 });
  return done.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)));
}

// A repository of the working tree with nothing built, so that only `prepare` can supply dist/.
beforeAll(async () => {
  const { stdout } = await run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\0').filter(existsSync)) cpSync(file, join(repository, file));
  await run(repository, 'git', 'init');
  await run(repository, 'git', 'add', '.');
  await run(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-m',
    'Snapshot',
  );
  symlinkSync(resolve('node_modules'), join(repository, 'node_modules'));
  await run(repository, 'npm', 'pack', '--pack-destination', scratch);
  tarball = join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz')),
  );
});
afterAll(() => rmSync(scratch, { recursive: true }));

it('passes publint, suggestions included', async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer }, strict: true });
  expect(messages).toEqual([]);
});

it('lets the example chat be copied out, built, and used with a model', async () => {
  const root = join(scratch, 'my-chat');
  cpSync(join(repository, 'examples/chat'), root, { recursive: true });
  await run(root, 'npm', 'install', '--prefer-offline', tarball);
  await run(root, 'npm', 'run', 'build');
  const site = await preview({ root, configFile: false, logLevel: 'error', preview: { host: '127.0.0.1', port: 0 } });
  onTestFinished(() => site.close());

  const [page, model] = await Promise.all([open(site.resolvedUrls.local[0]), modelServer()]);
  await configure(page, { baseUrl: model.url, model: 'small' });
  await say(page, 'Hello');
  (await model.next()).finish('Hello to you');
  await texts(page).toEqual(['Hello', 'Hello to you']);
});

describe.each([
  ['a tarball', () => tarball],
  ['a git URL', () => `git+${pathToFileURL(repository)}`],
])('installed from %s', (_source, specifier) => {
  const root = mkdtempSync(join(scratch, 'project-'));
  let inNode: { full; lite; tokens };

  beforeAll(async () => {
    cpSync('test/package/consumer', root, { recursive: true });
    writeFileSync(join(root, 'package.json'), '{ "private": true, "type": "module" }');
    writeFileSync(join(root, 'request.json'), JSON.stringify(request));
    await run(root, 'npm', 'install', '--prefer-offline', specifier());
    inNode = JSON.parse((await run(root, process.execPath, 'node.js')).stdout);
  });

  it('compacts in Node, on WASM', () => {
    for (const { body, report } of [inNode.full, inNode.lite]) {
      expect(report).toMatchObject({ fits: true, engine: 'wasm' });
      expect(body.messages.length).toBeLessThan(request.messages.length);
    }
  });

  it('loads every entry in Node that needs neither Workers nor LangChain', async () => {
    const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
    const entries = Object.keys(exports).filter((entry) => !/worker|langchain|package\.json/.test(entry));
    const script = `for (const entry of ${JSON.stringify(entries)}) console.log(Object.keys(await import('contextfold' + entry.slice(1))).length > 0)`;
    expect((await run(root, process.execPath, '--input-type=module', '-e', script)).stdout).toBe(
      'true\n'.repeat(entries.length),
    );
  });

  it('loads the LangChain middleware once LangChain is installed', async () => {
    for (const peer of ['@langchain', 'langchain']) {
      symlinkSync(resolve('node_modules', peer), join(root, 'node_modules', peer));
      onTestFinished(() => rmSync(join(root, 'node_modules', peer)));
    }
    const script = "console.log(Object.keys(await import('contextfold/langchain')).length > 0)";
    expect((await run(root, process.execPath, '--input-type=module', '-e', script)).stdout).toBe('true\n');
  });

  it('holds the modules for pages with no bundler', () => {
    expect(readdirSync(join(root, 'node_modules/contextfold/dist/browser'))).toEqual(
      expect.arrayContaining(['contextfold.js', 'contextfold-lite.js']),
    );
  });

  it('has a command that runs', async () => {
    const command = join(root, 'node_modules/.bin/contextfold');
    expect(JSON.parse((await run(root, command, 'compact', 'request.json', '--budget', '9000')).stdout)).toEqual(
      inNode.full.body,
    );
    expect((await run(root, command, '--version')).stdout).toMatch(/^\d+\.\d+\.\d+/);
  });

  it('serves the API, the proxy, the stats and the pages, with nothing but the package', async () => {
    const provider = await startProvider();
    onTestFinished(provider.close);
    provider.answer = answerWith();
    const program = join(root, 'node_modules/.bin/contextfold');
    const { url, stop } = await startServer(join(root, 'state'), { program, vars: upstreamsAt(provider.url) });
    onTestFinished(() => stop());
    const compacted = await fetch(`${url}/v1/compact?budget=9000`, { method: 'POST', body: JSON.stringify(request) });
    expect(await compacted.json()).toEqual(inNode.full);
    await ask(url);
    expect((await statsAt(url)).compacted).toMatchObject({ requests: 1, inputTokens: 10_000 });
    await (await open(`${url}/stats/`)).getByRole('slider', { name: 'Bill so far' }).waitFor();
    await (await open(url)).locator('#charts[aria-busy=false]').waitFor();
  });

  it('holds the modules that wrapped clients load', () => {
    const hooks = readdirSync(join(root, 'node_modules/contextfold/dist/cli/wrap/hooks'));
    expect(hooks).toEqual(expect.arrayContaining(['opencode.js', 'pi.js', 'preload.js']));
  });

  it.each(['nodenext', 'preserve'])('has types that check with --module %s', async (module) => {
    const flags = ['--noEmit', '--strict', '--target', 'es2022', '--module', module];
    expect((await run(root, resolve('node_modules/.bin/tsc'), ...flags, 'types.ts')).stdout).toBe('');
  });

  it('gives the same in a fresh Worker project, as a library and as an app', async () => {
    const dev = {
      server: { hostname: '127.0.0.1', port: 0 },
      inspector: false,
      persist: false,
      watch: false,
      logLevel: 'error',
    };
    const worker = await unstable_startWorker({ config: join(root, 'wrangler.toml'), dev });
    onTestFinished(() => worker.dispose());
    const post = async (path) => {
      const headers = { 'content-type': 'application/json', 'x-contextfold-key': 'a-key-for-this-test-only' };
      return (
        await fetch(new URL(path, await worker.url), { method: 'POST', headers, body: JSON.stringify(request) })
      ).json();
    };
    expect(await post('/job')).toEqual(inNode);
    expect(await post('/v1/compact?budget=9000')).toEqual(inNode.full);
  });

  const address = { host: '127.0.0.1', port: 0 };
  const config = { root, configFile: false, logLevel: 'error', server: address, preview: address };

  it.each([
    ['in development', async () => (await createServer(config)).listen()],
    ['built', () => build(config).then(() => preview(config))],
  ])('gives the same in a Vite page and its Web Worker, %s', async (_mode, start) => {
    const server = await start();
    onTestFinished(() => server.close());
    const page = await open(server.resolvedUrls.local[0]);
    await page.waitForFunction(() => globalThis.runJob);
    expect(await page.evaluate((body) => globalThis.runJob(body), request)).toEqual([inNode, inNode]);
  });
});
