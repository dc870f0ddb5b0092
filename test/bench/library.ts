// The parts of the library that are timed as a whole, and a way to empty every cache beneath them.
import { clearCache } from '../../src/fold/cache.ts';
import { compact } from '../../src/index.ts';
import { JsonBody } from '../../src/json/body.ts';
import { encodeChunks } from '../../src/json/encode.ts';
import { jsonPieces } from '../../src/json/stringify.ts';
import { fullInstance } from '../../src/kernels/wasm/full.ts';
import { LEFTS } from '../../src/tokens/layout.ts';

export { compact };

export const BUDGET = 32_000;
/** As assembly/layout.ts has them: the piece caches take the place of the vocabulary's merges. */
const WASM_PIECE_CACHE_BYTES = (16 << 15) + (128 << 10);

export function forgetPieces(engine) {
  const { exports } = fullInstance();
  const inWasm = new Uint8Array(exports.memory.buffer, exports.VOCABULARY.value + LEFTS, WASM_PIECE_CACHE_BYTES);
  for (const cache of engine === 'wasm' ? [inWasm] : globalThis.jsPieceCaches) cache.fill(0);
}

export function forgetEverything(engine) {
  clearCache();
  forgetPieces(engine);
}

/** What `/v1/compact` does between the request's bytes and the reply's, report included. */
export function compactBytes(bytes, engine) {
  const { body, report } = compact(JsonBody.of(bytes, { engine }).parse('caller'), { budget: BUDGET, engine });
  return [...encodeChunks(jsonPieces({ body, report: { toJSON: () => report } }))];
}

export function roundTripBytes(bytes) {
  return new TextEncoder().encode(JSON.stringify(JSON.parse(new TextDecoder().decode(bytes))));
}
