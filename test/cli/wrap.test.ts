// `contextfold wrap` around small programs that stand in for clients. test/clients runs the real ones.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { startProvider } from '../adapters/provider/server.ts';
import { writeFiles } from '../clients/project.ts';
import { answerWith, longRequest } from '../worker/stats-traffic.ts';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'contextfold-wrap-')));
const provider = await startProvider();
beforeEach(() => provider.reset({ answer: answerWith() }));
afterAll(() => {
  provider.close();
  rmSync(scratch, { recursive: true });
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

describe('a run', () => {
  test("keeps the user's base URL, says that summaries are on, and ends with the savings", async () => {
    const args = ['--budget', '12k', '--log', 'log', '--state', 'state', 'claude'];
    const { stdout, stderr, home } = await run('claude', ASKING, args, { CONTEXTFOLD_KEYS: 'for-a-server' });
    expect(new Set(provider.seen.map(({ url }) => url))).toEqual(new Set(['/theirs/v1/messages']));
    expect(provider.seen.at(-1).text.length).toBeLessThan(JSON.stringify(longRequest()).length / 2);
    expect([stdout, ...stderr.trim().split('\n')]).toEqual([
      '',
      expect.stringContaining('summarise is on'),
      expect.stringMatching(/^contextfold: 1 request, \d cuts?; \$[\d.]+, against about \$[\d.]+ without compaction/),
    ]);
    expect(JSON.parse(readFileSync(join(home, 'log'), 'utf8'))).toMatchObject({ status: 200, fits: true });
    expect([readdirSync(join(home, 'state/stats')).length, readdirSync(join(home, 'tmp'))]).toEqual([1, []]);
  });

  test('that observes sends the request unchanged', async () => {
    const { stderr } = await run('claude', ASKING, ['--observe', '--budget=12k', 'claude']);
    expect(provider.seen.map(({ text }) => JSON.parse(text))).toEqual([longRequest()]);
    expect(stderr).toMatch(/1 request observed, .* with compaction/);
  });

  test('gives the client its arguments and input as typed, and takes its exit code', async () => {
    const script = `console.log(JSON.stringify([...process.argv.slice(2), require('fs').readFileSync(0, 'utf8')])); process.exitCode = 42`;
    const theirs = ['--help', '--budget', 'a b', '$HOME; "x"', ''];
    const { stdout, stderr, code } = await run('claude', script, ['--no-summarise', 'claude', ...theirs]);
    expect([JSON.parse(stdout), code]).toEqual([[...theirs, 'typed'], 42]);
    expect(stderr).toMatch(/with no summaries.*\n.*no request came through the proxy/);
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
  ])('that cannot start says why: %j', async (args, code, message) => {
    expect(await run('claude', '', args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

describe('a client that loads a hook', () => {
  const lastLine = ({ stderr }) => stderr.trim().split('\n').at(-1);
  const loading = (path) => `import(${path}).then((hook) => hook.default()).then(() => ${ASKING})`;

  test.each([
    ['pi', loading('process.argv.at(-1)')],
    ['opencode', loading('JSON.parse(process.env.OPENCODE_CONFIG_CONTENT).plugin[1]')],
    ['gemini', ASKING],
    ['qwen', ASKING],
  ])('%s is rerouted from the base URL that it chose', async (name, script) => {
    const env = { OPENCODE_CONFIG_CONTENT: '{ /* mine */ "plugin": ["mine"], }' };
    expect(lastLine(await run(name, script, [name], env))).toContain('1 request,');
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
