// Which upstream and which limit `wrap` reads from a client's own settings. Nothing is sent here.
import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { claudeCode } from '../../src/cli/wrap/claude-code/index.ts';
import { codex } from '../../src/cli/wrap/codex/index.ts';
import { geminiCli, qwenCode } from '../../src/cli/wrap/hooked-clients.ts';
import { writeFiles } from '../clients/project.ts';

const checkout = process.cwd();
let home: string;
beforeEach(() => {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'contextfold-home-')));
  writeFiles({ [join(home, 'project/file')]: '' });
  vi.stubEnv('HOME', home);
  process.chdir(join(home, 'project'));
});
afterEach(() => {
  process.chdir(checkout);
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

/** `program` is the code of the client's program, for when it is asked something. */
async function launch(client, { files = {}, args = [], env = {}, program = '' }) {
  for (const [path, content] of Object.entries(files)) writeFiles({ [join(home, path)]: content });
  const command = join(home, 'client');
  writeFileSync(command, `#!${process.execPath}\n${program}`, { mode: 0o755 });
  const routes = [];
  const route = (upstream) => `http://proxy.example/${routes.push(upstream) - 1}`;
  /** Where a request to one of the proxy's base URLs would go. */
  async function upstreamOf(url, headers = {}) {
    const upstream = routes[url.split('/').at(-1)];
    return typeof upstream === 'string'
      ? { baseUrl: upstream }
      : upstream(new Request(`${url}/responses`, { headers }));
  }
  return { ...(await client.launch({ command, args, env, state: home, route })), upstreamOf };
}

const printing = (...messages) =>
  messages.map((message) => `console.log(${JSON.stringify(JSON.stringify(message))});`).join('');

describe('Claude Code', () => {
  const at = (name) => ({ env: { ANTHROPIC_BASE_URL: `https://${name}.example` } });
  const user = { '.claude/settings.json': at('user') };
  const project = { 'project/.claude/settings.json': at('project') };
  const settingsIn = (args) => JSON.parse(readFileSync(args[1], 'utf8'));
  const answering = (response) => printing({ type: 'system' }, { type: 'control_response', response: { response } });

  test('with no base URL it is told that Anthropic is behind the proxy', async () => {
    const { env, upstreamOf } = await launch(claudeCode, {});
    expect(await upstreamOf(env.ANTHROPIC_BASE_URL)).toEqual({ baseUrl: 'https://api.anthropic.com' });
    expect(env._CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL).toBe('1');
  });

  test.each([
    ['user', { files: user, ...at('shell') }],
    ['user', { files: { '.claude/settings.json': `\ufeff${JSON.stringify(at('user'))}\r\n` } }],
    ['user', { files: { ...user, ...project }, args: ['--setting-sources', 'user'] }],
    ['project', { files: { ...user, ...project }, args: ['-p', 'hello'] }],
    ['local', { files: { ...project, 'project/.claude/settings.local.json': at('local') }, args: ['--print'] }],
    ['flag', { files: user, args: ['--settings', JSON.stringify(at('flag'))] }],
  ])('the %s settings win, and are overridden for the run; case %#', async (name, how) => {
    const { args, env, upstreamOf } = await launch(claudeCode, how);
    expect(await upstreamOf(env.ANTHROPIC_BASE_URL)).toEqual({ baseUrl: `https://${name}.example` });
    expect([Object.keys(env), settingsIn(args).env]).toEqual([['ANTHROPIC_BASE_URL'], env]);
  });

  test("the user's own --settings are carried over", async () => {
    const hook = { hooks: [{ type: 'command', command: 'mine' }] };
    const files = { ...user, 'project/mine.json': { model: 'opus', env: { A: 'b' }, hooks: { Stop: [hook] } } };
    const { args } = await launch(claudeCode, { files, args: ['--settings=mine.json', 'mcp', 'list'] });
    expect(args.toSpliced(1, 1)).toEqual(['--settings', 'mcp', 'list']);
    expect(settingsIn(args)).toMatchObject({ model: 'opus', env: { A: 'b' }, hooks: { Stop: [hook, {}] } });
  });

  test.each([
    { permissions: { deny: ['Read(/secret.txt)'] } },
    { sandbox: { filesystem: { denyRead: ['./secret'] } } },
  ])('--settings with relative paths are not copied: %j', async (mine) => {
    const how = { files: { 'project/mine.json': mine }, args: ['--settings', 'mine.json'] };
    expect((await launch(claudeCode, how)).args).toEqual(how.args);
    await expect(launch(claudeCode, { ...how, files: user })).rejects.toThrow('Make them absolute');
  });

  test('a folder chooses the upstream only once it is trusted', async () => {
    await expect(launch(claudeCode, { files: project })).rejects.toThrow('if you trust it');
    const files = { '.claude.json': { projects: { [home]: { hasTrustDialogAccepted: true } } } };
    const { env, upstreamOf } = await launch(claudeCode, { files });
    expect(await upstreamOf(env.ANTHROPIC_BASE_URL)).toEqual({ baseUrl: 'https://project.example' });
  });

  test('settings that cannot be read stop it, and are not quoted', async () => {
    const files = { '.claude/settings.json': '{ "env": PRIVATE' };
    await expect(launch(claudeCode, { files })).rejects.toThrow(
      /settings\.json: cannot be read: the syntax is not valid$/,
    );
  });

  test('a base URL in managed settings leaves it as it is', async () => {
    const launched = await launch(claudeCode, {
      files: { '.claude/remote-settings.json': at('managed') },
      args: ['-c'],
    });
    expect([launched.args, launched.env, launched.bypass]).toEqual([['-c'], {}, expect.stringContaining('managed')]);
  });

  describe.each([
    ['settings', { '.claude/remote-settings.json': { permissions: { deny: ['Bash'] } } }],
    ['policy limits', { '.claude/policy-limits.json': { restrictions: { some: { allowed: false } } } }],
  ])("with an organisation's %s", (_, files) => {
    const saying = (wrapped, plain) =>
      `if (process.env.ANTHROPIC_BASE_URL) { ${answering({ served_settings_state: wrapped })} }
      else { ${answering({ served_settings_state: plain })} }`;

    test.each([
      ['pending', 'pending'],
      ['ineligible', 'ineligible'],
    ])('it starts if they are %s behind the proxy and %s without', async (...states) => {
      expect((await launch(claudeCode, { files, program: saying(...states) })).env).toHaveProperty(
        'ANTHROPIC_BASE_URL',
      );
    });

    test.each([saying('ineligible', 'ok'), saying(undefined, undefined), ''])(
      'it is refused; case %#',
      async (program) => {
        await expect(launch(claudeCode, { files, program })).rejects.toThrow('your organisation manages settings');
      },
    );
  });

  test.each([
    [367_000, answering({ maxTokens: 400_000, autoCompactThreshold: 367_000 })],
    [400_000, answering({ maxTokens: 400_000 })],
    [167_000, 'process.exit(1)'],
  ])('its limit is %d', async (expected, program) => {
    expect(await (await launch(claudeCode, { program })).limit('claude', new Headers())).toBe(expected);
  });

  test("the session that is asked for the limit loads a folder's settings only once the user trusts it", async () => {
    const saying = (maxTokens) => answering({ maxTokens });
    const program = `if (process.argv.includes('--setting-sources=user')) { ${saying(1)} } else { ${saying(2)} }`;
    const { limit } = await launch(claudeCode, { program });
    expect(await limit('first', new Headers())).toBe(1);
    writeFiles({ [join(home, '.claude.json')]: { projects: { [home]: { hasTrustDialogAccepted: true } } } });
    expect(await limit('second', new Headers())).toBe(2);
  });

  test('a hook prints a notice once, and only in its own session', async () => {
    const { args, notify } = await launch(claudeCode, {});
    const [{ command }] = settingsIn(args).hooks.Stop[0].hooks;
    const hook = (CLAUDE_CODE_SESSION_ID) => execSync(command, { env: { CLAUDE_CODE_SESSION_ID }, encoding: 'utf8' });
    notify('Cut.', new Headers({ 'x-claude-code-session-id': 'mine' }));
    expect(['other', 'mine', 'mine'].map(hook)).toEqual(['', '{"systemMessage":"Cut."}', '']);
  });
});

describe('Codex', () => {
  const MODELS = [
    { slug: 'gpt', context_window: 100_000, max_context_window: 200_000 },
    { slug: 'gpt-long', context_window: 500_000 },
  ];
  /** A Codex with these layers of configuration, the one that wins first. */
  function having(configs = {}, account = {}) {
    const layers = Object.entries({ ...configs, user: configs.user ?? {} }).map(([type, config]) => ({
      name: { type },
      config,
    }));
    return `if (process.argv[2] === 'debug') { ${printing({ models: MODELS })} }
      else { ${printing({ id: 1, result: {} }, { id: 2, result: { layers, ...account } })} }`;
  }
  const at = (name) => ({ openai_base_url: `https://${name}.example/` });
  const shell = { OPENAI_BASE_URL: 'https://shell.example', OPENAI_API_KEY: 'exported' };
  const login = { '.codex/auth.json': {} };
  const profile = { '.codex/work.config.toml': 'openai_base_url = "https://profile.example"\r\n' };
  const signedIn = { 'chatgpt-account-id': 'a' };
  const overrideOf = ({ args }, key) => args.findLast((arg) => arg.startsWith(`${key}=`)).slice(key.length + 1);
  async function upstreamFor({ headers, ...how }) {
    const launched = await launch(codex, { program: having(), ...how });
    return launched.upstreamOf(overrideOf(launched, 'openai_base_url'), headers);
  }

  test.each([
    ['https://api.openai.com/v1', {}],
    ['https://chatgpt.com/backend-api/codex', { env: shell, headers: signedIn }],
    ['https://api.openai.com/v1', { env: shell, files: login, headers: { authorization: 'Bearer stored' } }],
    ['https://shell.example', { env: shell, files: login, headers: { authorization: 'Bearer exported' } }],
    ['https://user.example/', { env: shell, program: having({ user: at('user'), system: at('system') }) }],
    [
      'https://system.example/',
      { args: ['--ignore-user-config'], program: having({ user: at('user'), system: at('system') }) },
    ],
    [
      'https://profile.example/',
      { files: profile, args: ['exec', '-p', 'work'], program: having({ user: at('user') }) },
    ],
    ['https://flag.example/', { files: profile, args: ['-p', 'work'], program: having({ sessionFlags: at('flag') }) }],
  ])('the upstream is %s; case %#', async (baseUrl, how) => {
    expect(await upstreamFor(how)).toEqual({ baseUrl });
  });

  test("each of the user's providers keeps its own upstream", async () => {
    const providers = (...names) => ({
      model_providers: Object.fromEntries(names.map((name) => [name, { base_url: `https://${name}.example` }])),
    });
    const program = having({
      sessionFlags: { model_providers: { a: { name: 'A' } } },
      user: providers('a'),
      system: providers('b'),
    });
    const launched = await launch(codex, { program, args: ['--', '-x'] });
    for (const name of 'ab') {
      const url = overrideOf(launched, `model_providers.${name}.base_url`);
      expect(await launched.upstreamOf(url)).toEqual({ baseUrl: `https://${name}.example` });
    }
    expect(launched.args.slice(-2)).toEqual(['--', '-x']);
  });

  test("a workspace keeps its region, and another account's request is not sent", async () => {
    const workspaceRouting = {
      chatgptAccountId: 'a',
      backendOrigin: 'https://us.example',
      accountRoutingOverride: 'us',
    };
    const program = having({}, { workspaceRouting });
    expect(await upstreamFor({ program, headers: signedIn })).toEqual({
      baseUrl: 'https://us.example/backend-api/codex',
      headers: { 'x-openai-account-routing-override': 'us' },
    });
    await expect(upstreamFor({ program, headers: { 'chatgpt-account-id': 'b' } })).rejects.toThrow('was not sent');
  });

  test('a request is not sent if the region cannot be found', async () => {
    const program = `if (require('fs').existsSync('asked')) { ${printing({ id: 2, error: {} })} }
      else { require('fs').writeFileSync('asked', ''); ${having()} }`;
    await expect(upstreamFor({ program, headers: signedIn })).rejects.toThrow('was not sent');
  });

  test('it does not start if it cannot give its configuration', async () => {
    await expect(launch(codex, { program: 'process.exit(1)' })).rejects.toThrow('did not give its configuration');
  });

  test.each([
    ['gpt', {}, 90_000],
    ['gateway/gpt-long-2', {}, 450_000],
    ['unlisted', {}, 244_800],
    ['gpt', { model_context_window: 900_000 }, 180_000],
    ['gpt', { model_auto_compact_token_limit: 50_000 }, 50_000],
    ['gpt', { model_auto_compact_token_limit: 500_000 }, 90_000],
  ])('the limit for %s with %j is %d', async (model, user, expected) => {
    expect(await (await launch(codex, { program: having({ user }) })).limit(model)).toBe(expected);
  });
});

describe('the limits in settings files', () => {
  const gemini = (compressionThreshold) => `// Mine.\n${JSON.stringify({ model: { compressionThreshold } })}`;
  const small = { modelProviders: { openai: [{ id: 'small', generationConfig: { contextWindowSize: 100_000 } }] } };

  test.each([
    [geminiCli, 'gemini-2.5-pro', {}, 524_288],
    [geminiCli, 'gemini-2.5-pro', { '.gemini/settings.json': gemini(0.25) }, 262_144],
    [
      geminiCli,
      'gemini-2.5-pro',
      { '.gemini/settings.json': gemini(0.25), 'project/.gemini/settings.json': gemini(0.125) },
      131_072,
    ],
    [qwenCode, 'unlisted', {}, 167_000],
    [qwenCode, 'claude-sonnet-5-5', { '.qwen/settings.json': { context: { autoCompactThreshold: 0.5 } } }, 100_000],
    [qwenCode, 'small', { '.qwen/settings.json': small }, 67_000],
  ])('are read; case %#', async (client, model, files, expected) => {
    expect((await launch(client, { files })).limit(model)).toBe(expected);
  });
});
