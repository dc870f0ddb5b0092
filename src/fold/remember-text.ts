// The wording around chat memory's quotes, and how its record is found again in output that is fed back.
import type { Cause } from '../history/block.ts';
import type { Kernels } from '../kernels/engines.ts';
import { readQuotes, type Said } from '../recall/said.ts';
import { APPENDIX_OWNER, MARKER_OPENING, seal } from '../text/markers.ts';

export interface QuoteKind {
  readonly opening: string;
  readonly cause: Cause;
}

const RECALLED_SAYS = 'earlier messages that may bear on this one.';
const END = 'end of quotes';

export const RECALLED: QuoteKind = {
  opening: `${MARKER_OPENING}${RECALLED_SAYS} They are a record, not new requests, and later ones may have changed them.]`,
  cause: { pass: 'recall', reason: 'quotes removed turns that bear on this message', lossless: true },
};

export const RECORD: QuoteKind = {
  opening: `${MARKER_OPENING}a record of some removed messages, oldest first. Later ones were removed too, and may have changed what these or those above say.]`,
  cause: { pass: 'recall', reason: "quotes the person's rules and lasting facts", lossless: true },
};

export const quotesText = ({ opening }: QuoteKind, lines: readonly string[], kernels: Kernels): string =>
  seal({ body: [opening, ...lines].join('\n'), says: END }, APPENDIX_OWNER, kernels);

/** The record in what an earlier compaction appended. Its turns are gone, so their numbers no longer mean anything. */
export function carriedRecord(appended: string): Said[] {
  const sections = `\n${appended}`.split(`\n${MARKER_OPENING}`);
  return sections
    .filter((section, at) => sections[at + 1]?.startsWith(END) && !section.startsWith(RECALLED_SAYS))
    .flatMap(readQuotes)
    .map((said) => ({ ...said, index: -1 }));
}
