// All the kernels, as src/kernels/wasm/full.ts sees them: the core, the exact counter and the JSON outline.
export * from './core';
export { decodeBase64 } from './base64';
export { VOCABULARY } from './layout';
export { outlinePage, startOutline } from './outline';
export { countTokens, loadVocabulary } from './tokens/count';
