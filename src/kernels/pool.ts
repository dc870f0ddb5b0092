// Allocating a buffer costs as much as scanning some hundred characters, so small arrays share one.

const POOL_VALUES = 4096;
let pool = new ArrayBuffer(0);
let used = POOL_VALUES;

/** An array of zeros. Its buffer may hold others, so it must not be handed to the library's users. */
export function allocate(length: number): Int32Array {
  if (length > POOL_VALUES / 4) return new Int32Array(length);
  if (used + length >= POOL_VALUES) {
    pool = new ArrayBuffer(4 * POOL_VALUES);
    used = 0;
  }
  used += length;
  return new Int32Array(pool, 4 * (used - length), length);
}
