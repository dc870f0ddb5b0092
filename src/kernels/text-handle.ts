/** Where a text's UTF-8 is in WASM memory. */
export interface Place {
  readonly address: number;
  readonly byteLength: number;
}

/**
 * Names a string that several kernels will read, so that WASM copies it into its memory once. There is nothing to
 * free: when that memory is full it starts afresh, and a text that is needed again is copied again.
 */
export class TextHandle implements Place {
  readonly value: string;
  // Only src/kernels/wasm/instance.ts sets these.
  address = 0;
  byteLength = 0;
  generation = 0;

  constructor(value: string) {
    this.value = value;
  }
}

export type Source = string | TextHandle;

export const stringOf = (text: Source): string => (typeof text === 'string' ? text : text.value);
