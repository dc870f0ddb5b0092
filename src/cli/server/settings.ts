// The Worker's settings for a server on this machine, from defaults, the environment and flags, in that order.
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Env } from '../../worker/env.ts';
import { checkKeys } from '../../worker/keys.ts';
import { modelAliases } from '../../worker/model-aliases.ts';
import { configuredOptions, proxyOptions } from '../../worker/proxy-options.ts';
import { parseOptions } from '../../worker/query.ts';
import { checkUpstreams } from '../../worker/upstreams.ts';
import type { Values } from '../command.ts';
import { PROXY_FLAGS } from './flags.ts';

export const PROVIDER_URLS = {
  CONTEXTFOLD_ANTHROPIC_URL: 'https://api.anthropic.com',
  CONTEXTFOLD_OPENAI_URL: 'https://api.openai.com',
  CONTEXTFOLD_GEMINI_URL: 'https://generativelanguage.googleapis.com',
} as const;

function queryOf(options: Values): string {
  const texts = Object.entries(options).map(([name, value]) => [
    name,
    typeof value === 'object' ? JSON.stringify(value) : String(value),
  ]);
  return String(new URLSearchParams(texts));
}

/** Checks everything now, so that a mistake shows at start-up and not in a client's first request. */
export function settingsFrom(values: Values, defaults: Values = {}): Env {
  const given: Env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => name.startsWith('CONTEXTFOLD_')),
  );
  const flags = Object.fromEntries(Object.entries(values).filter(([name]) => name in PROXY_FLAGS));
  const options = {
    budget: 'auto',
    ...defaults,
    ...configuredOptions(given),
    ...parseOptions(proxyOptions, queryOf(flags)),
  };
  const env = {
    ...PROVIDER_URLS,
    ...given,
    CONTEXTFOLD_PROXY_OPTIONS: queryOf(options),
    CONTEXTFOLD_UPSTREAMS: [given.CONTEXTFOLD_UPSTREAMS, values.upstream].filter(Boolean).join(' '),
    CONTEXTFOLD_MODEL_ALIASES: [given.CONTEXTFOLD_MODEL_ALIASES, values.modelAlias].filter(Boolean).join(' '),
  };
  checkUpstreams(env);
  modelAliases(env);
  checkKeys(env);
  return env;
}

export const stateDirectory = ({ state }: Values): string =>
  resolve((state as string | undefined) ?? envPaths('contextfold', { suffix: '' }).data);
