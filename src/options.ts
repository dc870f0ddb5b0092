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

export const described = <Schema extends v.GenericSchema>(schema: Schema, text: string) =>
  v.optional(v.pipe(schema, v.description(text)));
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

/** The options that are plain data, and so can travel over HTTP. */
export const dataOptions = {
  budget: described(
    v.union([whole(1), v.literal('auto'), share], NOT_A_BUDGET),
    'Tokens for the whole input, a share of the window such as `60%`, or `auto`. Without it, only lossless edits are made.',
  ),
  counter: described(v.picklist(COUNTERS), "`model` errs high for the request's model; `o200k` is visible text."),
  engine: described(v.picklist(['wasm', 'js']), 'Which kernels run. The output is the same.'),
  format: described(v.picklist(FORMAT_NAMES), 'Detected by default.'),
  model: described(v.string(), 'The model, for a request that does not name it.'),
  modelInfo: described(
    v.strictObject({
      window: v.optional(whole(1)),
      replyTokens: v.optional(whole(0)),
      tokenScale: v.optional(between(0.1, 10)),
      cacheRead: price,
      cacheWrite: price,
      inputPrice: price,
      outputPrice: price,
    }),
    'What you know of the model. Each field overrides the model table.',
  ),
  maxBytes: described(whole(1000), 'The most bytes of media and text in the messages. Old media leaves first.'),
  since: described(whole(0), 'How many messages had been sent uncompacted before compaction began.'),
  everyRequest: described(v.boolean(), 'Every request of this conversation was compacted with these options.'),
  recall: described(v.boolean(), 'Whether what a cut removed comes back automatically. On by default.'),
  goal: described(v.string(), 'What relevance is measured against. Taken from the conversation by default.'),
  pins: described(v.array(whole(0)), 'Indices of messages that stay as they are.'),
  pinTools: described(v.array(v.string()), 'Names of tools whose calls and results stay as they are.'),
  pinFiles: described(
    v.array(v.pipe(v.string(), v.nonEmpty())),
    'Paths of files whose reads and edits stay as they are. The end of a path is enough.',
  ),
  notices: described(
    v.array(v.pipe(v.string(), v.nonEmpty())),
    'Openings of host notices. Of the user-role blocks that start with one, only the latest must stay.',
  ),
  disable: described(v.array(v.picklist(PASS_NAMES)), 'Passes to turn off.'),
  keep: described(between(0.05, 0.95), 'The most that a cut leaves filled of the room above protected text.'),
  ledgerShare: described(between(0, 0.95), 'The most that the ledger takes of what a cut leaves.'),
  recent: described(whole(1), 'How many of the latest model turns a cut leaves alone, room allowing.'),
  halfLife: described(between(0.1, 1e6), 'Messages after which recency halves.'),
  duplicateThreshold: described(between(0, 1), 'The similarity from which a message counts as redundant.'),
  weights: described(
    v.strictObject({ recency: weight, relevance: weight, utility: weight, redundancy: weight }),
    'The weight of each salience signal.',
  ),
};

/** The options that may be functions, and so cannot travel. */
export const callbackOptions = {
  counter: v.optional(v.union([v.picklist(COUNTERS), callback<(text: string) => number>()])),
  pin: v.optional(callback<(candidate: PinCandidate) => boolean>()),
};

const optionsSchema = v.strictObject({ ...dataOptions, ...callbackOptions });

export const recallOptions = {
  format: dataOptions.format,
  engine: dataOptions.engine,
  maxTokens: described(whole(50), 'The most that is returned at once.'),
};
const recallSchema = v.strictObject(recallOptions);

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
