import * as v from 'valibot';
import { callback, checkOptions } from '../options.ts';

const LONGEST_TIMER = 2 ** 31 - 1;

export const whole = (least: number) => v.pipe(v.number(), v.safeInteger(), v.minValue(least));
export const milliseconds = v.pipe(whole(1), v.maxValue(LONGEST_TIMER));

// Each check has its own wording, as the default would quote the value, and these may hold a secret.
const URL_FORM = 'expected an http or https URL';
const KEY_FORM = 'expected a key of printable ASCII characters';

const schema = v.strictObject({
  model: v.pipe(v.string(), v.nonEmpty()),
  /** As the provider's SDK takes it: with `/v1` for OpenAI, and without for Anthropic. */
  baseUrl: v.optional(v.pipe(v.string(URL_FORM), v.trim(), v.url(URL_FORM), v.regex(/^https?:\/\//i, URL_FORM))),
  apiKey: v.optional(v.pipe(v.string(KEY_FORM), v.trim(), v.regex(/^[!-~]*$/, KEY_FORM))),
  /** The model's context window, in tokens. A larger range is summarised in steps. */
  window: v.optional(whole(2000), 100_000),
  /** For each attempt. */
  timeoutMs: v.optional(milliseconds, 90_000),
  retries: v.optional(v.pipe(whole(0), v.maxValue(10)), 2),
  headers: v.optional(v.record(v.string(), v.string()), {}),
  /** More fields for each request, such as `temperature`. */
  body: v.optional(v.record(v.string(), v.unknown()), {}),
  fetch: v.optional(callback<typeof fetch>()),
});

export type ModelSummariserOptions = v.InferInput<typeof schema>;
export type ModelSettings = v.InferOutput<typeof schema>;

export const checkModelOptions = (input: unknown): ModelSettings => checkOptions(schema, input);
