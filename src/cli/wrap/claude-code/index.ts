// Claude Code takes its base URL from ANTHROPIC_BASE_URL, but the `env` of its settings overrides the environment.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ContextfoldError } from '../../../errors.ts';
import { PROVIDER_URLS } from '../../server/settings.ts';
import type { Client, Program, Wrapped, Wrapping } from '../client.ts';
import { allEnded, isRunning, sessionsSince } from './background.ts';
import { limitOf } from './limit.ts';
import { leaveNotice, withNoticeHooks } from './notices.ts';
import { checkRulesHold, hasManagedBaseUrl } from './organisation.ts';
import { hasRelativePaths, settingsOf, withoutSettings } from './settings.ts';

const ANTHROPIC = PROVIDER_URLS.CONTEXTFOLD_ANTHROPIC_URL;

/**
 * At any address but Anthropic's own, Claude Code drops its organisation's server-managed settings and policy limits,
 * and stops using some of the API's features, such as deferred tools. This tells it that Anthropic is behind the address.
 */
const AS_FIRST_PARTY = { _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL: '1' };

const CANNOT_COPY =
  'your settings set ANTHROPIC_BASE_URL, so wrap must copy those of --settings, and their relative paths would then ' +
  'mean other files. Make them absolute, as in Read(//srv/secret.txt), or set the base URL in the environment';

/** It should outlast a restart of the machine, as a background session does, but an unusable state stops no run. */
function privateFolder(state: string): string {
  try {
    mkdirSync(join(state, 'runs'), { recursive: true, mode: 0o700 });
    return mkdtempSync(join(state, 'runs', 'claude-'));
  } catch {
    return mkdtempSync(join(tmpdir(), 'contextfold-'));
  }
}

async function launch({ command, args, env, state, route }: Wrapping): Promise<Wrapped> {
  if (hasManagedBaseUrl(env)) return { args, env: {}, bypass: 'its managed settings set ANTHROPIC_BASE_URL' };
  const { given, variables } = settingsOf({ args, env });
  const effective = { ...env, ...variables };
  const upstream = effective.ANTHROPIC_BASE_URL || ANTHROPIC;
  const ANTHROPIC_BASE_URL = route(upstream);
  const isFirstParty = new URL(upstream).origin === ANTHROPIC;
  const added = { ANTHROPIC_BASE_URL, ...(isFirstParty && AS_FIRST_PARTY) };

  // Only one --settings counts, so ours takes in the user's. It is a file because theirs may hold a key.
  const canCopy = !hasRelativePaths(given);
  if (!canCopy && variables.ANTHROPIC_BASE_URL !== undefined) throw new ContextfoldError('not_configured', CANNOT_COPY);
  const folder = privateFolder(state);
  const settingsFlag = (name: string, settings: object): string[] => {
    writeFileSync(join(folder, name), JSON.stringify(settings));
    return ['--settings', join(folder, name)];
  };
  const removeFolder = (): void => rmSync(folder, { recursive: true, force: true });

  // A session that only answers a question needs no model, so its base URL is a path at which the proxy has nothing.
  const nowhere = { ...added, ANTHROPIC_BASE_URL: new URL('/nowhere', ANTHROPIC_BASE_URL).href };
  const plain: Program = { command, args: settingsFlag('plain.json', given), env };
  const asking: Program = {
    command,
    args: settingsFlag('asking.json', { ...given, env: { ...given.env, ...nowhere } }),
    env: { ...env, ...nowhere },
  };
  try {
    if (isFirstParty) await checkRulesHold(plain, asking);
  } catch (error) {
    removeFolder();
    throw error;
  }

  const settings = { ...given, env: { ...given.env, ...added }, hooks: withNoticeHooks(given, folder) };
  const startedAt = Date.now();
  return {
    args: canCopy ? [...settingsFlag('settings.json', settings), ...withoutSettings(args)] : args,
    env: added,
    limit: limitOf(asking, { args, env: effective }),
    notify: (line, headers) => leaveNotice(folder, line, headers),
    async finish() {
      const sessions = await sessionsSince(plain, startedAt);
      // A background session reads this file each time that it starts again, and fails if the file has gone.
      const restore = (): void => void settingsFlag('settings.json', given);
      if (sessions.some(isRunning)) return { ended: allEnded(plain, sessions).then(restore) };
      if (sessions.length > 0) restore();
      else removeFolder();
      return {};
    },
  };
}

export const claudeCode: Client = {
  title: 'Claude Code',
  bypass: 'With Bedrock, Vertex, Foundry or a base URL in managed settings, Claude Code does not use the proxy.',
  launch,
};
