// The module with every kernel. It is nearly twice the size of the core, so only code that needs it imports this file.
// From its first use it stands in for the core as well, so that all kernels share one memory.
import wasm from '#wasm';
import { type CoreExports, type Instance, instance, switchTo } from './instance.ts';

interface FullExports extends CoreExports {
  readonly VOCABULARY: WebAssembly.Global;
  startOutline(): void;
  outlinePage(length: number, base: number): number;
  decodeBase64(length: number, target: number): void;
  loadVocabulary(): void;
  countTokens(text: number, length: number): number;
}

export type FullInstance = Instance & { readonly exports: FullExports };

export function fullInstance(): FullInstance {
  switchTo(wasm);
  return instance() as FullInstance;
}
