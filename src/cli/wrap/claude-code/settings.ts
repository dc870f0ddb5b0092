// Reads Claude Code's settings files and flags.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { ContextfoldError } from '../../../errors.ts';
import { type Launch, parseSettings, readSettings } from '../client.ts';

export interface Settings {
  env: NodeJS.ProcessEnv;
  hooks: Record<string, unknown[]>;
  permissions: object;
  sandbox: { filesystem?: object };
  restrictions: object;
  projects: Record<string, { hasTrustDialogAccepted?: boolean }>;
}

const OPTIONS = {
  settings: { type: 'string' },
  'setting-sources': { type: 'string' },
  autocompact: { type: 'string' },
  print: { type: 'boolean', short: 'p' },
} as const;

export const read = (...path: string[]): Partial<Settings> => readSettings(join(...path), JSON.parse);

export const homeOf = (env: NodeJS.ProcessEnv): string => env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');

/** Claude Code's own record, of the folders that the user has trusted among other things. */
const stateOf = (env: NodeJS.ProcessEnv): Partial<Settings> => read(env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');

function isTrusted(folder: string, projects: Settings['projects'] = {}): boolean {
  if (projects[folder.replaceAll('\\', '/')]?.hasTrustDialogAccepted) return true;
  return dirname(folder) !== folder && isTrusted(dirname(folder), projects);
}

/** The settings of the `--settings` flag, and the variables that all settings together set. */
export function settingsOf({ args, env }: Launch): { given: Partial<Settings>; variables: NodeJS.ProcessEnv } {
  const { values } = parseArgs({ args: [...args], options: OPTIONS, strict: false });
  const sources = String(values['setting-sources'] ?? 'user,project,local');
  const from = (source: string, ...path: string[]) => (sources.includes(source) ? read(...path).env : undefined);
  const flag = String(values.settings ?? '{}');
  const given = /^\s*\{/.test(flag) ? parseSettings<Settings>('--settings', () => flag, JSON.parse) : read(flag);
  const state = stateOf(env);
  const user = { ...state.env, ...from('user', homeOf(env), 'settings.json') };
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

export function withoutSettings(args: readonly string[]): string[] {
  const { tokens } = parseArgs({ args: [...args], options: OPTIONS, strict: false, tokens: true });
  const taken = tokens.flatMap((token) =>
    token.kind === 'option' && token.name === 'settings'
      ? [token.index, token.index + (token.inlineValue ? 0 : 1)]
      : [],
  );
  return args.filter((_, index) => !taken.includes(index));
}

/** Whether the settings hold a path that may start at their own file's folder, and so would mean another in a copy. */
export function hasRelativePaths({ permissions = {}, sandbox }: Partial<Settings>): boolean {
  const entriesOf = (lists: object): string[] => Object.values(lists).filter(Array.isArray).flat();
  return (
    entriesOf(permissions).some((rule) => /^(?!Bash\b)\w+\(\/(?!\/)/.test(rule)) ||
    entriesOf(sandbox?.filesystem ?? {}).some((path) => !/^[/~]/.test(path))
  );
}

/** Flags that give a session with `--print` the limit that the user's own has, but for `--settings`. */
export function limitFlags({ args, env }: Launch): string[] {
  const { values } = parseArgs({ args: [...args], options: OPTIONS, strict: false });
  // With --print, Claude Code obeys a folder's settings without asking, and those can name commands.
  const trustsFolder = values.print || isTrusted(process.cwd(), stateOf(env).projects);
  const flags = {
    autocompact: values.autocompact,
    'setting-sources': trustsFolder ? values['setting-sources'] : 'user',
  };
  return Object.entries(flags).flatMap(([name, value]) => (typeof value === 'string' ? `--${name}=${value}` : []));
}
