// Which upstream `wrap` reads from a client's own settings. Nothing is sent here.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { claudeCode } from '../../src/cli/wrap/claude-code.ts';
import { codex } from '../../src/cli/wrap/codex.ts';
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

function launch(client, { files = {}, args = [], env = {}, headers = {} }) {
  for (const [path, content] of Object.entries(files)) writeFiles({ [join(home, path)]: content });
  const route = (upstream) => `proxy>${typeof upstream === 'string' ? upstream : upstream(new Headers(headers))}`;
  return client.launch({ args, env, scratch: home, route });
}

describe('Claude Code', () => {
  const at = (name) => ({ env: { ANTHROPIC_BASE_URL: `https://${name}.example` } });
  const user = { '.claude/settings.json': at('user') };
  const project = { 'project/.claude/settings.json': at('project') };

  test('with no base URL it gets only variables, and keeps its tool search', () => {
    const env = { ANTHROPIC_BASE_URL: 'proxy>https://api.anthropic.com', ENABLE_TOOL_SEARCH: 'true' };
    expect(launch(claudeCode, { args: ['-c'] })).toEqual({ args: ['-c'], env });
    expect(launch(claudeCode, { env: { ENABLE_TOOL_SEARCH: 'false' } }).env.ENABLE_TOOL_SEARCH).toBe('false');
  });

  test.each([
    ['user', { files: user, ...at('shell') }],
    ['user', { files: { '.claude/settings.json': `\ufeff${JSON.stringify(at('user'))}\r\n` } }],
    ['user', { files: { ...user, ...project }, args: ['--setting-sources', 'user'] }],
    ['project', { files: { ...user, ...project }, args: ['-p', 'hello'] }],
    ['local', { files: { ...project, 'project/.claude/settings.local.json': at('local') }, args: ['--print'] }],
    ['flag', { files: user, args: ['--settings', JSON.stringify(at('flag'))] }],
  ])('the %s settings win, and are overridden for the run; case %#', (name, how) => {
    const { args, env } = launch(claudeCode, how);
    expect(env).toEqual({ ANTHROPIC_BASE_URL: `proxy>https://${name}.example` });
    expect(JSON.parse(readFileSync(args[1], 'utf8'))).toEqual({ env });
  });

  test("the user's own --settings are carried over", () => {
    const files = { ...user, 'project/mine.json': { model: 'opus', env: { A: 'b' } } };
    const { args } = launch(claudeCode, { files, args: ['--settings=mine.json', 'mcp', 'list'] });
    expect(args.toSpliced(1, 1)).toEqual(['--settings', 'mcp', 'list']);
    expect(JSON.parse(readFileSync(args[1], 'utf8'))).toMatchObject({ model: 'opus', env: { A: 'b' } });
  });

  test('a folder chooses the upstream only once it is trusted', () => {
    expect(() => launch(claudeCode, { files: project })).toThrow('if you trust it');
    const files = { '.claude.json': { projects: { [home]: { hasTrustDialogAccepted: true } } } };
    expect(launch(claudeCode, { files }).env.ANTHROPIC_BASE_URL).toBe('proxy>https://project.example');
  });

  test('settings that cannot be read stop it, and are not quoted', () => {
    const files = { '.claude/settings.json': '{ "env": PRIVATE' };
    expect(() => launch(claudeCode, { files })).toThrow(/settings\.json: cannot be read: the syntax is not valid$/);
  });
});

describe('Codex', () => {
  const config = { '.codex/config.toml': 'openai_base_url = "https://config.example"' };
  const shell = { OPENAI_BASE_URL: 'https://shell.example', OPENAI_API_KEY: 'exported' };
  const login = { '.codex/auth.json': {} };
  const profile = { '.codex/work.config.toml': 'openai_base_url = "https://profile.example"' };

  test.each([
    ['https://api.openai.com/v1', {}],
    ['https://chatgpt.com/backend-api/codex', { env: shell, headers: { 'chatgpt-account-id': 'a' } }],
    ['https://api.openai.com/v1', { env: shell, files: login, headers: { authorization: 'Bearer stored' } }],
    ['https://shell.example', { env: shell, files: login, headers: { authorization: 'Bearer exported' } }],
    ['https://shell.example', { env: { OPENAI_BASE_URL: 'https://shell.example' } }],
    ['https://config.example', { files: config, env: { OPENAI_BASE_URL: 'https://shell.example' } }],
    ['https://profile.example', { files: { ...config, ...profile }, args: ['exec', '-p', 'work'] }],
    ['https://flag.example', { files: config, args: ['-c', 'openai_base_url=https://flag.example'] }],
    ['https://flag.example', { files: config, args: ['--config=openai_base_url="https://flag.example"'] }],
  ])('the upstream is %s; case %#', (url, how) => {
    expect(launch(codex, how).args.findLast((arg) => arg.startsWith('openai_base_url'))).toBe(
      `openai_base_url=proxy>${url}`,
    );
  });

  test("each of the user's providers keeps its own upstream", () => {
    const files = { '.codex/config.toml': '[model_providers.a]\r\nbase_url = "https://a.example"\r\n' };
    const { args } = launch(codex, {
      files,
      args: ['-c', 'model_providers.b={base_url="https://b.example"}', '--', '-x'],
    });
    for (const name of 'ab') expect(args).toContain(`model_providers.${name}.base_url=proxy>https://${name}.example`);
    expect(args.slice(-2)).toEqual(['--', '-x']);
  });
});
