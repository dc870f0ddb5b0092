import type { Kernels } from '../kernels.ts';
import { bm25 } from './bm25.ts';
import { dedupLines } from './dedup-lines.ts';
import { jaccard, minhash } from './minhash.ts';
import { scan } from './scan.ts';
import { sharedRuns } from './shared-runs.ts';
import { hash } from './xxh64.ts';

export const jsKernels: Kernels = { name: 'js', hash, minhash, jaccard, scan, bm25, dedupLines, sharedRuns };
