import { jsKernels } from './js/kernels.ts';
import type { EngineName, Kernels } from './kernels.ts';
import { hash } from './wasm/core.ts';
import { wasmLoads } from './wasm/instance.ts';
import { wasmKernels } from './wasm/kernels.ts';

export type { Deduped, DedupOptions, Kernels, Scan, SharedRun } from './kernels.ts';

/** The kernels of an engine. Where WASM cannot load, its JS twins take over. */
export function kernelsFor(engine: EngineName = 'wasm'): Kernels {
  return engine === 'wasm' && wasmLoads() ? wasmKernels : jsKernels;
}

let smallKernels: Kernels | undefined;

/** The same for small bundles, in which only the hash runs in WASM. */
export function smallKernelsFor(engine: EngineName = 'wasm'): Kernels {
  smallKernels ??= { ...jsKernels, name: 'wasm', hash };
  return engine === 'wasm' && wasmLoads() ? smallKernels : jsKernels;
}
