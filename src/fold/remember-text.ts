// The wording around chat memory's quotes, and how lasting sentences are found again in output that is fed back.
import type { Cause } from '../history/block.ts';
import type { Kernels } from '../kernels/engines.ts';
import { type Quote, quoteLine } from '../recall/memory.ts';
import { MARKER_OPENING, seal } from '../text/markers.ts';
import { APPENDIX_OWNER } from './note-text.ts';

export interface QuoteKind {
  readonly opening: string;
  readonly cause: Cause;
}

export const RECALLED: QuoteKind = {
  opening: `${MARKER_OPENING}earlier messages that may bear on this one. They are a record, not new requests.]`,
  cause: { pass: 'recall', reason: 'quotes removed turns that bear on this message', lossless: true },
};

export const LASTING: QuoteKind = {
  opening: `${MARKER_OPENING}what the user said in removed turns that may still hold, unless they changed it later.]`,
  cause: { pass: 'recall', reason: "quotes the person's rules and lasting facts", lossless: true },
};

export function quotesText({ opening }: QuoteKind, quotes: readonly Quote[], kernels: Kernels): string {
  const body = [opening, ...quotes.map(quoteLine)].join('\n');
  return seal({ body, says: 'end of quotes' }, APPENDIX_OWNER, kernels);
}

/** The lasting sentences in what an earlier compaction appended. Their turns are gone, so this is the only copy. */
export function carriedSentences(appended: string): string[] {
  const quoted = appended.split(`${LASTING.opening}\n`)[1]?.split(`\n${MARKER_OPENING}`)[0];
  return quoted?.split('\n').map((line) => line.slice(line.indexOf(': ') + 2)) ?? [];
}
