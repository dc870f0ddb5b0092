import * as v from 'valibot';
import { ContextfoldError } from '../errors.ts';
import { type CompactOptions, callback, checkCompactOptions, checkOptions, described } from '../options.ts';
import type { StateStore } from '../state/store.ts';
import { milliseconds } from '../summaries/options.ts';
import type { Summariser } from '../summaries/summariser.ts';
import type { Hooks } from './hooks.ts';

/** The adapters' own options that are plain data, and so can be given to the proxy too. */
export const adapterDataOptions = {
  cacheMarkers: described(
    v.picklist(['5m', '1h']),
    'Add cache markers of this lifetime to Claude requests that have none.',
  ),
  observe: described(v.boolean(), 'Send each request unchanged, and report what compaction would have saved.'),
  summarise: described(v.boolean(), "Ahead of each cut, ask the conversation's own model for a summary."),
  summaryTimeoutMs: described(milliseconds, 'How long a summary may take. No request waits for it.'),
};

const isStore = (given: unknown): boolean =>
  ['get', 'set', 'delete'].every((method) => typeof (given as Record<string, unknown>)?.[method] === 'function');

const ownSchema = v.object({
  ...adapterDataOptions,
  summarise: v.optional(v.union([v.boolean(), callback<Summariser>()], 'expected true, false or a summariser')),
  state: v.optional(v.custom<StateStore>(isStore, 'expected a store with the methods get, set and delete')),
  onCut: v.optional(callback<NonNullable<Hooks['onCut']>>()),
  onReport: v.optional(callback<NonNullable<Hooks['onReport']>>()),
  onSummary: v.optional(callback<NonNullable<Hooks['onSummary']>>()),
  waitUntil: v.optional(callback<(work: Promise<unknown>) => void>()),
  onSkip: v.optional(callback<NonNullable<Hooks['onSkip']>>()),
});
type OwnOptions = v.InferInput<typeof ownSchema>;

export type AdapterOptions = CompactOptions & OwnOptions;

/** An adapter's options, with those of `compact` set apart. */
export type AdapterSettings = OwnOptions & {
  readonly options: CompactOptions;
  /** The process lives on between requests, so it can summarise an idle conversation before its cache expires. */
  readonly summarisesIdle?: boolean;
};

export function checkCallback(name: string, value: unknown): void {
  if (value === undefined || typeof value === 'function') return;
  throw new ContextfoldError('invalid_option', 'expected a function', { path: name });
}

/** Checks the options, and leaves the hooks as they are. */
export function splitOptions(given: AdapterOptions): AdapterSettings {
  const own = checkOptions(ownSchema, given);
  const rest = Object.entries(given).filter(([name]) => !Object.hasOwn(ownSchema.entries, name));
  return { ...own, options: checkCompactOptions(Object.fromEntries(rest)) };
}

/** An SDK takes a throw for a network fault and sends the request again, so a hook's failure is only printed. */
function contained<Argument>(hook: ((argument: Argument) => void) | undefined): (argument: Argument) => void {
  return (argument) => void (async () => hook?.(argument))().catch(console.error);
}

const warn = (error: ContextfoldError): void => console.warn(`contextfold: sent uncompacted: ${error.message}`);

/** Checks options when the adapter is made, so that a mistake shows at start-up and not in a request. */
export function settingsOf(given: AdapterOptions): AdapterSettings {
  const { onCut, onReport, onSummary, waitUntil, onSkip = warn, ...settings } = splitOptions(given);
  return {
    ...settings,
    onCut: contained(onCut),
    onReport: contained(onReport),
    onSummary: contained(onSummary),
    waitUntil: contained(waitUntil),
    onSkip: contained(onSkip),
  };
}
