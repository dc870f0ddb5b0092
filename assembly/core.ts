// The kernels that compaction needs, as src/kernels/wasm/instance.ts sees them. `contextfold/lite` holds only these.
// A kernel with a `length` and no `text` address reads the text at INPUT.
export { matchWords, scoreMatches, setGoal } from './bm25';
export { dedupLines } from './dedup-lines';
export { INPUT, RESIDENT, RESULTS } from './layout';
export { agreeing, minhash } from './minhash';
export { scan } from './scan/scan';
export { sharedRuns } from './shared-runs';
export { isUtf8 } from './utf8';
export { hash } from './xxh64';
