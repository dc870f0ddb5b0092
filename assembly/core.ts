// The hash, which every long text meets, as src/kernels/wasm/instance.ts sees it. `contextfold/lite` holds only this.
export { INPUT, RESIDENT, RESULTS } from './layout';
export { hash } from './xxh64';
