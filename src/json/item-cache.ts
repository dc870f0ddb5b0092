// The messages that recent requests held, parsed. A client resends its whole history with each request, so all but the
// last few have been read before. A hash finds an entry; its caller and every byte must then match, so a collision can
// cost time but never hands over another message.
import { ByteRange } from './byte-range.ts';
import { bytesPerCache } from './cache-size.ts';
import { derived } from './derived.ts';
import { Pages } from './pages.ts';
import { ranges } from './spans.ts';

type Bytes = Uint8Array<ArrayBuffer>;

/** With the parsed value and the message made of it, JSON text takes about this many times its size. */
const MEMORY_PER_BYTE = 4;
/** What an entry is reckoned to hold besides its text. */
const ENTRY_BYTES = 600;
/** A message's ids and first words are at its start, and the hash need only tell most messages apart. */
const [HASHED_HEAD, HASHED_TAIL] = [128, 64];

interface Entry {
  readonly caller: string;
  readonly view: DataView;
  readonly value: object;
  /** The number of the last request that used it. */
  request: number;
}

/** Least recently used first. */
const entries = new Map<number, Entry>();
let heldBytes = 0;
let requests = 0;

const viewOf = (bytes: Bytes): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const mixIn = (hash: number, word: number): number => Math.imul(hash ^ word, 0x9e3779b1) ^ (hash >>> 15);

function hashOf(view: DataView, seed: number): number {
  const length = view.byteLength;
  let hash = mixIn(seed, length);
  for (let at = 0; at + 4 <= length; at += 4) {
    if (at === HASHED_HEAD) at = Math.max(at, length - HASHED_TAIL);
    hash = mixIn(hash, view.getInt32(at, true));
  }
  return hash >>> 2;
}

function isSame(a: DataView, b: DataView): boolean {
  const length = a.byteLength;
  if (length !== b.byteLength) return false;
  let at = 0;
  for (; at + 8 <= length; at += 8) {
    if ((a.getInt32(at, true) ^ b.getInt32(at, true)) | (a.getInt32(at + 4, true) ^ b.getInt32(at + 4, true)))
      return false;
  }
  for (; at < length; at++) if (a.getUint8(at) !== b.getUint8(at)) return false;
  return true;
}

function remove(hash: number): void {
  const entry = entries.get(hash);
  if (!entry) return;
  heldBytes -= entry.view.byteLength + ENTRY_BYTES;
  derived.delete(entry.value);
  entries.delete(hash);
}

export function clearItemCache(): void {
  for (const hash of entries.keys()) remove(hash);
}

/** One request's use of the cache. */
export class CachedItems {
  readonly #caller: string;
  readonly #seed: number;
  readonly #request = ++requests;
  readonly #used: number[] = [];

  constructor(caller: string) {
    this.#caller = caller;
    this.#seed = Array.from(caller).reduce((hash, character) => mixIn(hash, character.charCodeAt(0)), 0);
  }

  /** The value that `bytes` were parsed to before, or else what `parse` makes of them now. */
  get(bytes: Bytes, parse: () => object): object {
    const view = viewOf(bytes);
    const hash = hashOf(view, this.#seed);
    const known = entries.get(hash);
    // One object must not stand for two messages of a request.
    if (known?.request === this.#request) return parse();
    if (known?.caller === this.#caller && isSame(known.view, view)) {
      entries.delete(hash);
      this.#use(hash, known);
      return known.value;
    }
    remove(hash);
    const value = parse();
    if (!this.#evictFor(bytes.length + ENTRY_BYTES)) return value;
    // With bytes of its own, an entry does not keep the whole of a finished request alive.
    const own = bytes.slice();
    ranges.set(value, new ByteRange(Pages.of(own), 0, own.length));
    derived.set(value, {});
    heldBytes += bytes.length + ENTRY_BYTES;
    this.#use(hash, { caller: this.#caller, view: viewOf(own), value, request: 0 });
    return value;
  }

  #use(hash: number, entry: Entry): void {
    entry.request = this.#request;
    entries.set(hash, entry);
    this.#used.push(hash);
  }

  /** Never evicts this request's own entries: a history larger than the cache then keeps its start, not nothing. */
  #evictFor(size: number): boolean {
    const capacity = bytesPerCache() / MEMORY_PER_BYTE;
    if (heldBytes + size <= capacity) return true;
    for (const [hash, { request }] of entries) {
      if (request === this.#request) break;
      remove(hash);
      if (heldBytes + size <= capacity) return true;
    }
    return false;
  }

  /** Takes this request's items out of the cache. */
  forget(): void {
    for (const hash of this.#used.splice(0)) remove(hash);
  }
}
