import { isSliceable, type Sliceable } from '../../json/undecoded.ts';

/** An attached file, which may be megabytes long. Only the parts that are read are decoded. */
export interface MediaFile {
  readonly size: number;
  /** The type that a `data:` URL states. */
  readonly mimeType?: string;
  /** Bytes as a string, one character each. Throws where the data is not base64. */
  read(offset: number, length: number): string;
}

/** Few enough to pass as arguments. */
const BYTES_PER_CALL = 8192;

function fromBytes(bytes: Uint8Array): MediaFile {
  const read = (offset: number, length: number): string => {
    const end = Math.min(bytes.length, offset + length);
    let text = '';
    for (let at = offset; at < end; at += BYTES_PER_CALL)
      text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, Math.min(end, at + BYTES_PER_CALL)));
    return text;
  };
  return { size: bytes.length, read };
}

function fromBase64(text: Sliceable): MediaFile | undefined {
  const opening = text.slice(0, 256);
  const [prefix = '', mimeType] = /^data:([^;,]*)[^,]*,/.exec(opening) ?? [];
  if (text.length === prefix.length || (!prefix && /^[a-z][\w+.-]*:/i.test(opening))) return undefined;
  const read = (offset: number, length: number): string => {
    const [start, end] = [Math.floor(offset / 3) * 4, Math.ceil((offset + length) / 3) * 4];
    const digits = text.slice(prefix.length + start, prefix.length + end);
    // Gemini also takes the URL-safe alphabet.
    return atob(digits.replaceAll('-', '+').replaceAll('_', '/')).slice(offset % 3, (offset % 3) + length);
  };
  return { size: Math.ceil((text.length - prefix.length) * 0.75), mimeType, read };
}

/** Opens bytes, base64 or a `data:` URL. A link or a file's id gives nothing. */
export function openFile(data: unknown): MediaFile | undefined {
  if (data instanceof ArrayBuffer) return fromBytes(new Uint8Array(data));
  if (ArrayBuffer.isView(data)) return fromBytes(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return isSliceable(data) ? fromBase64(data) : undefined;
}

/** What `measure` finds in a file, or nothing if the file is absent or broken, which the provider will say. */
export function measured<Found>(file: MediaFile | undefined, measure: (file: MediaFile) => Found): Found | undefined {
  try {
    return file && measure(file);
  } catch {
    return undefined;
  }
}

export const bigEndian = (bytes: string): number => [...bytes].reduce((sum, byte) => sum * 256 + byte.charCodeAt(0), 0);
export const littleEndian = (bytes: string): number => bigEndian([...bytes].reverse().join(''));

export function bytesOf(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
