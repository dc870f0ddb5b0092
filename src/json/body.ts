import { ContextfoldError } from '../errors.ts';
import type { EngineName } from '../kernels/kernels.ts';
import { LONG_STRING } from '../kernels/outline.ts';
import { outlinerFor } from '../kernels/outliners.ts';
import { ByteRange } from './byte-range.ts';
import { decodeBody } from './decode.ts';
import { hollowOut } from './hollow.ts';
import { CachedItems } from './item-cache.ts';
import { checkShape, type JsonLimits } from './limits.ts';
import { type Codec, Pages } from './pages.ts';
import { parseJson } from './parse.ts';
import { type InnerValues, mediaBytesOf, parseRegion, type Region, regionsOf, textAround } from './regions.ts';
import { ranges } from './spans.ts';

export interface BodyLimits extends JsonLimits {
  /** The most bytes that are not base64 media. */
  readonly maxTextBytes?: number;
  /** The most that `peakBytes` may be. */
  readonly maxMemory?: number;
}

export interface BodyOptions {
  readonly limits?: BodyLimits;
  readonly engine?: EngineName;
}

interface Layout {
  readonly root: Region;
  readonly mediaBytes: number;
  /** The memory that the parsed value takes. */
  readonly valueBytes: number;
}

/** Measured: what an object costs at the peak of a compaction, if it is a message or a block. */
const OBJECT_BYTES = 900;
/** Measured: what a message of a chat costs at that peak, with its place in the index of turns. */
const ITEM_BYTES = 3000;
/** Measured: what text costs at that peak as strings and scans, as a multiple of its size. */
const PEAK_PER_TEXT_BYTE = 3.5;
/** Measured: what a message costs once it is hollow, with its share of the report. */
const HOLLOW_ITEM_BYTES = 300;
/** Compressing base64 gains a quarter, which is not worth the time for more than this. */
const MOST_MEDIA_COMPRESSED = 4 * 2 ** 20;

const tooLarge = (message: string): ContextfoldError => new ContextfoldError('too_large', message);
const mebibytes = (bytes: number): string => `${bytes / 2 ** 20} MiB`;

/**
 * A JSON body, held as the bytes that were sent. `parse` gives what `JSON.parse` would give, but base64 media is not
 * decoded, and messages that the caller sent before are not parsed again. `jsonPieces` writes any edit of it from
 * the same bytes. Do not mutate the value: edit a copy made with `{ ...object }`.
 */
export class JsonBody {
  /** As they came, to be passed on if they cannot be read. */
  readonly bytes: ByteRange;
  readonly #pages: Pages;
  readonly #options: BodyOptions;
  readonly #items = new Map<object, Region>();
  readonly #decoded = new Set<ByteRange>();
  #decodedBytes = 0;
  #cache: CachedItems | undefined;
  #knownLayout: Layout | undefined;
  #value: unknown;
  #isShrunk = false;

  constructor(pages: Pages, options: BodyOptions = {}) {
    this.bytes = new ByteRange(pages, 0, pages.length);
    this.#pages = pages;
    this.#options = options;
  }

  static of(payload: string | Uint8Array<ArrayBuffer>, options?: BodyOptions): JsonBody {
    return new JsonBody(Pages.of(typeof payload === 'string' ? new TextEncoder().encode(payload) : payload), options);
  }

  /** The memory that the body, its value and a compaction are reckoned to take. Throws as `parse` does at a limit. */
  get peakBytes(): number {
    try {
      return this.#pages.length + this.#layout.valueBytes;
    } catch (error) {
      // Bytes that are not text can still be passed on as they are.
      if (ContextfoldError.is(error) && error.code === 'invalid_json') return this.#pages.length;
      throw error;
    }
  }

  /** The memory that it is reckoned to take now. */
  get heldBytes(): number {
    if (this.#value === undefined) return this.#pages.heldBytes;
    const { root, valueBytes } = this.#layout;
    if (!this.#isShrunk) return this.#pages.heldBytes + valueBytes;
    const outsideItems = root.inner.reduce((rest, { range }) => rest - range.length, root.range.length);
    return this.#pages.heldBytes + 3 * outsideItems + HOLLOW_ITEM_BYTES * root.inner.length;
  }

  /**
   * Throws `invalid_json`, `too_deep` or `too_large`. With a `caller`, messages are kept parsed for that caller's next
   * request, and for nobody else's.
   */
  parse(caller?: string): unknown {
    if (this.#value === undefined) this.#value = this.#parse(caller);
    return this.#value;
  }

  /** Trades time for memory while the body waits. The value and all edits of it stay as usable as before. */
  shrink(codec: Codec): void {
    if (this.#isShrunk) return;
    this.#isShrunk = true;
    this.#cache?.forget();
    this.#cache = undefined;
    for (const [item, { range }] of this.#items) ranges.set(item, range);
    // With the lists hollow too, only the messages that an edit refers to are left at all.
    if (this.#value instanceof Object) this.#items.set(this.#value, this.#layout.root);
    hollowOut(this.#items, (region) => parseRegion(region, this.#inner) as object);
    this.#items.clear();
    if ((this.#knownLayout?.mediaBytes ?? this.#pages.length) <= MOST_MEDIA_COMPRESSED) this.#pages.compress(codec);
  }

  get #layout(): Layout {
    this.#knownLayout ??= this.#measure();
    return this.#knownLayout;
  }

  #measure(): Layout {
    const { limits = {}, engine } = this.#options;
    let { bytes } = this;
    let { pages } = bytes;
    // JSON starts with an ASCII character, so anything else is a byte-order mark or a mistake that decoding names.
    if (pages.length > 1 && pages.bytes(0, 2).some((byte) => byte > 0x7f)) {
      this.#checkText(pages.length);
      pages = Pages.of(new TextEncoder().encode(decodeBody(pages.bytes())));
      bytes = new ByteRange(pages, 0, pages.length);
    }
    const outline = outlinerFor(engine)(pages.chunks(), ({ depth, values }) => checkShape(depth, values, limits));
    const root = regionsOf(bytes, outline.marks);
    const mediaBytes = mediaBytesOf(root);
    const textBytes = pages.length - mediaBytes;
    this.#checkText(textBytes);
    const stringBytes = textBytes * (outline.isWide ? 3 : 1);
    const { objects } = outline;
    const maxObjects = Math.floor(((limits.maxMemory ?? Infinity) - pages.length - stringBytes) / OBJECT_BYTES);
    if (maxObjects < 0) throw tooLarge('the body holds too much text for one with so much media');
    if (objects > maxObjects) throw tooLarge(`the JSON holds more than ${maxObjects} objects, the limit at its size`);
    const items = outline.marks.filter((kind, at) => at % 3 === 0 && kind !== LONG_STRING).length;
    const maxItems = Math.floor((maxObjects * OBJECT_BYTES) / ITEM_BYTES);
    if (items > maxItems) throw tooLarge(`the body holds more than ${maxItems} messages, the limit at its size`);
    const reckoned = PEAK_PER_TEXT_BYTE * textBytes + Math.max(OBJECT_BYTES * objects, ITEM_BYTES * items);
    // A body that is reckoned at the limit or over it waits until it has all of that memory to itself.
    return { root, mediaBytes, valueBytes: Math.min(reckoned, (limits.maxMemory ?? Infinity) - pages.length) };
  }

  #checkText(bytes: number): void {
    const limit = this.#options.limits?.maxTextBytes ?? Infinity;
    if (bytes > limit) throw tooLarge(`the body is over the limit of ${mebibytes(limit)} besides base64 media`);
  }

  readonly #inner: InnerValues = {
    item: (region) => {
      const { range } = region;
      const parse = (): object => {
        const item = parseRegion(region, this.#inner) as object;
        ranges.set(item, range);
        return item;
      };
      // An item with media is quick to parse, and would keep this body's pages alive in the cache.
      const cache = region.inner.length ? undefined : this.#cache;
      const item = cache ? cache.get(range.pages.bytes(range.start, range.start + range.length), parse) : parse();
      if (!this.#isShrunk) this.#items.set(item, region);
      return item;
    },
    // What looked like media may be a tool's argument, which is read as text and must fit in memory as such.
    media: (range) => {
      if (!this.#decoded.has(range)) this.#decodedBytes += range.length;
      this.#decoded.add(range);
      if (this.peakBytes + this.#decodedBytes > (this.#options.limits?.maxMemory ?? Infinity)) {
        throw tooLarge('the body holds too much base64 outside its media blocks');
      }
      return range.slice(0);
    },
  };

  #parse(caller?: string): unknown {
    const { root } = this.#layout;
    if (caller !== undefined) this.#cache = new CachedItems(caller);
    try {
      const value = parseRegion(root, this.#inner);
      if (value instanceof Object) ranges.set(value, root.range);
      return value;
    } catch (error) {
      this.#items.clear();
      this.#explain(root);
      throw error;
    }
  }

  /** Reads a faulty body as one text, for an error that names the place. In a large body the media is left out. */
  #explain(root: Region): void {
    if (root.range.length <= (this.#options.limits?.maxTextBytes ?? Infinity)) {
      parseJson(decodeBody(root.range.pages.bytes()));
      return;
    }
    const withoutMedia = (region: Region): string => (region.isMedia ? '' : textAround(region, withoutMedia));
    let text: string;
    try {
      text = withoutMedia(root);
    } catch (cause) {
      throw new ContextfoldError('invalid_json', 'the body is not valid UTF-8', { cause });
    }
    parseJson(text);
  }
}
