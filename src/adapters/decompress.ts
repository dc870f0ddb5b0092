// Undoes a request's `content-encoding`, within a limit. The decoders are plain JavaScript, since Node 20, workerd and
// browsers have only gzip and deflate in common, and each is loaded when it is first needed.
import { ContextfoldError } from '../errors.ts';

type Bytes = Uint8Array<ArrayBuffer>;
type Decoder = (bytes: Bytes, limit: number) => AsyncIterable<Uint8Array>;

/** The most that HTTP allows a zstd window to be, by RFC 9659. */
const ZSTD_WINDOW = 8 * 2 ** 20;
/** The decoder moves its whole window once for each block. No encoder comes near this, and it takes about a second. */
const ZSTD_MOST_MOVED = 2 ** 33;
const ZSTD_SLICE = 2 ** 14;
/** Brotli is decoded in one piece, so its limit is lower. */
const BROTLI_LIMIT = 32 * 2 ** 20;

const tooLarge = (limit: number): ContextfoldError =>
  new ContextfoldError('too_large', `the body is over the limit of ${limit / 2 ** 20} MiB once decompressed`);

const byPlatform = (format: CompressionFormat): Decoder =>
  async function* (bytes) {
    const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format)).getReader();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
    } finally {
      reader.cancel().catch(() => {});
    }
  };

/** The decoder's own limit applies only after it has finished, but it does stop at the end of a buffer of fixed size. */
async function* brotli(bytes: Bytes, given: number): AsyncIterable<Uint8Array> {
  const { brotliDecode } = await import('brotli-lib/decode');
  const limit = Math.min(given, BROTLI_LIMIT);
  for (let size = 8 * bytes.length + 2 ** 16; ; size *= 4) {
    const buffer = brotliDecode(bytes, Math.min(size, limit + 1));
    // JSON has no zero byte, so the first one marks the end.
    const end = buffer.indexOf(0);
    if (end >= 0) return yield buffer.subarray(0, end);
    if (size > limit) throw tooLarge(limit);
  }
}

/** The decoder allocates whatever window a frame's header asks for, so the headers are read first. */
function checkZstdFrames(bytes: Bytes): void {
  const read = (at: number, length: number): number =>
    bytes.subarray(at, at + length).reduceRight((sum, byte) => sum * 256 + byte, 0);
  let moved = 0;
  for (let at = 0; at < bytes.length; ) {
    const isSkippable = read(at, 4) >>> 4 === 0x184d2a5;
    if (isSkippable) {
      at += 8 + read(at + 4, 4);
      continue;
    }
    if (read(at, 4) !== 0xfd2fb528) throw new Error('not a zstd frame');
    const [flags, descriptor] = bytes.subarray(at + 4);
    const isOneSegment = (flags >> 5) & 1;
    const sizeAt = at + 6 - isOneSegment + [0, 1, 2, 4][flags & 3];
    const sizeBytes = [isOneSegment, 2, 4, 8][flags >> 6];
    const window = isOneSegment ? read(sizeAt, sizeBytes) : 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
    at = sizeAt + sizeBytes;
    for (let isLast = false; !isLast && at < bytes.length; moved += window) {
      const header = read(at, 3);
      const isRun = (header & 6) === 2;
      isLast = Boolean(header & 1);
      at += 3 + (isRun ? 1 : header >> 3);
    }
    at += flags & 4;
    if (window > ZSTD_WINDOW || moved > ZSTD_MOST_MOVED) {
      throw new ContextfoldError('too_large', "the body's zstd window is over 8 MiB, or its blocks are too many");
    }
  }
}

async function* zstd(bytes: Bytes, limit: number): AsyncIterable<Uint8Array> {
  checkZstdFrames(bytes);
  const { Decompress } = await import('fzstd');
  const blocks: Uint8Array[] = [];
  let size = 0;
  const decoder = new Decompress((block) => {
    size += block.length;
    if (size > limit) throw tooLarge(limit);
    blocks.push(block);
  });
  for (let at = 0; at < bytes.length; at += ZSTD_SLICE) {
    decoder.push(bytes.subarray(at, at + ZSTD_SLICE), at + ZSTD_SLICE >= bytes.length);
    yield* blocks.splice(0);
  }
}

const DECODERS = new Map<string | undefined, Decoder>([
  ['gzip', byPlatform('gzip')],
  ['x-gzip', byPlatform('gzip')],
  ['deflate', byPlatform('deflate')],
  ['br', brotli],
  ['zstd', zstd],
]);

/** The encoding that a request's headers name, if it is one that `decompress` knows. */
export function compressionOf(headers: Headers): string | undefined {
  const encoding = headers.get('content-encoding')?.toLowerCase();
  return DECODERS.has(encoding) ? encoding : undefined;
}

/** Throws `too_large` as soon as more than `limit` bytes have come out, and `invalid_json` for a damaged body. */
export async function* decompress(bytes: Bytes, encoding: string, limit: number): AsyncGenerator<Uint8Array> {
  const decode = DECODERS.get(encoding);
  if (!decode) throw new ContextfoldError('invalid_request', `the body's encoding, ${encoding}, is not known`);
  let size = 0;
  try {
    for await (const chunk of decode(bytes, limit)) {
      size += chunk.length;
      if (size > limit) throw tooLarge(limit);
      yield chunk;
    }
  } catch (cause) {
    if (ContextfoldError.is(cause)) throw cause;
    throw new ContextfoldError('invalid_json', `the body is not valid ${encoding}, as its header says`, { cause });
  }
}
