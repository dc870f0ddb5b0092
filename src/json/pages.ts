// A body's bytes, in pages of one size. A body of unknown length can then be taken in without ever being copied whole,
// and one that is only waiting can be compressed and still be read at any offset.

export const PAGE_BYTES = 2 ** 16;

type Bytes = Uint8Array<ArrayBuffer>;

export interface Codec {
  compress(bytes: Bytes): Bytes;
  expand(bytes: Bytes): Bytes;
}

/** Neighbouring reads mostly fall in one page, so the last page that was expanded is kept. */
let expanded: { readonly from: Bytes; readonly bytes: Bytes } | undefined;

export class Pages {
  #pages: Bytes[] = [];
  #codec: Codec | undefined;
  length = 0;

  /** Shares the memory of `bytes`, which must not change afterwards. */
  static of(bytes: Bytes): Pages {
    const pages = new Pages();
    for (let at = 0; at < bytes.length; at += PAGE_BYTES) pages.#pages.push(bytes.subarray(at, at + PAGE_BYTES));
    pages.length = bytes.length;
    return pages;
  }

  /** Copies a chunk to the end. Only for pages that began empty and have not been compressed. */
  append(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length; ) {
      const filled = this.length % PAGE_BYTES;
      if (!filled) this.#pages.push(new Uint8Array(PAGE_BYTES));
      const part = chunk.subarray(at, at + PAGE_BYTES - filled);
      this.#pages[this.#pages.length - 1].set(part, filled);
      at += part.length;
      this.length += part.length;
    }
  }

  get heldBytes(): number {
    return this.#pages.reduce((sum, page) => sum + page.length, 0);
  }

  compress(codec: Codec): void {
    if (this.#codec) return;
    this.#pages = this.#pages.map((page) => codec.compress(page));
    this.#codec = codec;
  }

  #pageAt(offset: number): Bytes {
    const page = this.#pages[Math.floor(offset / PAGE_BYTES)];
    if (!this.#codec) return page;
    if (expanded?.from !== page) expanded = { from: page, bytes: this.#codec.expand(page) };
    return expanded.bytes;
  }

  byteAt(offset: number): number {
    return this.#pageAt(offset)[offset % PAGE_BYTES];
  }

  *chunks(start = 0, end = this.length): Generator<Bytes, undefined> {
    for (let at = start; at < end; ) {
      const offset = at % PAGE_BYTES;
      const chunk = this.#pageAt(at).subarray(offset, offset + end - at);
      at += chunk.length;
      yield chunk;
    }
  }

  /** A view if the bytes lie in one page, and otherwise a copy. */
  bytes(start = 0, end = this.length): Bytes {
    const offset = start % PAGE_BYTES;
    const length = end - start;
    if (length && offset + length <= PAGE_BYTES) return this.#pageAt(start).subarray(offset, offset + length);
    return joinBytes(this.chunks(start, end), length);
  }
}

export function joinBytes(chunks: Iterable<Uint8Array>, length: number): Bytes {
  const bytes = new Uint8Array(length);
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}
