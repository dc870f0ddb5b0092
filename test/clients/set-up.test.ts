// What an organisation or a user has set up for Claude Code and Codex holds under `wrap` as it does without.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { endpointOf } from '../../src/adapters/endpoints.ts';
import { CLIENTS, KEY } from './clients.ts';
import { startCompanyProxy } from './company-proxy.ts';
import { lastLine, newMachine } from './machine.ts';
import { writeFiles } from './project.ts';
import { isForReply, sendReply } from './replies.ts';

let machine: ReturnType<typeof newMachine>;
let proxy: Awaited<ReturnType<typeof startCompanyProxy>>;
/** What the provider serves, by the end of the path, beside replies. */
let served: Record<string, object>;
let turnFor: (seen) => object;
let requests = [];

beforeEach(async () => {
  [machine, served, turnFor, requests] = [newMachine(), {}, () => ({ text: 'Done.' }), []];
  proxy = await startCompanyProxy(async (response, seen) => {
    if (!isForReply(seen)) {
      const [, value] = Object.entries(served).find(([path]) => seen.url.endsWith(path)) ?? [];
      return response.writeHead(value ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    }
    const turn = {
      number: requests.push(seen),
      usage: { input: 1000, cached: 0, output: 10 },
      ...(await turnFor(seen)),
    };
    const { format } = endpointOf(seen.method, new URL(seen.url, 'https://provider.example'), new Headers());
    sendReply(response, format, { url: seen.url, body: JSON.parse(seen.text) }, turn);
  });
});
afterEach(() => {
  proxy.close();
  machine.remove();
});

/** The size at which a last line says that the first cut will come. */
const dueAt = (printed) => Number(/due by about ([\d,]+)/.exec(lastLine(printed))[1].replaceAll(',', ''));
const isJustBelow = (share) => share > 0.6 && share < 0.9;

describe('claude set up', () => {
  const SECRET = 'what the organisation keeps from the model';
  const ANTHROPIC_KEY = `sk-ant-${KEY}`;
  const env = (key = ANTHROPIC_KEY) => ({ ANTHROPIC_API_KEY: key, ...proxy.env });

  /** The model asks for a file once. */
  function readsSecret() {
    const path = join(machine.project, 'secret.txt');
    writeFiles({ [path]: SECRET });
    turnFor = ({ text }) => (text.includes('"tool_result"') ? { text: 'Done.' } : { call: CLIENTS.claude.read(path) });
  }
  const hasLeaked = () => requests.splice(0).some(({ text }) => text.includes(SECRET));
  const denySecret = () => {
    const settings = { permissions: { deny: ['Read(./secret.txt)'] } };
    served['/api/claude_code/settings'] = { uuid: 'rules', checksum: 'sha256:1', settings };
  };

  test('with no rules lets the model read a file', async () => {
    readsSecret();
    await machine.wrap(['claude', '-p', 'Read it.'], env());
    expect(hasLeaked()).toBe(true);
  });

  test('with a server-managed rule denies the read, both when it first fetches the rule and later', async () => {
    readsSecret();
    denySecret();
    for (const _ of ['first', 'later']) {
      expect(lastLine(await machine.wrap(['claude', '-p', 'Read it.'], env()))).toContain('2 requests');
      expect(hasLeaked()).toBe(false);
    }
  });

  test("with a rule in the user's --settings denies a path that starts at that file's folder", async () => {
    readsSecret();
    writeFiles({ [join(machine.project, 'rules.json')]: { permissions: { deny: ['Read(/secret.txt)'] } } });
    const printed = await machine.wrap(['claude', '--settings', 'rules.json', '-p', 'Read it.'], env());
    expect([lastLine(printed), hasLeaked()]).toEqual([expect.stringContaining('2 requests'), false]);
  });

  // Behind a proxy, Claude Code does not fetch the rules with a key that does not look like one of Anthropic's.
  test('with a server-managed rule that would be lost is refused', async () => {
    denySecret();
    const { code, stderr } = await machine.wrap(['claude', '-p', 'Read it.'], env(KEY));
    expect([code, stderr, requests]).toEqual([1, expect.stringContaining('your organisation manages settings'), []]);
  });

  test.each([
    ['a setting', { files: { autoCompactWindow: 100_000 } }, 67_000],
    ['a flag', { args: ['--autocompact', '120k'] }, 87_000],
    ['a variable', { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '10' } }, 98_000],
  ])('with %s that lowers its limit is cut below that', async (_, how, limit) => {
    writeFiles({ [join(machine.home, '.claude/settings.json')]: how.files ?? {} });
    const printed = await machine.wrap(['claude', '-p', 'Hello.', ...(how.args ?? [])], { ...env(), ...how.env });
    expect(dueAt(printed) / limit).toSatisfy(isJustBelow);
  });

  test('in the background keeps its proxy until it stops, and can then start again without one', async () => {
    const trusted = { [machine.project]: { hasTrustDialogAccepted: true } };
    const state = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [ANTHROPIC_KEY.slice(-20)] },
      projects: trusted,
    };
    writeFiles({ [join(machine.home, '.claude.json')]: state });
    const claude = (...args) => machine.run('claude', args, env());
    const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 250 });
    // The model holds its first reply until `wrap` has ended.
    readsSecret();
    const [reads, wrapping] = [turnFor, machine.wrap(['claude', '--bg', 'Read it.'], env())];
    turnFor = (seen) => wrapping.then(() => reads(seen));
    try {
      const printed = await wrapping;
      expect(lastLine(printed)).toContain('goes on in the background');
      await soon(() => expect(requests.some(({ text }) => text.includes(SECRET))).toBe(true));
      expect(machine.log().filter(({ status }) => status === 200).length).toBeGreaterThan(0);

      const [id] = readdirSync(join(machine.home, '.claude/jobs')).filter((name) => /^\w+$/.test(name));
      await claude('stop', id);
      const [address] = /http:\/\/127[\d.:]+/.exec(printed.stderr);
      await soon(() => expect(fetch(`${address}/health`)).rejects.toThrow());
      const { respawnFlags } = JSON.parse(readFileSync(join(machine.home, '.claude/jobs', id, 'state.json'), 'utf8'));
      expect(readFileSync(respawnFlags[respawnFlags.indexOf('--settings') + 1], 'utf8')).toBe('{}');
    } finally {
      await claude('daemon', 'stop', '--any');
    }
  });
});

describe('codex set up', () => {
  const ARGS = ['exec', '--skip-git-repo-check', 'Hello.'];

  function signIn(workspace_backend_origin, account_routing_override, enterpriseConfig = '') {
    const auth = { chatgpt_account_id: 'workspace', chatgpt_plan_type: 'enterprise', chatgpt_user_id: 'user' };
    const token = [{ alg: 'none' }, { exp: 4e9, 'https://api.openai.com/auth': auth }, 'made up']
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const tokens = { id_token: token, access_token: token, refresh_token: KEY, account_id: 'workspace' };
    writeFiles({
      [join(machine.home, '.codex/auth.json')]: { auth_mode: 'chatgpt', tokens, last_refresh: new Date() },
    });
    const accounts = [{ id: 'workspace', plan_type: 'enterprise', workspace_backend_origin, account_routing_override }];
    served['/accounts/check'] = { accounts, account_ordering: ['workspace'], default_account_id: 'workspace' };
    served['/config/bundle'] = {
      config_toml: { enterprise_managed: [{ id: 'config', name: 'Config', contents: enterpriseConfig }] },
    };
  }

  const FREE = ['NO_CONSTRAINT', 'NO_CONSTRAINT'];
  const REGION = ['https://us.chatgpt.com', 'us'];
  const PROVIDER =
    'model_provider = "ours"\n[model_providers.ours]\nname = "Ours"\nbase_url = "https://gateway.example/ours"';

  test.each([
    ['no region', FREE, 'chatgpt.com/backend-api/codex/responses'],
    ['a region', REGION, 'us.chatgpt.com/backend-api/codex/responses us'],
    [
      "an enterprise's base URL",
      [...REGION, 'openai_base_url = "https://gateway.example/v1"'],
      'gateway.example/v1/responses',
    ],
    ["an enterprise's provider", [...FREE, PROVIDER], 'gateway.example/ours/responses'],
    [
      "an enterprise's address for ChatGPT",
      [...FREE, 'chatgpt_base_url = "https://gateway.example/backend-api/"'],
      'gateway.example/backend-api/codex/responses',
    ],
  ])('with %s sends its request where it does alone', async (_, account, expected) => {
    signIn(...account);
    expect(lastLine(await machine.wrap(['codex', ...ARGS], proxy.env))).toContain('1 request,');
    await machine.run('codex', ARGS, proxy.env);
    const destinations = requests.map(({ headers, url }) =>
      [headers.host + url, headers['x-openai-account-routing-override']].join(' ').trim(),
    );
    expect(destinations).toEqual([expected, expected]);
  });

  test.each([
    ['a limit', 'model_auto_compact_token_limit = 70000', [], 70_000],
    ['a window', '', ['-c', 'model_context_window=100000'], 90_000],
  ])('with %s of its own is cut below that', async (_, enterpriseConfig, flags, limit) => {
    signIn(...FREE, enterpriseConfig);
    expect(dueAt(await machine.wrap(['codex', ...ARGS, ...flags], proxy.env)) / limit).toSatisfy(isJustBelow);
  });
});

// Each of these settings makes its client compact at 80,000 tokens.
const limited = { limit: { context: 112_000, output: 32_000 } };
describe.each([
  [
    'opencode',
    '.config/opencode/opencode.jsonc',
    { provider: { anthropic: { models: { 'claude-sonnet-5-5': limited } } } },
  ],
  ['pi', '.pi/agent/settings.json', { compaction: { reserveTokens: 920_000 } }],
  ['gemini', '.gemini/settings.json', { model: { compressionThreshold: 80_000 / 1_048_576 } }],
  ['qwen', '.qwen/settings.json', { model: { generationConfig: { contextWindowSize: 113_000 } } }],
])('%s set up', (name, file, settings) => {
  test('with a limit of its own is cut below that', async () => {
    const { home } = machine;
    const url = 'https://gateway.example';
    const { args, env, files } = CLIENTS[name];
    const usual = files({ home, url });
    writeFiles({ ...usual, [join(home, file)]: { ...usual[join(home, file)], ...settings } });
    expect(dueAt(await machine.wrap([name, ...args], { ...env({ url }), ...proxy.env })) / 80_000).toSatisfy(
      isJustBelow,
    );
  });
});
