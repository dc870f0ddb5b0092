// The module with every kernel. It is several times the size of the core, so only code that needs it imports this file.
// From its first use it stands in for the core as well, so that all kernels share one memory.
import wasm from '#wasm';
import { type CoreExports, type Instance, instance, switchTo } from './instance.ts';

interface FullExports extends CoreExports {
  readonly VOCABULARY: WebAssembly.Global;
  scan(text: number, length: number, isAscii: boolean): number;
  minhash(text: number, length: number): void;
  setGoal(start: number, end: number): number;
  matchWords(start: number, end: number): number;
  scoreMatches(texts: number): void;
  agreeing(): number;
  dedupLines(length: number, strip: boolean, fold: boolean): number;
  sharedRuns(texts: number, longest: number, minLines: number): number;
  isUtf8(length: number): number;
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
