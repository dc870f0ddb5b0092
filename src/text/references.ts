// A reference is a place and a check on what was there: `m12.1-kqxea` is part 1 of message 12. The check lets recall
// find the original even when the place is one in a history that had been compacted before.
import type { Message, PartKind } from '../formats/format.ts';
import type { Kernels } from '../kernels/engines.ts';

const CHECK_LETTERS = 5;
/** How much of an assistant's text is sure to outlast any shortening. */
const SURE_OPENING = 40;
const LASTING: readonly PartKind[] = ['user', 'assistant', 'call', 'result'];

export interface Place {
  readonly message: number;
  readonly part?: number;
  readonly check?: string;
}

export interface Reference {
  readonly first: Place;
  /** The end of a range of messages. */
  readonly last?: Place;
  /** How many characters to skip. */
  readonly offset: number;
}

export function letters(digest: bigint, count = CHECK_LETTERS): string {
  let rest = Number(digest & 0xffffffffn);
  let text = '';
  for (let i = 0; i < count; i++, rest = Math.floor(rest / 26)) text += String.fromCharCode(97 + (rest % 26));
  return text;
}

export function placeName({ message, part, check }: Place): string {
  return `m${message}${part === undefined ? '' : `.${part}`}${check ? `-${check}` : ''}`;
}

/** The check of a whole message. It covers only what a compacted copy of the message still has. */
export function messageCheck({ parts }: Message, kernels: Kernels): string {
  const last = parts.findLast(
    ({ kind, text }) => LASTING.includes(kind) && (kind !== 'user' || !text.startsWith('[contextfold')),
  );
  const length = last?.kind === 'result' ? 0 : last?.kind === 'assistant' ? SURE_OPENING : undefined;
  return letters(kernels.hash(`${last?.id} ${last?.text.slice(0, length)}`));
}

const PLACE = String.raw`m(\d+)(?:\.(\d+))?(?:-([a-z]{${CHECK_LETTERS}}))?`;
const REFERENCE = new RegExp(String.raw`^${PLACE}(?:(?:\.\.|-)${PLACE}|(\.\.end))?(?:@(\d+))?$`);

export function parseReference(text: string): Reference | undefined {
  const found = REFERENCE.exec(text);
  if (!found) return undefined;
  const place = (at: number): Place => ({
    message: Number(found[at]),
    part: found[at + 1] === undefined ? undefined : Number(found[at + 1]),
    check: found[at + 2],
  });
  const last = found[7] ? { message: Number.POSITIVE_INFINITY } : found[4] === undefined ? undefined : place(4);
  return { first: place(1), last, offset: Number(found[8] ?? 0) };
}
