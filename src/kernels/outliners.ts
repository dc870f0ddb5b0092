import { outlineInJs } from './js/outline.ts';
import type { EngineName } from './kernels.ts';
import type { Outliner } from './outline.ts';
import { wasmLoads } from './wasm/instance.ts';
import { outlineInWasm } from './wasm/outline.ts';

export function outlinerFor(engine: EngineName = 'wasm'): Outliner {
  return engine === 'wasm' && wasmLoads() ? outlineInWasm : outlineInJs;
}
