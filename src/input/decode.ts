import { ContextfoldError } from '../errors.ts';

/** The most that is read, before or after gunzipping. Parsing takes several times this much memory. */
export const MAX_INPUT_BYTES = 256 * 2 ** 20;

const GZIP = [0x1f, 0x8b];
const OTHER_ARCHIVES = { zip: [0x50, 0x4b, 3, 4], zstd: [0x28, 0xb5, 0x2f, 0xfd], xz: [0xfd, 0x37, 0x7a, 0x58] };
const BYTE_ORDER_MARKS = { 'utf-16le': [0xff, 0xfe], 'utf-16be': [0xfe, 0xff] };

const opensWith = (bytes: Uint8Array, magic: number[]): boolean => magic.every((byte, i) => bytes[i] === byte);
const kindOf = (bytes: Uint8Array, kinds: Record<string, number[]>): string | undefined =>
  Object.keys(kinds).find((kind) => opensWith(bytes, kinds[kind]));

async function collect(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<Blob> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const reader = stream.getReader();
  for (let size = 0; ; ) {
    const { value } = await reader.read();
    if (!value) return new Blob(chunks);
    chunks.push(value);
    size += value.length;
    if (size > MAX_INPUT_BYTES) {
      await reader.cancel();
      throw new ContextfoldError('too_large', `the input is over the limit of ${MAX_INPUT_BYTES / 2 ** 20} MiB`);
    }
  }
}

async function gunzip(blob: Blob): Promise<Blob> {
  try {
    return await collect(blob.stream().pipeThrough(new DecompressionStream('gzip')));
  } catch (cause) {
    if (ContextfoldError.is(cause)) throw cause;
    throw new ContextfoldError('invalid_json', 'the gzip data is damaged or cut off', { cause });
  }
}

/** The line of the first byte that does not survive a round trip through UTF-8. */
function lineOfBadByte(bytes: Uint8Array): number {
  const repaired = new TextEncoder().encode(new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes));
  let line = 1;
  for (let i = 0; i < bytes.length && bytes[i] === repaired[i]; i++) if (bytes[i] === 0x0a) line++;
  return line;
}

/** A file's text: UTF-8, or UTF-16 with a byte-order mark as PowerShell saves it, gzipped or not. */
export async function decode(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> {
  const blob = await collect(stream);
  const isGzip = opensWith(new Uint8Array(await blob.slice(0, GZIP.length).arrayBuffer()), GZIP);
  const bytes = new Uint8Array(await (isGzip ? await gunzip(blob) : blob).arrayBuffer());

  const archive = kindOf(bytes, OTHER_ARCHIVES);
  if (archive)
    throw new ContextfoldError('invalid_json', `this is ${archive} data; unpack it first (gzip is read as is)`);
  const encoding = kindOf(bytes, BYTE_ORDER_MARKS) ?? 'utf-8';
  if (encoding === 'utf-8' && bytes.subarray(0, 2).includes(0)) {
    throw new ContextfoldError('invalid_json', 'line 1: not text, or UTF-16 with no byte-order mark; save it as UTF-8');
  }
  try {
    // `stream` forgives half a character at the very end, which is where a log that is being written stops.
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: true });
  } catch (cause) {
    const place = encoding === 'utf-8' ? `line ${lineOfBadByte(bytes)}: ` : '';
    const message = `${place}not valid ${encoding.toUpperCase()}; save the file as UTF-8`;
    throw new ContextfoldError('invalid_json', message, { cause });
  }
}
