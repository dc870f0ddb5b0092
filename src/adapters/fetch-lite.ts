import { ContextfoldError } from '../errors.ts';
import { objectIn } from '../formats/replies/framing.ts';
import { estimator } from '../tokens/estimate.ts';
import { type BodyReader, type CompactingFetchOptions, createFetch, type Fetch } from './fetch-wrapper.ts';

export type { AdapterReport, CutReport } from './hooks.ts';
export type { CompactingFetchOptions, Fetch };

function textIn(payload: string | Uint8Array): string {
  try {
    return typeof payload === 'string' ? payload : new TextDecoder('utf-8', { fatal: true }).decode(payload);
  } catch (cause) {
    throw new ContextfoldError('invalid_json', 'the body is not valid UTF-8', { cause });
  }
}

/** Parses the whole body each time, and has no decoders, since browsers do not compress what they send. */
const readBody: BodyReader = async (payload, encoding) => {
  if (encoding)
    throw new ContextfoldError(
      'invalid_request',
      `the body is compressed with ${encoding}, which only contextfold/fetch reads`,
    );
  const bytes = textIn(payload);
  const value = objectIn(bytes);
  if (!value) throw new ContextfoldError('invalid_json', 'the body is not a JSON object');
  return { bytes, parse: () => value };
};

/** The wrapper of `contextfold/fetch`, for a browser. It estimates token counts, and so carries no vocabulary. */
export function compactingFetch(options: CompactingFetchOptions = {}): Fetch {
  return createFetch(estimator, readBody, options);
}
