import { type UnzipFileInfo, unzipSync } from 'fflate';
import { ContextfoldError } from '../errors.ts';

/** The most that is read, before or after unpacking. Parsing takes several times this much memory. */
export const MAX_INPUT_BYTES = 256 * 2 ** 20;

/** Where a data export keeps its conversations. ChatGPT divides a large one among numbered files. */
const CONVERSATIONS_FILE = /(^|\/)conversations(-\d+)?\.json$/;

function tooLarge(): ContextfoldError {
  const advice = 'if it is a ZIP archive, unpack it and open its conversations.json';
  return new ContextfoldError(
    'too_large',
    `the input is over the limit of ${MAX_INPUT_BYTES / 2 ** 20} MiB; ${advice}`,
  );
}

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
      throw tooLarge();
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

function unzip(archive: Uint8Array): Uint8Array[] {
  let size = 0;
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean => {
    if (!CONVERSATIONS_FILE.test(name)) return false;
    size += originalSize;
    if (size > MAX_INPUT_BYTES) throw tooLarge();
    return true;
  };
  let files: Uint8Array[];
  try {
    files = Object.values(unzipSync(archive, { filter }));
  } catch (cause) {
    if (ContextfoldError.is(cause)) throw cause;
    throw new ContextfoldError('invalid_json', 'the ZIP archive is damaged or cut off', { cause });
  }
  if (files.length > 0) return files;
  throw new ContextfoldError(
    'invalid_json',
    'this ZIP archive holds no conversations.json; unpack it and name its files',
  );
}

const bytesOf = async (blob: Blob): Promise<Uint8Array> => new Uint8Array(await blob.arrayBuffer());

/**
 * The bytes of a file, unpacked if it is gzipped, or those of the conversation files in a ZIP archive. Standard input has
 * no name, so the two opening bytes decide.
 */
export async function readFiles(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<Uint8Array[]> {
  const blob = await collect(stream);
  const opening = String.fromCharCode(...(await bytesOf(blob.slice(0, 2))));
  if (opening === 'PK') return unzip(await bytesOf(blob));
  return [await bytesOf(opening === '\x1f\x8b' ? await gunzip(blob) : blob)];
}
