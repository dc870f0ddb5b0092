import type { EngineName } from '../tokens/tokenizer.ts';
import { jsKernels } from './js/kernels.ts';
import { outlineInJs } from './js/outline.ts';
import type { Kernels } from './kernels.ts';
import type { Outliner } from './outline.ts';
import { wasmLoads } from './wasm/instance.ts';
import { wasmKernels } from './wasm/kernels.ts';
import { outlineInWasm } from './wasm/outline.ts';

export type { Deduped, DedupOptions, Kernels, Scan, SharedRun } from './kernels.ts';

/** The kernels of an engine. Where WASM cannot load, its JS twins take over. */
export function kernelsFor(engine: EngineName = 'wasm'): Kernels {
  return engine === 'wasm' && wasmLoads() ? wasmKernels : jsKernels;
}

export function outlinerFor(engine: EngineName = 'wasm'): Outliner {
  return engine === 'wasm' && wasmLoads() ? outlineInWasm : outlineInJs;
}
