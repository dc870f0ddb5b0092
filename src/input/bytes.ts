import { ContextfoldError } from '../errors.ts';

/** The most that is read, before or after gunzipping. Parsing takes several times this much memory. */
export const MAX_INPUT_BYTES = 256 * 2 ** 20;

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

/** A file's bytes, unpacked if it is gzipped. Standard input has no name, so gzip's two opening bytes decide. */
export async function readBytes(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<Uint8Array> {
  const blob = await collect(stream);
  const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
  return new Uint8Array(await (first === 0x1f && second === 0x8b ? await gunzip(blob) : blob).arrayBuffer());
}
