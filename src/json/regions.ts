// Parses a body a region at a time. A region is the whole body, one of its items (see kernels/outline.ts) or a string
// of media. It is parsed with a placeholder for each region inside it, and the placeholders are then replaced.
import { FREELY_SPELT_ITEM, LONG_STRING } from '../kernels/outline.ts';
import { ByteRange } from './byte-range.ts';
import type { Pages } from './pages.ts';
import { recordSpans } from './spans.ts';
import { undecoded } from './undecoded.ts';

export interface Region {
  /** Of media, the string's content without its quotes. */
  readonly range: ByteRange;
  readonly isMedia: boolean;
  readonly isFreelySpelt: boolean;
  readonly inner: readonly Region[];
}

/** Gives the values of the regions inside the one that is parsed. */
export interface InnerValues {
  item(region: Region): object;
  /** Called each time that the string is read. */
  media(range: ByteRange): string;
}

/** A shorter item is quicker to parse along with its list. */
const LEAST_ITEM_BYTES = 96;
/** The keys under which providers take base64. A long string under another key is text, which will be read anyway. */
const MEDIA_KEY = /[{,]\s*"(data|url|image_url|file_data|image|result|bytes)"\s*:\s*"$/;
const KEY_WINDOW = 96;
const NONE: readonly Region[] = [];

function followsMediaKey(pages: Pages, start: number): boolean {
  return MEDIA_KEY.test(String.fromCharCode(...pages.bytes(Math.max(0, start - KEY_WINDOW), start)));
}

/** The whole body as a region, from the marks of its outline. */
export function regionsOf(whole: ByteRange, marks: readonly number[]): Region {
  const { pages } = whole;
  const regions: Region[] = [];
  for (let at = 0; at < marks.length; at += 3) {
    const [kind, start, end] = [marks[at], marks[at + 1], marks[at + 2]];
    const isMedia = kind === LONG_STRING;
    if (isMedia ? !followsMediaKey(pages, start) : end - start < LEAST_ITEM_BYTES) continue;
    let first = regions.length;
    while (first && regions[first - 1].range.start > start) first--;
    const inner = first < regions.length ? regions.splice(first) : NONE;
    regions.push({
      range: new ByteRange(pages, start, end),
      isMedia,
      isFreelySpelt: kind === FREELY_SPELT_ITEM,
      inner,
    });
  }
  return { range: whole, isMedia: false, isFreelySpelt: true, inner: regions };
}

export const mediaBytesOf = ({ isMedia, range, inner }: Region): number =>
  isMedia ? range.length : inner.reduce((sum, region) => sum + mediaBytesOf(region), 0);

/** The region's text, with what `replace` gives in place of each region inside it. */
export function textAround({ range, inner }: Region, replace: (region: Region, index: number) => string): string {
  let text = '';
  let at = 0;
  for (const [index, region] of inner.entries()) {
    const start = region.range.start - range.start;
    // Between two items there is mostly a comma alone, which is not worth a call of the decoder.
    const isComma = start === at + 1 && range.pages.byteAt(range.start + at) === 0x2c;
    text += (isComma ? ',' : range.slice(at, start)) + replace(region, index);
    at = start + region.range.length;
  }
  return text + range.slice(at);
}

/** The region that a parsed value stands for, if it is a placeholder. */
type RegionFor = (value: unknown) => Region | undefined;

/** Whatever holds a placeholder is copied, as an edit would be, so that it is never written from its parsed text. */
function filled(value: unknown, regionFor: RegionFor, values: InnerValues): unknown {
  if (typeof value !== 'object' || value === null) {
    const item = regionFor(value);
    return item ? values.item(item) : value;
  }
  if (Array.isArray(value)) {
    const items = value.map((item) => filled(item, regionFor, values));
    return items.some((item, index) => !Object.is(item, value[index])) ? items : value;
  }
  let copy: Record<string, unknown> | undefined;
  for (const [key, member] of Object.entries(value)) {
    const range = regionFor(member)?.range;
    const replacement = range ?? filled(member, regionFor, values);
    if (Object.is(replacement, member)) continue;
    copy ??= { ...value };
    if (range) {
      Object.defineProperty(copy, key, { get: () => values.media(range) });
      undecoded.set(copy, (undecoded.get(copy) ?? new Map()).set(key, range));
    } else copy[key] = replacement;
  }
  return copy ?? value;
}

/** Throws the platform's own errors on bad UTF-8 and bad syntax. */
export function parseRegion(region: Region, values: InnerValues): unknown {
  // No text can hold this by chance or by design, as it is new each time and never shown.
  const prefix = region.inner.length ? `${Math.random().toString(36)}#` : '';
  const text = textAround(region, ({ isMedia }, index) => (isMedia ? `${prefix}${index}` : `"${prefix}${index}"`));
  const value: unknown = JSON.parse(text);
  if (region.isFreelySpelt) recordSpans(text, value);
  const regionFor: RegionFor = (found) =>
    typeof found === 'string' && found.startsWith(prefix)
      ? region.inner[Number(found.slice(prefix.length))]
      : undefined;
  return prefix ? filled(value, regionFor, values) : value;
}
