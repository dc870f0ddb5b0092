import * as v from 'valibot';
import { dataOptions } from '../described-options.ts';
import { callback, callbackOptions, checkOptions, described } from '../options.ts';
import { milliseconds, whole } from '../summaries/options.ts';
import type { Summariser } from '../summaries/summariser.ts';
import type { JsonCodec } from './log/codec.ts';
import type { ConversationStore } from './stores/store.ts';

const label = v.pipe(v.string(), v.nonEmpty(), v.maxLength(200));
const having = <Shape>(method: keyof Shape & string, name: string) =>
  v.custom<Shape>((value) => typeof (value as Shape | undefined)?.[method] === 'function', `expected ${name}`);

/** The options of a compaction that are plain data, and so can travel over HTTP. */
export const compactionDataOptions = {
  budget: dataOptions.budget,
  modelInfo: dataOptions.modelInfo,
  recall: described(v.boolean(), "`false` keeps `prepare` from quoting removed turns after a person's message."),
  counter: dataOptions.counter,
  engine: dataOptions.engine,
  pinTools: dataOptions.pinTools,
  pinFiles: dataOptions.pinFiles,
  notices: dataOptions.notices,
  threshold: described(
    v.pipe(v.number(), v.minValue(0.1), v.maxValue(1)),
    'The share of the budget from which `prepare` compacts.',
  ),
  stability: described(
    v.picklist(['selected-span', 'whole-surface']),
    'What must not change while the summary is written: the range, or anything in the view.',
  ),
  flush: described(v.boolean(), 'Wait until the commit is durable.'),
  requestedBy: described(label, 'What asked for the compaction, for the log.'),
};

const compactionEntries = {
  ...compactionDataOptions,
  ...callbackOptions,
  summariser: v.optional(callback<Summariser>()),
  timeoutMs: v.optional(milliseconds),
};

export const appendOptions = {
  key: described(label, 'An idempotency key. A second append with it adds nothing.'),
  replyTo: described(label, 'The `id` of the view that the model was sent, for a reply with signed thinking.'),
  format: dataOptions.format,
};

export const logOptions = {
  from: described(whole(0), 'The `seq` of the first event.'),
  limit: described(v.pipe(whole(1), v.maxValue(10_000)), 'The most events in a page. 1,000 by default.'),
};

const compactionSchema = v.strictObject({
  ...compactionEntries,
  signal: v.optional(having<AbortSignal>('throwIfAborted', 'an AbortSignal')),
});
const conversationSchema = v.strictObject({
  ...compactionEntries,
  store: having<ConversationStore>('write', 'a store, such as memoryStore()'),
  format: dataOptions.format,
  leaseMs: v.optional(milliseconds),
  maxReadLength: v.optional(whole(1)),
  json: v.optional(having<JsonCodec>('parse', 'an object with parse and stringify')),
});
const appendSchema = v.strictObject(appendOptions);
const logSchema = v.strictObject(logOptions);
const historySchema = v.strictObject({ from: v.optional(whole(0)), to: v.optional(whole(0)) });

export type CompactionOptions = v.InferInput<typeof compactionSchema>;
/** Any option of a compaction given here is the default for each. */
export type ConversationOptions = v.InferInput<typeof conversationSchema>;
export type AppendOptions = v.InferInput<typeof appendSchema>;
export type LogOptions = v.InferInput<typeof logSchema>;
export type HistoryOptions = v.InferInput<typeof historySchema>;

export const checkConversationOptions = (input: unknown): ConversationOptions =>
  checkOptions(conversationSchema, input);
export const checkCompactionOptions = (input: unknown = {}): CompactionOptions => checkOptions(compactionSchema, input);
export const checkAppendOptions = (input: unknown = {}): AppendOptions => checkOptions(appendSchema, input);
export const checkLogOptions = (input: unknown = {}): LogOptions => checkOptions(logSchema, input);
export const checkHistoryOptions = (input: unknown = {}): HistoryOptions => checkOptions(historySchema, input);

export function checkPosition(name: string, value: unknown): void {
  checkOptions(v.object({ [name]: whole(0) }), { [name]: value });
}
