// All the kernels, as src/kernels/wasm/full.ts sees them. One with a `length` and no `text` address reads the text at INPUT.
export * from './core';
export { decodeBase64 } from './base64';
export { scan } from './scan/scan';
export { matchWords, scoreMatches, setGoal } from './bm25';
export { dedupLines } from './dedup-lines';
export { VOCABULARY } from './layout';
export { agreeing, minhash } from './minhash';
export { outlinePage, startOutline } from './outline';
export { sharedRuns } from './shared-runs';
export { countTokens, loadVocabulary } from './tokens/count';
export { isUtf8 } from './utf8';
