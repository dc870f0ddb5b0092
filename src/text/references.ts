// A reference is a place and a check on what was there: `m12.1-kqxea` is part 1 of message 12. The check lets recall
// find the original even when the place is one in a history that had been compacted before.

const CHECK_LETTERS = 5;

export interface Place {
  readonly message: number;
  readonly part?: number;
  readonly check?: string;
}

export interface Reference {
  readonly first: Place;
  /** The last message of a range. */
  readonly last?: number;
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

const REFERENCE = /^m(\d+)(?:\.(\d+))?(?:-([a-z]{5}))?(?:(?:\.\.|-)(?:m(\d+)|(end)))?(?:@(\d+))?$/;

/** Reads `m12`, `m12.1`, `m3-m40` or `m3..end`, each with or without a check, and with or without `@` and an offset. */
export function parseReference(text: string): Reference | undefined {
  const [found, message, part, check, last, end, offset = 0] = REFERENCE.exec(text) ?? [];
  if (!found) return undefined;
  return {
    first: { message: Number(message), part: part === undefined ? undefined : Number(part), check },
    last: end ? Number.POSITIVE_INFINITY : last === undefined ? undefined : Number(last),
    offset: Number(offset),
  };
}
