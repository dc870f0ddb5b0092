// Every text that we write ends in a marker with a seal: a hash of the text and of the call that it answers. A tool
// that prints something like a marker, or a copy of a real one, does not match its seal and stays ordinary text.
import type { Kernels } from '../kernels/engines.ts';
import { letters } from './references.ts';

export const RECALL_TOOL = 'recall_context';

/** The id of the call whose result is the notes. It has nine letters and digits, as the strictest provider demands. */
export const NOTES_CALL_ID = 'notes0001';

export const MARKER_OPENING = '[contextfold: ';
/** What text that follows a user's message is sealed for. A note in a result is sealed for that result's call. */
export const APPENDIX_OWNER = 'note';
/** How the marker of a result begins if at most one line of it is left. */
export const OUTPUT_OMITTED = 'Output omitted';
const SEAL_LETTERS = 4;
const SEAL_LENGTH = ' #]'.length + SEAL_LETTERS;

export interface Sealed {
  /** What stands before the marker's line. */
  readonly body: string;
  readonly says: string;
}

/** `body`, then a marker that says `says`, sealed for `owner`. */
export function seal({ body, says }: Sealed, owner: string, kernels: Kernels): string {
  const text = `${body}${body && '\n'}${MARKER_OPENING}${says}`;
  return `${text} #${letters(kernels.hash(`${owner}\n${text}`), SEAL_LETTERS)}]`;
}

/** The parts of a text that `seal` made for `owner`. Any other text gives nothing. */
export function unseal(text: string, owner: string, kernels: Kernels): Sealed | undefined {
  if (!text.endsWith(']') || !text.startsWith(' #', text.length - SEAL_LENGTH)) return undefined;
  const start = text.lastIndexOf('\n') + 1;
  if (!text.startsWith(MARKER_OPENING, start)) return undefined;
  const sealed = {
    body: text.slice(0, Math.max(0, start - 1)),
    says: text.slice(start + MARKER_OPENING.length, -SEAL_LENGTH),
  };
  return seal(sealed, owner, kernels) === text ? sealed : undefined;
}

/** How a marker gives its reference. It names the recall tool only if the request has it. */
export function citation(reference: string, canRecall: boolean): string {
  return canRecall ? `${RECALL_TOOL} has the original under ref ${reference}` : `ref ${reference}`;
}

/** Whether a request has the recall tool, given its tools as JSON. */
export const offersRecall = (toolsText: string): boolean => toolsText.includes(`"${RECALL_TOOL}"`);

/** A page of recalled text, ending in the reference to the rest. */
export const continuedUnder = (page: string, next: string): string => `${page}\n[The rest is under ref ${next}]`;

export function citedReference(says: string): string | undefined {
  return /\bref (m\S+)$/.exec(says)?.[1];
}

/** Marks a gap inside a text whose closing marker has the reference. */
export function gap(what: string): string {
  return `[… ${what} …]`;
}

/** The count that stands for a run of equal lines. It means nothing without the line before it. */
export const isRunCount = (line = ''): boolean => line.startsWith('[previous line repeated');

/** Whether a text holds something like one of our markers. A tool that writes files can use it to refuse a copy. */
export function containsMarker(text: string): boolean {
  return text.includes(MARKER_OPENING) || /\[… \d+ (of \d+ )?(line|character|item|field)s? [^\n\]]{0,80}…\]/.test(text);
}
