// Finds what a reference stands for in the caller's own history.
import type { Message, Part } from '../formats/format.ts';
import { messageCheck } from '../history/message-check.ts';
import type { Kernels } from '../kernels/engines.ts';
import { tidyForms } from '../passes/tidy.ts';
import type { Passage } from '../report.ts';
import { letters, type Place, placeName, type Reference } from '../text/references.ts';

/** Where a part stands: the index of its message, and its index in that message. */
export interface PartPlace {
  readonly message: number;
  readonly part: number;
}

export interface Originals {
  readonly passages: readonly Passage[];
  /** The parts that hold an image or another file, which the passages can only mention. */
  readonly attachments: readonly PartPlace[];
}

export const hasAttachment = ({ media }: Part): boolean => Boolean(media?.some(({ text }) => text === undefined));

/** A part's text. Media that is not text can only be mentioned. */
export function originalOf({ kind, text, media }: Part): string {
  if (kind !== 'media') return text;
  return media?.[0].text ?? `(An attached ${media?.[0].label}.)`;
}

function matches(part: Part, check: string, kernels: Kernels, isThorough: boolean): boolean {
  const text = part.kind === 'media' ? (part.media?.[0].text ?? '') : part.text;
  const forms = isThorough && part.kind === 'result' ? tidyForms(text, kernels) : [text];
  return (
    part.kind !== 'thinking' && part.kind !== 'other' && forms.some((form) => letters(kernels.hash(form)) === check)
  );
}

function findPart(messages: readonly Message[], place: Place, kernels: Kernels): PartPlace | undefined {
  const { message, part = 0, check } = place;
  const named = messages[message]?.parts[part];
  if (named && (!check || matches(named, check, kernels, false))) return { message, part };
  if (!check) return undefined;
  // The place is one in a compacted history, where a message stands no later than in the original, but for the note.
  for (const isThorough of [false, true]) {
    for (let step = 0; step < messages.length; step++) {
      const at = (Math.max(0, message - 1) + step) % messages.length;
      const index = messages[at].parts.findIndex((each) => matches(each, check, kernels, isThorough));
      if (index >= 0) return { message: at, part: index };
    }
  }
  return undefined;
}

function findMessage(messages: readonly Message[], { message, check }: Place, kernels: Kernels): number {
  const isIt = (at: number): boolean => !check || messageCheck(messages[at], kernels) === check;
  if (message < messages.length && isIt(message)) return message;
  return check ? messages.findIndex((_, at) => at >= message - 1 && isIt(at)) : -1;
}

const placesIn = (messages: readonly Message[], message: number): PartPlace[] =>
  messages[message]?.parts.map((_, part) => ({ message, part })) ?? [];

const partAt = (messages: readonly Message[], { message, part }: PartPlace): Part => messages[message].parts[part];

function resultsOf(messages: readonly Message[], call: PartPlace): PartPlace[] {
  const { id } = partAt(messages, call);
  const sharingId = (message: number, kind: Part['kind']): PartPlace[] =>
    placesIn(messages, message).filter(
      (each) => partAt(messages, each).kind === kind && partAt(messages, each).id === id,
    );
  const results = sharingId(call.message, 'result');
  // Ids recur, so a later call with this one's ends the search.
  for (let at = call.message + 1; at < messages.length && !sharingId(at, 'call').length; at++) {
    results.push(...sharingId(at, 'result'));
  }
  // Calls without ids of their own are answered in order.
  const calls = sharingId(call.message, 'call');
  const position = calls.findIndex(({ part }) => part === call.part);
  return calls.length > 1 ? results.slice(position, position + 1) : results;
}

/** The next message, if it is the user's and holds no result. Some clients write calls, or answer them, in plain text. */
function plainAnswerTo(messages: readonly Message[], { message }: PartPlace): PartPlace[] {
  const next = messages[message + 1];
  const isPlain = next?.role === 'user' && next.parts.every(({ kind }) => kind !== 'result');
  return isPlain ? placesIn(messages, message + 1) : [];
}

function answersTo(messages: readonly Message[], call: PartPlace): PartPlace[] {
  const results = partAt(messages, call).kind === 'call' ? resultsOf(messages, call) : [];
  return results.length ? results : plainAnswerTo(messages, call);
}

/** The parts, followed by what answered each call among them. */
function withAnswers(messages: readonly Message[], places: readonly PartPlace[]): PartPlace[] {
  const calls = places.filter((place) => partAt(messages, place).kind === 'call');
  const all = [...places, ...calls.flatMap((call) => answersTo(messages, call))];
  return [...new Map(all.map((place) => [placeName(place), place])).values()];
}

/** The parts that a reference names. A call is a whole step, so it comes with its result. */
function placesOf(messages: readonly Message[], { first, last }: Reference, kernels: Kernels): PartPlace[] {
  if (last === undefined && (first.check || first.part !== undefined)) {
    const place = findPart(messages, first, kernels);
    if (place) return messages[place.message].role === 'model' ? [place, ...answersTo(messages, place)] : [place];
    if (first.part !== undefined) return [];
  }
  const from = findMessage(messages, first, kernels);
  if (from < 0) return [];
  if (last === undefined) return withAnswers(messages, placesIn(messages, from));
  return messages.slice(from, last + 1).flatMap((_, offset) => placesIn(messages, from + offset));
}

function kindOf(part: Part): string {
  if (part.kind !== 'result') return part.kind;
  return `${part.failed ? 'failed ' : ''}result${hasAttachment(part) ? ' with an attachment' : ''}`;
}

/**
 * One passage for each part that a reference names, and none if the history does not have it. A lone part, and a part
 * that is named by its index, is its exact text. Above any other, a line says what it is.
 */
export function findOriginals(messages: readonly Message[], reference: Reference, kernels: Kernels): Originals {
  const named = placesOf(messages, reference, kernels);
  const shown = named.filter(
    (place) => originalOf(partAt(messages, place)) || partAt(messages, place).kind === 'result',
  );
  const isRange = reference.last !== undefined;
  const passages = (shown.length ? shown : named.slice(0, 1)).map((place, at): Passage => {
    const part = partAt(messages, place);
    const name = placeName(messages[place.message].parts.length > 1 ? place : { message: place.message });
    const isLabelled = isRange || (shown.length > 1 && (at > 0 || reference.first.part === undefined));
    const text = (isLabelled ? `[${name} ${kindOf(part)}]\n` : '') + originalOf(part);
    return { reference: placeName(place), message: place.message, text };
  });
  // A range may hold any number of files, and its labels give the reference of each.
  return { passages, attachments: isRange ? [] : named.filter((place) => hasAttachment(partAt(messages, place))) };
}
