// How much memory the process may hold between requests. The parsed messages and the fold's states get half each.
import { ContextfoldError } from '../errors.ts';

const MIB = 2 ** 20;
/** A Worker has 128 MB in all, and a page should take no more than a Worker. */
const SMALL = 32 * MIB;
const LARGE = 256 * MIB;
const SHARE_OF_HEAP = 1 / 8;

interface Runtime {
  readonly navigator?: { readonly userAgent?: string };
  readonly process?: { getBuiltinModule?(name: 'node:v8'): { getHeapStatistics(): { heap_size_limit: number } } };
}

function sizeForRuntime(): number {
  const { navigator, process }: Runtime = globalThis as object;
  // Workers can offer Node's modules, but not the size of their heap.
  if (navigator?.userAgent === 'Cloudflare-Workers') return SMALL;
  const heap = process?.getBuiltinModule?.('node:v8').getHeapStatistics().heap_size_limit ?? 0;
  return Math.max(SMALL, Math.min(LARGE, heap * SHARE_OF_HEAP));
}

let size: number | undefined;

/** The bytes that each of the two caches may hold. */
export function bytesPerCache(): number {
  size ??= sizeForRuntime();
  return size / 2;
}

export function resizeCaches(bytes: number): void {
  if (typeof bytes !== 'number' || !(bytes >= 0))
    throw new ContextfoldError('invalid_option', 'expected a number of bytes, zero or more', { path: 'bytes' });
  size = bytes;
}
