import type { Pages } from './pages.ts';

const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A stretch of a body's bytes. It copies nothing until it is read. */
export class ByteRange {
  readonly pages: Pages;
  readonly start: number;
  readonly length: number;

  constructor(pages: Pages, start: number, end: number) {
    this.pages = pages;
    this.start = start;
    this.length = end - start;
  }

  /** Views of the bytes, a page at a time. */
  chunks(): Iterable<Uint8Array<ArrayBuffer>> {
    return this.pages.chunks(this.start, this.start + this.length);
  }

  /** The text between two byte offsets, which in base64 are character offsets too. Throws if it is not UTF-8. */
  slice(start: number, end = this.length): string {
    const last = Math.min(end, this.length);
    return start < last ? decoder.decode(this.pages.bytes(this.start + start, this.start + last)) : '';
  }
}
