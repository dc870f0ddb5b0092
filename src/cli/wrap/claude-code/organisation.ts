// An organisation's rules for Claude Code must hold under `wrap` as they do without it.
import { ContextfoldError } from '../../../errors.ts';
import type { Answered } from '../ask.ts';
import type { Program } from '../client.ts';
import { askClaude } from './ask.ts';
import { homeOf, read } from './settings.ts';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** Claude Code's copy of the settings that it last fetched for the account. */
const servedSettings = (env: NodeJS.ProcessEnv): ReturnType<typeof read> => read(homeOf(env), 'remote-settings.json');

/** Managed settings outrank all that `wrap` can set. */
export function hasManagedBaseUrl(env: NodeJS.ProcessEnv): boolean {
  const installed = read(MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code', 'managed-settings.json');
  return [servedSettings(env), installed].some((settings) => settings.env?.ANTHROPIC_BASE_URL);
}

/** Asks how the fetch of the account's rules stands: `ok`, `pending`, `failed` or `ineligible`. */
function askAboutRules(program: Program): Promise<Answered<{ served_settings_state?: string }>> {
  // The user may not have trusted this folder yet, and a session without a terminal would not ask them.
  return askClaude({ ...program, args: [...program.args, '--setting-sources=user'] }, { subtype: 'get_settings' });
}

/**
 * The variable that keeps the rules in force behind a proxy is not documented, and does not cover every kind of key. So
 * this throws if the account has rules, unless Claude Code confirms that wrapping it does not lose them.
 */
export async function checkRulesHold(plain: Program, wrapped: Program): Promise<void> {
  const asked = await Promise.all([plain, wrapped].map(askAboutRules));
  const [alone, behindProxy] = asked.map(({ answer }) => answer?.served_settings_state);
  if (behindProxy === 'ok' || behindProxy === 'pending' || (alone !== undefined && alone === behindProxy)) return;
  // By its end, the plain session has stored what it fetched.
  await Promise.all(asked.map(({ ended }) => ended));
  const { restrictions } = read(homeOf(plain.env), 'policy-limits.json');
  if (Object.keys({ ...servedSettings(plain.env), ...restrictions }).length === 0) return;
  throw new ContextfoldError(
    'not_configured',
    'your organisation manages settings for Claude Code, and Claude Code does not confirm that they would hold ' +
      'behind a proxy. Update Claude Code and Contextfold, or run claude without wrap',
  );
}
