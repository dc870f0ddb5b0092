// Finds what a reference stands for in the caller's own history.

import type { Message, Part } from '../formats/format.ts';
import { messageCheck } from '../history/message-check.ts';
import type { Kernels } from '../kernels/engines.ts';
import { tidyForms } from '../passes/tidy.ts';
import type { Passage } from '../report.ts';
import { letters, type Place, placeName, type Reference } from '../text/references.ts';

/** A part's text. Media that is not text can only be pointed to. */
export function originalOf({ kind, text, media }: Part): string {
  if (kind !== 'media') return text;
  return media?.[0].text ?? `(An attached ${media?.[0].label}, which cannot be returned as text.)`;
}

function matches(part: Part, check: string, kernels: Kernels, isThorough: boolean): boolean {
  const text = part.kind === 'media' ? (part.media?.[0].text ?? '') : part.text;
  const forms = isThorough && part.kind === 'result' ? tidyForms(text, kernels) : [text];
  return ['result', 'media', 'user'].includes(part.kind) && forms.some((form) => letters(kernels.hash(form)) === check);
}

function findPart(
  messages: readonly Message[],
  { message, part = 0, check }: Place,
  kernels: Kernels,
): Passage | undefined {
  const passage = (at: number, index: number): Passage => ({
    reference: placeName({ message: at, part: index }),
    message: at,
    text: originalOf(messages[at].parts[index]),
  });
  const named = messages[message]?.parts[part];
  if (named && (!check || matches(named, check, kernels, false))) return passage(message, part);
  if (!check) return undefined;
  // The place is one in a compacted history, where a message stands no later than in the original, but for the note.
  for (const isThorough of [false, true]) {
    for (let step = 0; step < messages.length; step++) {
      const at = (Math.max(0, message - 1) + step) % messages.length;
      const index = messages[at].parts.findIndex((each) => matches(each, check, kernels, isThorough));
      if (index >= 0) return passage(at, index);
    }
  }
  return undefined;
}

function findMessage(messages: readonly Message[], { message, check }: Place, kernels: Kernels): number {
  const isIt = (at: number): boolean => !check || messageCheck(messages[at], kernels) === check;
  if (message < messages.length && isIt(message)) return message;
  return check ? messages.findIndex((_, at) => at >= message - 1 && isIt(at)) : -1;
}

function messagePassage({ parts }: Message, message: number, isLabelled: boolean): Passage {
  const said = parts.filter((part) => originalOf(part));
  const label = (part: Part): string => `[m${message} ${part.kind}]\n`;
  const text = said.map((part) => (isLabelled || said.length > 1 ? label(part) : '') + originalOf(part)).join('\n');
  return { reference: placeName({ message }), message, text };
}

/** One passage for a part or a message, and one for each message of a range. None if the history does not have it. */
export function findOriginals(messages: readonly Message[], { first, last }: Reference, kernels: Kernels): Passage[] {
  if (last === undefined && (first.check || first.part !== undefined))
    return [findPart(messages, first, kernels) ?? []].flat();
  const from = findMessage(messages, first, kernels);
  const to = last ?? from;
  if (from < 0 || to < from) return [];
  return messages.slice(from, to + 1).map((message, i) => messagePassage(message, from + i, last !== undefined));
}
