import { emptyOutline, FREELY_SPELT_ITEM, ITEM, LONG_STRING, type Outliner } from '../outline.ts';

const LONG = 4096;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** Positions count from the start of the whole text. */
class Walk {
  readonly outline = emptyOutline();
  depth = 0;
  listDepth = 0;
  itemStart = -1;
  stringStart = -1;
  stringFirst = 0;
  digits = 0;
  /** The last byte that `JSON.stringify` might spell differently, and the last that base64 cannot hold. */
  lastFree = -1;
  lastSpecial = -1;
  isEscaped = false;
  isInString = false;

  page(bytes: Uint8Array, base: number): void {
    const { length } = bytes;
    if (base && this.stringStart + 1 === base) this.stringFirst = bytes[0];
    for (let at = 0; at < length; at++) {
      let byte = bytes[at];
      if (this.isInString && !this.isEscaped) {
        while (byte > QUOTE ? byte !== BACKSLASH && byte < 0x80 : byte === 0x20) {
          if (++at === length) return;
          byte = bytes[at];
        }
      }
      const { isEscaped } = this;
      this.isEscaped = !isEscaped && byte === BACKSLASH;
      if (byte < 0x20 || byte >= 0x80 || byte === BACKSLASH) this.lastSpecial = base + at;
      if ((byte >= 0xc4 && byte < 0xff) || (isEscaped && byte === 0x75)) this.outline.isWide = true;
      if (isEscaped && (byte === 0x75 || byte === 0x2f)) this.lastFree = base + at;
      else if (byte === QUOTE && !isEscaped) this.quote(base + at, at + 1 < length ? bytes[at + 1] : 0);
      else if (!this.isInString) this.visit(byte, base + at);
    }
  }

  quote(position: number, next: number): void {
    this.isInString = !this.isInString;
    if (this.isInString) {
      this.stringStart = position;
      this.stringFirst = next;
    } else if (position - this.stringStart > LONG && this.lastSpecial < this.stringStart) {
      this.outline.marks.push(LONG_STRING, this.stringStart + 1, position);
    }
  }

  visit(byte: number, position: number): void {
    if (isDigit(byte)) {
      // A double holds any integer of 15 digits exactly.
      if (++this.digits > 15) this.lastFree = position;
      return;
    }
    if (byte === 0x2c) this.outline.values++;
    else if (byte === 0x3a) {
      // An object lists keys that are numbers first.
      if (isDigit(this.stringFirst)) this.lastFree = position;
    } else if ((byte | 0x20) === 0x7b) this.open(byte === 0x7b, position);
    else if ((byte | 0x20) === 0x7d) this.close(position);
    else if (this.digits || byte < 0x61) this.lastFree = position;
    this.digits = 0;
  }

  open(isObject: boolean, position: number): void {
    const { outline, depth } = this;
    outline.values++;
    if (isObject) {
      outline.objects++;
      if (this.listDepth && depth === this.listDepth) this.itemStart = position;
    } else if (!this.listDepth && (depth === 0 || depth === 1)) this.listDepth = depth + 1;
    outline.depth = Math.max(outline.depth, ++this.depth);
  }

  close(position: number): void {
    if (--this.depth < this.listDepth) this.listDepth = 0;
    if (this.itemStart < 0 || this.depth !== this.listDepth) return;
    this.outline.marks.push(this.lastFree > this.itemStart ? FREELY_SPELT_ITEM : ITEM, this.itemStart, position + 1);
    this.itemStart = -1;
  }
}

export const outlineInJs: Outliner = (pages, check) => {
  const walk = new Walk();
  let base = 0;
  for (const page of pages) {
    walk.page(page, base);
    check(walk.outline);
    base += page.length;
  }
  return walk.outline;
};
