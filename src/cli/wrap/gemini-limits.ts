// Where Gemini CLI and its fork Qwen Code compact by themselves. Neither can be asked, so their settings are read.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { modelFor } from '../../models/model.ts';
import { parseJsonc, readSettings, type Wrapped } from './client.ts';

interface Generation {
  readonly generationConfig?: { readonly contextWindowSize?: number };
}

interface Settings {
  model: Generation & { readonly compressionThreshold?: number };
  context: { readonly autoCompactThreshold?: number };
  modelProviders: Record<string, (Generation & { readonly id: string })[]>;
}

type Limit = NonNullable<Wrapped['limit']>;

/** The system's settings, the project's, the user's and the system's defaults. Each overrides those after it. */
function layersOf(system: string, defaults: string | undefined, project: string, user: string): Partial<Settings>[] {
  const files = [system, join(project, 'settings.json'), join(user, 'settings.json')];
  return [...files, defaults || join(dirname(system), 'system-defaults.json')].map((file) => {
    try {
      return readSettings<Settings>(file, parseJsonc);
    } catch {
      // The client reports a broken file by itself, and no key goes astray if a limit is missed.
      return {};
    }
  });
}

function systemFile(name: string, nameOnMac: string): string {
  if (process.platform === 'darwin') return `/Library/Application Support/${nameOnMac}/settings.json`;
  return join(process.platform === 'win32' ? 'C:\\ProgramData' : '/etc', name, 'settings.json');
}

const firstNumber = (values: readonly unknown[]): number | undefined =>
  values.find((value): value is number => typeof value === 'number' && value > 0);

export function geminiLimit(env: NodeJS.ProcessEnv): Limit {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || systemFile('gemini-cli', 'GeminiCli');
  const user = join(env.GEMINI_CLI_HOME || homedir(), '.gemini');
  const layers = layersOf(system, env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH, '.gemini', user);
  const share = firstNumber(layers.map(({ model }) => model?.compressionThreshold)) ?? 0.5;
  return (model) => share * (model.startsWith('gemma-4') ? 256_000 : 1_048_576);
}

/** Qwen Code gives other makers' models this window, with few exceptions. */
const QWEN_USUAL_WINDOW = 200_000;
/** It compacts when no more than this is left of the window, whatever the share. */
const QWEN_RESERVE = 33_000;

function qwenWindow(model: string): number {
  const { name, window, isWindowKnown } = modelFor(model);
  if (!isWindowKnown) return QWEN_USUAL_WINDOW;
  return /^(qwen|gemini)/.test(name ?? '') ? window : Math.min(window, QWEN_USUAL_WINDOW);
}

export function qwenLimit(env: NodeJS.ProcessEnv): Limit {
  const system = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || systemFile('qwen-code', 'QwenCode');
  const layers = layersOf(
    system,
    env.QWEN_CODE_SYSTEM_DEFAULTS_PATH,
    '.qwen',
    env.QWEN_HOME || join(homedir(), '.qwen'),
  );
  const share = firstNumber(layers.map(({ context }) => context?.autoCompactThreshold)) ?? 0.85;
  const listed = layers.flatMap(({ modelProviders }) => Object.values(modelProviders ?? {}).flat());
  return (model) => {
    const configs = [...listed.filter((entry) => entry?.id === model), ...layers.map((layer) => layer.model)];
    const window = firstNumber(configs.map((entry) => entry?.generationConfig?.contextWindowSize)) ?? qwenWindow(model);
    return Math.min(share * window, window > QWEN_RESERVE ? window - QWEN_RESERVE : window);
  };
}
