import { JsonBody } from '../json/body.ts';
import { Pages } from '../json/pages.ts';
import { o200k } from '../tokens/o200k.ts';
import { decompress } from './decompress.ts';
import { type BodyReader, type CompactingFetchOptions, createFetch, type Fetch } from './fetch-wrapper.ts';

export type { AdapterReport, CutReport } from './hooks.ts';
export type { CompactingFetchOptions, Fetch };

const MAX_DECOMPRESSED_BYTES = 128 * 2 ** 20;

const readBody: BodyReader = async (payload, encoding, engine) => {
  if (!encoding || typeof payload === 'string') return JsonBody.of(payload, { engine });
  const pages = new Pages();
  for await (const chunk of decompress(payload, encoding, MAX_DECOMPRESSED_BYTES)) pages.append(chunk);
  return new JsonBody(pages, { engine });
};

/**
 * A `fetch` that compacts the requests that ask a model for a reply, and passes all others on untouched. Make one and
 * keep it, or give it a `state`: it remembers the model's look-ups, and what providers have refused.
 *
 * @example
 * const client = new Anthropic({ fetch: compactingFetch({ budget: 100_000 }) });
 */
export function compactingFetch(options: CompactingFetchOptions = {}): Fetch {
  return createFetch(o200k, readBody, options);
}
