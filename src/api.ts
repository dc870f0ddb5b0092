import { countTranscript } from './counting/count-request.ts';
import { createCounter } from './counting/counter.ts';
import { ContextfoldError } from './errors.ts';
import { compactWith } from './fold/compact.ts';
import { createJob } from './fold/job.ts';
import { reduceByAge } from './fold/reduce.ts';
import { renumberReport, renumberScores } from './fold/renumber.ts';
import { resultOf } from './fold/result.ts';
import { scoreMessages } from './fold/score.ts';
import { readTranscript } from './formats/read.ts';
import type { EngineName } from './kernels/kernels.ts';
import { type CompactOptions, checkCompactOptions, type RecallOptions } from './options.ts';
import { recallFrom } from './recall/recall.ts';
import type { Compacted, MessageScore, Recalled, RequestCount } from './report.ts';
import type { Tokenizer } from './tokens/tokenizer.ts';

export interface Api {
  /**
   * Returns a request that fits `budget` and extends the previous one wherever it can. The input is never changed.
   *
   * @example
   * const { body, report } = compact(request, { budget: 32_000 });
   */
  compact<Request>(request: Request, options?: CompactOptions): Compacted<Request>;
  /** Runs every pass once, by age alone. It rewrites old messages, so it suits a prompt cache that has gone cold. */
  reduce<Request>(request: Request, options?: CompactOptions): Compacted<Request>;
  /** The salience of each message, with its signals and its protection. */
  score(request: unknown, options?: CompactOptions): MessageScore[];
  /** The exact original behind a reference, or the passages that best match a query, from the uncompacted history. */
  recall(history: unknown, referenceOrQuery: string, options?: RecallOptions): Recalled;
  /** Where a request's tokens are. */
  countRequest(request: unknown, options?: CompactOptions): RequestCount;
  /** The o200k_base tokens of a text. Special tokens count as ordinary text. */
  countTokens(text: string, options?: { engine?: EngineName }): number;
}

// Each function is made on its own, so that a bundler can leave out those that a page does not import.

export const compactOn =
  (tokenizer: Tokenizer): Api['compact'] =>
  (request, options) =>
    compactWith(tokenizer, request, options);

export function reduceOn(tokenizer: Tokenizer): Api['reduce'] {
  return <Request>(request: Request, options?: CompactOptions) => {
    const job = createJob(tokenizer, request, options);
    return renumberReport(job.transcript, resultOf(job, reduceByAge(job))) as Compacted<Request>;
  };
}

export function scoreOn(tokenizer: Tokenizer): Api['score'] {
  return (request, options) => {
    const job = createJob(tokenizer, request, options);
    return renumberScores(job.transcript, scoreMessages(job));
  };
}

export const recallOn =
  (tokenizer: Tokenizer): Api['recall'] =>
  (history, referenceOrQuery, options) =>
    recallFrom(tokenizer, history, referenceOrQuery, options);

export function countRequestOn(tokenizer: Tokenizer): Api['countRequest'] {
  return (request, rawOptions) => {
    const options = checkCompactOptions(rawOptions);
    const transcript = readTranscript(request, options.format);
    return countTranscript(transcript, createCounter(tokenizer, transcript, options));
  };
}

export function countTokensOn(tokenizer: Tokenizer): Api['countTokens'] {
  return (text, options) => {
    if (typeof text !== 'string') {
      throw new ContextfoldError('invalid_request', 'expected a string; countRequest counts a request', {
        path: 'text',
      });
    }
    // The schema costs more than counting a short text does, so it sees only options that may be wrong.
    const isPlain = (options?.engine === 'wasm' || options?.engine === 'js') && Object.keys(options).length === 1;
    return tokenizer.count(text, isPlain ? options.engine : options && checkCompactOptions(options).engine);
  };
}

/** The library on one tokenizer: the exact one, or the estimator of `contextfold/lite`. */
export function createApi(tokenizer: Tokenizer): Api {
  return {
    compact: compactOn(tokenizer),
    reduce: reduceOn(tokenizer),
    score: scoreOn(tokenizer),
    recall: recallOn(tokenizer),
    countRequest: countRequestOn(tokenizer),
    countTokens: countTokensOn(tokenizer),
  };
}
