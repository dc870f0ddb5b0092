// What src/kernels/wasm/instance.ts sees. A `length` is that of the UTF-8 text at TEXT.
export { decodeBase64 } from './base64';
export { dedupLines } from './dedup-lines';
export { RESULTS, TEXT, VOCABULARY } from './layout';
export { agreeing, minhash } from './minhash';
export { outlinePage, startOutline } from './outline';
export { scan } from './scan/scan';
export { sharedRuns } from './shared-runs';
export { countTokens, loadVocabulary } from './tokens/count';
export { isUtf8 } from './utf8';
export { hash } from './xxh64';
