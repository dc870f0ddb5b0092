// The limits that refusals have shown for a conversation, so that its later requests do not fail first.
import * as v from 'valibot';
import type { Message } from '../formats/format.ts';
import type { Section } from '../state/record.ts';
import type { Call } from './send.ts';

export interface Limits {
  /** A budget that the model's window is known to take. */
  readonly budget?: number;
  /** The thinking in this many messages from the start must stay out. It may reach past the end. */
  readonly thinkingEnd?: number;
}

/** An entry is named after the model, since what one model refuses another may take. */
const LIMITS: Section<Limits> = {
  name: 'limits',
  schema: v.object({ budget: v.optional(v.number()), thinkingEnd: v.optional(v.number()) }),
  most: 8,
};

const lengthOf = (messages: readonly Message[]): number =>
  messages
    .flatMap(({ parts }) => parts)
    .reduce((sum, { text, media = [] }) => media.reduce((all, { bytes = 0 }) => all + bytes, sum + text.length), 0);

export function learnedLimits({ record, options }: Call): Limits {
  return record.read(LIMITS).findLast(({ name }) => name === String(options.model))?.value ?? {};
}

export function keepLimits({ record, transcript: { messages }, options }: Call, limits: Limits): void {
  const settled = messages.slice(0, record.settled).filter(({ role }) => role !== 'system');
  // If the newest messages are most of the request, the refusal says nothing about others who began the same way.
  const isDueToNewest = limits.budget !== undefined && lengthOf(messages.slice(record.settled)) >= lengthOf(settled);
  record.write(LIMITS, isDueToNewest ? messages.length : record.settled, limits, String(options.model));
}
