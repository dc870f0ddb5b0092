// A gateway lets a team call a model by a name of its own, which says nothing of the window, the tokens or the prices.
import type { Pipeline } from '../adapters/pipeline.ts';
import { ContextfoldError } from '../errors.ts';
import { modelFor } from '../models/model.ts';
import { type Env, pairsOf } from './env.ts';

const SETTING = 'CONTEXTFOLD_MODEL_ALIASES';

/** What an alias stands for: a model that the table has, or else a window in tokens. */
type Meaning = { readonly model: string } | { readonly window: number };

function meaningOf(alias: string, text: string): Meaning {
  if (/^[1-9]\d*$/.test(text)) return { window: Number(text) };
  if (modelFor(text).isWindowKnown) return { model: text };
  const message = `"${text}" is not a known model; name one that is, or give the window in tokens, as in ${alias}=200000`;
  throw new ContextfoldError('not_configured', message, { path: SETTING });
}

export function modelAliases(env: Env = {}): Map<unknown, Meaning> {
  const aliases = new Map<unknown, Meaning>();
  for (const [alias, text] of pairsOf(env[SETTING], SETTING, 'ALIAS=MODEL')) {
    if (aliases.has(alias))
      throw new ContextfoldError('not_configured', `"${alias}" is named twice`, { path: SETTING });
    aliases.set(alias, meaningOf(alias, text));
  }
  return aliases;
}

/** Compacts a request for an alias as one for its model, unless its options say otherwise. The alias is what is sent. */
export function withModelAliases(pipeline: Pipeline, env: Env | undefined): Pipeline {
  return (incoming, send) => {
    const { options } = incoming.settings;
    const meaning = modelAliases(env).get(options.model ?? incoming.model ?? incoming.request.model);
    if (!meaning) return pipeline(incoming, send);
    const known = 'model' in meaning ? meaning : { modelInfo: { ...meaning, ...options.modelInfo } };
    return pipeline({ ...incoming, settings: { ...incoming.settings, options: { ...options, ...known } } }, send);
  };
}
