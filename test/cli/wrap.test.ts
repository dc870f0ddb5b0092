// `contextfold wrap` around small programs that stand in for clients. test/clients runs the real ones.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { startProvider } from '../adapters/provider/server.ts';
import { writeFiles } from '../clients/project.ts';
import { isForSummary } from '../clients/scripted-model.ts';
import { answerWith, longRequest, MODEL } from '../worker/stats-traffic.ts';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'contextfold-wrap-')));
const provider = await startProvider();
beforeEach(() => provider.reset({ answer: answerWith() }));
afterAll(async () => {
  provider.close();
  // The proxy's process may still be saving its last record when `wrap` has ended.
  await vi.waitFor(() => rmSync(scratch, { recursive: true }), 5000);
});

writeFiles({ [join(scratch, 'request.json')]: longRequest() });
const ASK = `const ask = (base) => fetch(base + '/v1/messages', {
  method: 'POST', body: require('fs').readFileSync(${JSON.stringify(join(scratch, 'request.json'))}),
}).then((response) => response.text());`;

/** Starts `wrap` in a new home that has a program called `name`, whose code is `script`. */
function start(name, script, args, env = {}) {
  const home = mkdtempSync(join(scratch, 'home-'));
  const [bin, TMPDIR] = ['bin', 'tmp'].map((folder) => join(home, folder));
  for (const folder of [bin, TMPDIR]) mkdirSync(folder);
  writeFileSync(join(bin, name), `#!${process.execPath}\n${ASK}\n${script}`, { mode: 0o755 });
  const child = spawn(process.execPath, [resolve('dist/cli/main.js'), 'wrap', ...args], {
    cwd: home,
    env: { HOME: home, PATH: bin, TMPDIR, ANTHROPIC_BASE_URL: `${provider.url}/theirs`, ...env },
  });
  return { child, home, exited: once(child, 'exit') };
}

async function run(...args) {
  const { child, home, exited } = start(...args);
  child.stdin.end('typed');
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  return { stdout, stderr, code, home };
}

const ASKING = 'ask(process.env.ANTHROPIC_BASE_URL)';

const lastLine = ({ stderr }) => stderr.trim().split('\n').at(-1);

describe('a run', () => {
  test("keeps the user's base URL, says that summaries are on, and ends with the savings", async () => {
    const args = ['--budget', '12k', '--log', 'log', '--state', 'state', 'claude'];
    const { stdout, stderr, home } = await run('claude', ASKING, args, { CONTEXTFOLD_KEYS: 'for-a-server' });
    expect(new Set(provider.seen.map(({ url }) => url))).toEqual(new Set(['/theirs/v1/messages']));
    expect(provider.seen.at(-1).text.length).toBeLessThan(JSON.stringify(longRequest()).length / 2);
    expect([stdout, ...stderr.trim().split('\n')]).toEqual([
      '',
      expect.stringContaining('with a summary by your model'),
      expect.stringMatching(/ http:\/\/127\.0\.0\.1:\d+\/live\/#\w{32}$/),
      expect.stringMatching(
        /^contextfold: 1 request, \d cuts?.*; \$[\d.]+, against about \$[\d.]+ without Contextfold/,
      ),
    ]);
    expect(JSON.parse(readFileSync(join(home, 'log'), 'utf8'))).toMatchObject({ status: 200, fits: true });
    expect([readdirSync(join(home, 'state/stats')).length, readdirSync(join(home, 'state/runs'))]).toEqual([1, []]);
  });

  test('that observes sends the request unchanged', async () => {
    const { stderr } = await run('claude', ASKING, ['--observe', '--budget=12k', 'claude']);
    expect(provider.seen.map(({ text }) => JSON.parse(text))).toEqual([longRequest()]);
    expect(stderr).toMatch(/1 request observed, .* with Contextfold/);
  });

  test('gives the client its arguments and input as typed, and takes its exit code', async () => {
    const script = `console.log(JSON.stringify([...process.argv.slice(4), require('fs').readFileSync(0, 'utf8')])); process.exitCode = 42`;
    const theirs = ['--help', '--budget', 'a b', '$HOME; "x"', ''];
    const { stdout, stderr, code } = await run('claude', script, ['--no-summarise', 'claude', ...theirs]);
    expect([JSON.parse(stdout), code]).toEqual([[...theirs, 'typed'], 42]);
    expect(stderr).toMatch(/with no summaries.*\n.*\n.*no request came through the proxy/);
  });

  test('works with a state directory that cannot be written', async () => {
    const printed = await run('claude', ASKING, ['--state', join(scratch, 'request.json', 'state'), 'claude']);
    expect([printed.code, lastLine(printed)]).toEqual([0, expect.stringContaining('1 request,')]);
    expect(readdirSync(join(printed.home, 'tmp'))).toEqual([]);
  });

  test('says why it made no cut', async () => {
    expect(lastLine(await run('claude', ASKING, ['claude']))).toMatch(
      /0 cuts; .* Nothing needed cutting: the longest request had [\d,]+ tokens, and a cut is due by about [\d,]+\.$/,
    );
  });

  test('says when a summary failed, and does not wait for one that is slow', async () => {
    const args = ['--budget=12k', 'claude'];
    const forSummary = (answer) => (response, seen) =>
      (isForSummary(seen.text) ? answer : answerWith())(response, seen);
    provider.reset({ answer: forSummary((response) => response.writeHead(400).end()) });
    const lingering = `process.argv.includes('--safe-mode') || ${ASKING}.then(() => setTimeout(() => {}, 1000))`;
    expect(lastLine(await run('claude', lingering, args))).toMatch(/ 1 summary failed\.$/);
    provider.reset({ answer: forSummary(() => {}) });
    expect(lastLine(await run('claude', lingering, args))).toMatch(/still being written is not counted\.$/);
  });

  test('says when a request did not fit', async () => {
    const body = JSON.stringify({ ...longRequest(), system: 'Be brief. '.repeat(2000) });
    const script = `fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: ${JSON.stringify(body)} }).then((r) => r.text())`;
    expect(lastLine(await run('claude', script, ['--budget=2k', 'claude']))).toMatch(
      /1 request did not fit the budget: \w/,
    );
  });

  test('cuts before the limit that Claude Code states', async () => {
    const answer = {
      type: 'control_response',
      response: { response: { maxTokens: 58_000, autoCompactThreshold: 25_000 } },
    };
    const script = `process.argv.includes('--safe-mode') ? console.log(${JSON.stringify(JSON.stringify(answer))}) : ${ASKING}`;
    const { home } = await run('claude', script, ['--log=log', '--no-summarise', 'claude']);
    const { tokensBefore, tokensAfter } = JSON.parse(readFileSync(join(home, 'log'), 'utf8'));
    expect([tokensBefore > 25_000, tokensAfter < 25_000]).toEqual([true, true]);
  });

  test('shows the conversation to whoever has the printed address, and to nobody else', async () => {
    const seen = 'JSON.stringify([process.argv, process.env])';
    const script = `process.argv.includes('--safe-mode') || ${ASKING}.then(() => { console.log(${seen}); process.stdin.resume(); })`;
    const { child, exited } = start('claude', script, ['--budget=12k', '--no-summarise', 'claude']);
    const [given] = await once(child.stdout, 'data');
    const [, origin, token] = /(http:\S+)\/live\/#(\w+)/.exec(String(child.stderr.read()));
    const get = (path, key = token) =>
      fetch(`${origin}/live/${path}`, { headers: key ? { authorization: `Bearer ${key}` } : {} });

    const { bill, conversations } = await (await get('run')).json();
    expect([bill, conversations.length]).toEqual([expect.stringContaining('1 request,'), 1]);
    const path = `conversations/${conversations[0].id}`;
    const { request, sent, report } = await (await get(path)).json();
    expect([request, sent]).toEqual([longRequest(), JSON.parse(provider.seen[0].text)]);
    expect(report.edits).not.toEqual([]);
    for (const key of ['', 'wrong'])
      expect([(await get('run', key)).status, (await get(path, key)).status]).toEqual([401, 401]);
    expect(String(given)).not.toContain(token);

    child.stdin.end();
    await exited;
    await expect(get('run')).rejects.toThrow();
  });

  test('takes its proxy with it when it is killed', async () => {
    const { child } = start('claude', 'console.log(process.env.ANTHROPIC_BASE_URL); process.stdin.resume()', [
      'claude',
    ]);
    const health = new URL('/health', String((await once(child.stdout, 'data'))[0]));
    expect((await fetch(health)).ok).toBe(true);
    child.kill('SIGKILL');
    child.stdin.end();
    await vi.waitFor(() => expect(fetch(health)).rejects.toThrow(), 10_000);
  });

  test.each([
    ['SIGINT', 'process.on("SIGINT", () => process.exit(7));', [7, null]],
    ['SIGTERM', '', [null, 'SIGTERM']],
    ['SIGHUP', '', [null, 'SIGHUP']],
  ])('passes %s on, and ends as the client does', async (signal, handler, end) => {
    const { child, exited } = start('claude', `${handler} console.log(); setTimeout(() => {}, 30_000)`, ['claude']);
    await once(child.stdout, 'data');
    child.kill(signal);
    expect(await exited).toEqual(end);
  });

  test.each([
    [[], 2, 'name the client'],
    [['vim'], 2, '"vim" is not a client'],
    [['--bugdet', '5', 'claude'], 2, '--bugdet'],
    [['codex'], 127, 'codex was not found'],
    [['pi'], 127, 'pi was not found'],
  ])('that cannot start says why: %j', async (args, code, message) => {
    expect(await run('claude', '', args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

describe('a client that loads a hook', () => {
  const loading = (path, use) => `import(${path}).then((hook) => ${use}).then(() => ${ASKING})`;
  const PI = loading(
    'process.argv.at(-1)',
    `hook.default({
      getSettings: () => ({ compaction: { reserveTokens: 175_000 } }),
      on: (event, handle) => event === 'turn_start' &&
        handle({}, { model: { id: '${MODEL}', contextWindow: 200_000 }, ui: { notify: (line) => console.log(line) } }),
    })`,
  );
  const OPENCODE = loading(
    'JSON.parse(process.env.OPENCODE_CONFIG_CONTENT).plugin.at(-1)',
    `hook.default({ client: { tui: { showToast: async ({ body }) => console.log(body.message) } } }).then((hooks) =>
      hooks['chat.params']({ model: { api: { id: '${MODEL}' }, limit: { context: 57_000, output: 64_000 } } }))`,
  );

  test.each([
    ['pi', PI],
    ['opencode', OPENCODE],
  ])('%s is cut below the limit that its plugin states, and shows a notice at a cut', async (name, script) => {
    const { stdout } = await run(name, script, ['--no-summarise', name]);
    const [, sent] = /^Contextfold cut the history from [\d,]+ to ([\d,]+) tokens. See http\S+#\w+$/m.exec(stdout);
    expect(Number(sent.replace(',', ''))).toBeLessThan(25_000);
  });

  test.each([
    ['pi', PI],
    ['opencode', OPENCODE],
    ['gemini', ASKING],
    ['qwen', ASKING],
  ])('%s is rerouted from the base URL that it chose', async (name, script) => {
    const env = { OPENCODE_CONFIG_CONTENT: '{ /* mine */ "plugin": ["mine"], }' };
    expect(lastLine(await run(name, script, ['--no-summarise', name], env))).toContain('1 request,');
    expect(provider.seen).toMatchObject([{ url: '/theirs/v1/messages' }]);
    expect(Object.keys(provider.seen[0].headers).join()).not.toContain('contextfold');
  });

  test('is rerouted when it starts itself again, but the programs that it runs are not', async () => {
    const program = join(scratch, 'users-program.cjs');
    writeFiles({ [program]: `${ASK} ${ASKING}` });
    const script = `const node = (...args) => require('child_process').execFileSync(process.execPath, args);
      if (process.argv[2]) ${ASKING}; else node(__filename, 'again'), node(${JSON.stringify(program)})`;
    expect(lastLine(await run('gemini', script, ['gemini']))).toContain('1 request,');
    expect(provider.seen).toHaveLength(2);
  });
});
