// Claude Code takes its base URL from ANTHROPIC_BASE_URL, but the `env` of its settings overrides the environment.
import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { ContextfoldError } from '../../errors.ts';
import { PROVIDER_URLS } from '../server/settings.ts';
import { type Client, type Launch, parseSettings, readSettings } from './client.ts';

interface Settings {
  env: NodeJS.ProcessEnv;
  projects: Record<string, { hasTrustDialogAccepted?: boolean }>;
}

const OPTIONS = {
  settings: { type: 'string' },
  'setting-sources': { type: 'string' },
  print: { type: 'boolean', short: 'p' },
} as const;

const read = (...path: string[]): Partial<Settings> => readSettings(join(...path), JSON.parse);

function isTrusted(folder: string, projects: Settings['projects'] = {}): boolean {
  if (projects[folder.replaceAll('\\', '/')]?.hasTrustDialogAccepted) return true;
  return dirname(folder) !== folder && isTrusted(dirname(folder), projects);
}

/** The settings of the `--settings` flag, and the variables that all settings together set. */
function settingsOf({ args, env }: Launch): { given: Partial<Settings>; variables: NodeJS.ProcessEnv } {
  const { values } = parseArgs({ args: [...args], options: OPTIONS, strict: false });
  const sources = String(values['setting-sources'] ?? 'user,project,local');
  const from = (source: string, ...path: string[]) => (sources.includes(source) ? read(...path).env : undefined);
  const flag = String(values.settings ?? '{}');
  const given = /^\s*\{/.test(flag) ? parseSettings<Settings>('--settings', () => flag, JSON.parse) : read(flag);
  const state = read(env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  const user = { ...state.env, ...from('user', env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json') };
  const project = { ...from('project', '.claude/settings.json'), ...from('local', '.claude/settings.local.json') };

  // Claude Code asks before it lets a folder choose where its key goes, except with --print. So must we.
  const redirects = project.ANTHROPIC_BASE_URL && project.ANTHROPIC_BASE_URL !== user.ANTHROPIC_BASE_URL;
  if (redirects && !values.print && !isTrusted(process.cwd(), state.projects)) {
    const message =
      "this folder's .claude settings set ANTHROPIC_BASE_URL; run claude here once to say if you trust it";
    throw new ContextfoldError('not_configured', message);
  }
  return { given, variables: { ...user, ...project, ...given.env } };
}

function withoutSettings(args: readonly string[]): string[] {
  const { tokens } = parseArgs({ args: [...args], options: OPTIONS, strict: false, tokens: true });
  const taken = tokens.flatMap((token) =>
    token.kind === 'option' && token.name === 'settings'
      ? [token.index, token.index + (token.inlineValue ? 0 : 1)]
      : [],
  );
  return args.filter((_, index) => !taken.includes(index));
}

export const claudeCode: Client = {
  title: 'Claude Code',
  bypass: 'With Bedrock, Vertex, Foundry or a base URL in managed settings, Claude Code does not use the proxy.',
  launch({ args, env, scratch, route }) {
    const { given, variables } = settingsOf({ args, env });
    const { ANTHROPIC_BASE_URL, ENABLE_TOOL_SEARCH } = { ...env, ...variables };
    const upstream = ANTHROPIC_BASE_URL || PROVIDER_URLS.CONTEXTFOLD_ANTHROPIC_URL;
    const added: NodeJS.ProcessEnv = { ANTHROPIC_BASE_URL: route(upstream) };
    // At any address but Anthropic's own, Claude Code stops deferring tools and sends every definition in full.
    if (new URL(upstream).origin === PROVIDER_URLS.CONTEXTFOLD_ANTHROPIC_URL) {
      added.ENABLE_TOOL_SEARCH = ENABLE_TOOL_SEARCH ?? 'true';
    }
    if (variables.ANTHROPIC_BASE_URL === undefined) return { args, env: added };

    // Only one --settings counts, so ours takes in the user's. It is a file because theirs may hold a key.
    const file = join(scratch, 'settings.json');
    writeFileSync(file, JSON.stringify({ ...given, env: { ...given.env, ...added } }));
    return { args: ['--settings', file, ...withoutSettings(args)], env: added };
  },
};
