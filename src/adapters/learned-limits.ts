// The limits that refusals have shown for a conversation, so that its later requests do not fail first.
import * as v from 'valibot';
import { lengthOf, Overlaps } from '../state/overlaps.ts';
import type { Filed, Section } from '../state/record.ts';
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

const scopeOf = ({ record, options }: Call): string => `${record.owner} ${options.model}`;

export class LearnedLimits {
  readonly #overlaps = new Overlaps<Learned>();

  of(call: Call): Limits {
    const { record, transcript } = call;
    const filed = this.#latest(call);
    if (!filed) return {};
    if (filed.count <= record.settled) this.#overlaps.note(scopeOf(call), transcript.messages, filed.value);
    const { budget, thinkingEnd, systemText = record.systemText } = filed.value;
    return { budget: systemText === record.systemText ? budget : undefined, thinkingEnd };
  }

  keep(call: Call, limits: Limits): void {
    const { record, transcript, options } = call;
    const { messages } = transcript;
    // Another system text may mean another person. A history that is refused under two is too long for anyone.
    const before = this.#latest(call)?.value;
    const systemText = before?.budget && before.systemText !== record.systemText ? undefined : record.systemText;
    const learned = { ...limits, systemText };
    // If the newest messages are most of the request, the refusal says nothing about others who began the same way.
    const isDueToNewest =
      limits.budget && lengthOf(messages.slice(record.settled)) >= lengthOf(messages.slice(0, record.settled));
    record.write(LIMITS, isDueToNewest ? messages.length : record.settled, learned, String(options.model));
    if (!isDueToNewest) this.#overlaps.note(scopeOf(call), messages, learned);
  }

  /** What the record has, or else what was learned before the client dropped its oldest messages. */
  #latest(call: Call): Omit<Filed<Learned>, 'name'> | undefined {
    const { record, options, transcript } = call;
    const filed = record.read(LIMITS).findLast(({ name }) => name === String(options.model));
    const overlap = filed ? undefined : this.#overlaps.find(scopeOf(call), transcript.messages);
    if (!overlap) return filed;
    const { value, dropped } = overlap;
    const thinkingEnd = value.thinkingEnd && Math.max(0, value.thinkingEnd - dropped);
    return { count: record.settled, value: { ...value, thinkingEnd } };
  }
}
