import * as v from 'valibot';
import { ContextfoldError } from '../errors.ts';
import { type CompactOptions, callback, checkCompactOptions, checkOptions, described } from '../options.ts';
import type { Hooks } from './reporting.ts';

/** The adapters' own options that are plain data, and so can be given to the proxy too. */
export const adapterDataOptions = {
  observe: described(v.boolean(), 'Send each request unchanged, and report what compaction would have saved.'),
};

const ownSchema = v.object({
  ...adapterDataOptions,
  onReport: v.optional(callback<NonNullable<Hooks['onReport']>>()),
  onSkip: v.optional(callback<NonNullable<Hooks['onSkip']>>()),
});
type OwnOptions = v.InferInput<typeof ownSchema>;

export type AdapterOptions = CompactOptions & OwnOptions;

/** An adapter's options, with those of `compact` set apart. */
export type AdapterSettings = OwnOptions & { readonly options: CompactOptions };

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
  const { onReport, onSkip = warn, ...settings } = splitOptions(given);
  return { ...settings, onReport: contained(onReport), onSkip: contained(onSkip) };
}
