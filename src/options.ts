import * as v from 'valibot';
import { ContextfoldError } from './errors.ts';
import { FORMAT_NAMES } from './formats/format.ts';
import type { Budget } from './models/budget.ts';
import { PASS_NAMES } from './report.ts';

/** What a `pin` predicate is told about each message. */
export interface PinCandidate {
  readonly index: number;
  /** The provider's own message object. */
  readonly message: unknown;
  /** The tools that it calls or answers for. */
  readonly tools: readonly string[];
  readonly text: string;
}

const whole = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));
const between = (least: number, most: number) => v.pipe(v.number(), v.minValue(least), v.maxValue(most));
export const callback = <Callback>() =>
  v.custom<Callback>((value) => typeof value === 'function', 'expected a function');
const COUNTERS = ['model', 'o200k'] as const;
const weight = v.optional(between(0, 100));
const SHARE = /^(100|[1-9]\d?(\.\d+)?)%$/;
const NOT_A_BUDGET = 'expected a whole number of tokens, "auto", or a share of the window from "1%" to "100%"';
const share = v.pipe(v.string(), v.regex(SHARE, NOT_A_BUDGET)) as v.GenericSchema<Extract<Budget, `${number}%`>>;
const price = v.optional(between(0, 1e6));

/** The options that are plain data, and so can travel over HTTP. described-options.ts says what each means. */
export const dataEntries = {
  budget: v.optional(v.union([whole(1), v.literal('auto'), share], NOT_A_BUDGET)),
  counter: v.optional(v.picklist(COUNTERS)),
  engine: v.optional(v.picklist(['wasm', 'js'])),
  format: v.optional(v.picklist(FORMAT_NAMES)),
  model: v.optional(v.string()),
  modelInfo: v.optional(
    v.strictObject({
      window: v.optional(whole(1)),
      replyTokens: v.optional(whole(0)),
      tokenScale: v.optional(between(0.1, 10)),
      cacheRead: price,
      cacheWrite: price,
      inputPrice: price,
      outputPrice: price,
    }),
  ),
  maxBytes: v.optional(whole(1000)),
  since: v.optional(whole(0)),
  cutAt: v.optional(v.array(whole(1))),
  clientLimit: v.optional(whole(1)),
  everyRequest: v.optional(v.boolean()),
  recall: v.optional(v.boolean()),
  goal: v.optional(v.string()),
  pins: v.optional(v.array(whole(0))),
  pinTools: v.optional(v.array(v.string())),
  pinFiles: v.optional(v.array(v.pipe(v.string(), v.nonEmpty()))),
  notices: v.optional(v.array(v.pipe(v.string(), v.nonEmpty()))),
  disable: v.optional(v.array(v.picklist(PASS_NAMES))),
  keep: v.optional(between(0.05, 0.95)),
  ledgerShare: v.optional(between(0, 1)),
  recent: v.optional(whole(1)),
  halfLife: v.optional(between(0.1, 1e6)),
  duplicateThreshold: v.optional(between(0, 1)),
  weights: v.optional(v.strictObject({ recency: weight, relevance: weight, utility: weight, redundancy: weight })),
};

/** The options that may be functions, and so cannot travel. */
export const callbackOptions = {
  counter: v.optional(v.union([v.picklist(COUNTERS), callback<(text: string) => number>()])),
  pin: v.optional(callback<(candidate: PinCandidate) => boolean>()),
};

const optionsSchema = v.strictObject({ ...dataEntries, ...callbackOptions });

export const recallEntries = {
  format: dataEntries.format,
  engine: dataEntries.engine,
  maxTokens: v.optional(whole(50)),
};
const recallSchema = v.strictObject(recallEntries);

export type CompactOptions = v.InferInput<typeof optionsSchema>;
export type RecallOptions = v.InferInput<typeof recallSchema>;

/** Checks `input` against a schema of options, and throws `invalid_option` with the path of the first fault. */
export function checkOptions<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const message = issue.expected === 'never' ? 'no such option' : issue.message;
  throw new ContextfoldError('invalid_option', message, { path: v.getDotPath(issue) ?? 'options' });
}

export const checkCompactOptions = (input: unknown = {}): CompactOptions => checkOptions(optionsSchema, input);
export const checkRecallOptions = (input: unknown = {}): RecallOptions => checkOptions(recallSchema, input);

/** An optional field with the sentence that the HTTP API shows for it. */
export const described = <Schema extends v.GenericSchema>(schema: Schema, text: string) =>
  v.optional(v.pipe(schema, v.description(text)));
