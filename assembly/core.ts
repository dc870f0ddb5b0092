// The two kernels that every text meets, as src/kernels/wasm/instance.ts sees them. `contextfold/lite` holds only these.
export { INPUT, RESIDENT, RESULTS } from './layout';
export { scan } from './scan/scan';
export { hash } from './xxh64';
