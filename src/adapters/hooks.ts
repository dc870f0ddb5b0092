// What an adapter tells its user.
import type { ContextfoldError } from '../errors.ts';
import type { RefusalCause } from '../formats/replies/refusals.ts';
import type { Usage } from '../models/prices.ts';
import type { Report } from '../report.ts';

/** Why a request goes to the provider. */
export type Purpose = 'reply' | 'recall' | 'summary';

/** What happened in the course of one request of the caller's. Middleware adds to it, and the report gives it out. */
export interface Tally {
  /** The look-ups that the model made with the recall tool. */
  recalls: number;
  /** 1 if this request is a cut that takes a new summary. */
  summaries: number;
  /** Why the summary that was begun for this cut is not there. It quotes nothing of the conversation. */
  summaryError?: string;
  /** The provider refused the first attempt for this reason, and the report describes the second. */
  recovered?: RefusalCause['kind'];
  /** Each request that went to the provider, in order, with the usage that the provider stated for it. */
  readonly requests: { readonly purpose: Purpose; usage?: Usage }[];
}

/** The report of `compact`, and what it is about. */
export interface CutReport extends Report {
  /** The request's `x-request-id` header, or else a random id. It is the same in `onCut` and `onReport`. */
  readonly requestId: string;
  /** The person or thread that the request names, if any. */
  readonly endUser?: string;
  readonly model?: string;
}

export interface AdapterReport extends CutReport, Readonly<Tally> {
  /** Whether this very request is a cut, and so misses the prompt cache. */
  readonly cut: boolean;
  /** The request went out unchanged, and the figures say what compaction would have done. */
  readonly observed?: true;
  /** The sum over `requests`. It is absent if the provider stated none. */
  readonly usage?: Usage;
}

export interface SummaryReport {
  readonly model?: string;
  readonly endUser?: string;
  /** What the provider stated for the request that asked the conversation's own model. */
  readonly usage?: Usage;
  /** Why there is no summary. It quotes nothing of the conversation. */
  readonly error?: string;
}

export interface Hooks {
  /** Called once for each compacted request, when its reply has ended, broken off or been cancelled. */
  readonly onReport?: (report: AdapterReport) => void;
  /** Called when a request is about to be a cut, before it is sent. */
  readonly onCut?: (report: CutReport) => void;
  /** Called when a summary has been written in the background, or has failed. */
  readonly onSummary?: (report: SummaryReport) => void;
  /** Called for a request that could not be read, and so goes out as it came. By default a warning is printed. */
  readonly onSkip?: (error: ContextfoldError) => void;
}
