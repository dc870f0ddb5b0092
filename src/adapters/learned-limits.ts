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

const learnedSchema = v.object({
  budget: v.optional(v.number()),
  thinkingEnd: v.optional(v.number()),
  /** The budget holds only under this system text. */
  systemText: v.optional(v.string()),
});
type Learned = v.InferOutput<typeof learnedSchema>;

/** An entry is named after the model, since what one model refuses another may take. */
const LIMITS: Section<Learned> = { name: 'limits', schema: learnedSchema, most: 8, ignoresSystemText: true };

const lengthOf = (messages: readonly Message[]): number =>
  messages
    .flatMap(({ parts }) => parts)
    .reduce((sum, { text, media = [] }) => media.reduce((all, { bytes = 0 }) => all + bytes, sum + text.length), 0);

const latest = ({ record, options }: Call): Learned =>
  record.read(LIMITS).findLast(({ name }) => name === String(options.model))?.value ?? {};

export function learnedLimits(call: Call): Limits {
  const { budget, thinkingEnd, systemText = call.record.systemText } = latest(call);
  return { budget: systemText === call.record.systemText ? budget : undefined, thinkingEnd };
}

export function keepLimits(call: Call, limits: Limits): void {
  const { record, transcript, options } = call;
  const { messages } = transcript;
  // Another system text may mean another person. A history that is refused under two is too long for anyone.
  const before = latest(call);
  const systemText = before.budget && before.systemText !== record.systemText ? undefined : record.systemText;
  // If the newest messages are most of the request, the refusal says nothing about others who began the same way.
  const settled = messages.slice(0, record.settled).filter(({ role }) => role !== 'system');
  const isDueToNewest = limits.budget && lengthOf(messages.slice(record.settled)) >= lengthOf(settled);
  record.write(
    LIMITS,
    isDueToNewest ? messages.length : record.settled,
    { ...limits, systemText },
    String(options.model),
  );
}
