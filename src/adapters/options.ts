import { ContextfoldError } from '../errors.ts';
import { type CompactOptions, checkCompactOptions } from '../options.ts';
import type { Report } from '../report.ts';
import type { Rejection } from './rejections.ts';

export interface AdapterReport extends Report {
  /** The provider refused the first attempt for this reason, and the report describes the second. */
  readonly recovered?: Rejection['kind'];
}

export interface Hooks {
  /** Called once for each compacted request, when the provider has answered. */
  readonly onReport?: (report: AdapterReport) => void;
  /** Called for a request that could not be read, and so goes out as it came. By default a warning is printed. */
  readonly onSkip?: (error: ContextfoldError) => void;
}

export type AdapterOptions = CompactOptions & Hooks;

export function checkCallback(name: string, value: unknown): void {
  if (value === undefined || typeof value === 'function') return;
  throw new ContextfoldError('invalid_option', 'expected a function', { path: name });
}

/** An SDK takes a throw for a network fault and sends the request again, so a hook's failure is only printed. */
function contained<Argument>(hook: ((argument: Argument) => void) | undefined): (argument: Argument) => void {
  return (argument) => void (async () => hook?.(argument))().catch(console.error);
}

const warn = (error: ContextfoldError): void => console.warn(`contextfold: sent uncompacted: ${error.message}`);

/** Checks options when the adapter is made, so that a mistake shows at start-up and not in a request. */
export function splitOptions({ onReport, onSkip = warn, ...options }: AdapterOptions): {
  options: CompactOptions;
  hooks: Hooks;
} {
  checkCallback('onReport', onReport);
  checkCallback('onSkip', onSkip);
  return { options: checkCompactOptions(options), hooks: { onReport: contained(onReport), onSkip: contained(onSkip) } };
}
