// The kernels that compaction needs, as src/kernels/wasm/instance.ts sees them. `contextfold/lite` holds only these.
// A `length` is that of the UTF-8 text at TEXT.
export { dedupLines } from './dedup-lines';
export { RESULTS, TEXT } from './layout';
export { agreeing, minhash } from './minhash';
export { scan } from './scan/scan';
export { sharedRuns } from './shared-runs';
export { isUtf8 } from './utf8';
export { hash } from './xxh64';
