import type { Media } from './format.ts';

/** The most that one image costs, which is also the price of one whose size we cannot read. */
export const CLAUDE_IMAGE_CAP = 4784;
export const IMAGE_CAP = 2500;

const PATCH_PIXELS = 28;
const LEAST_IMAGE_TOKENS = 260;
/** A PDF page is read as text and as an image: about 3,000 tokens for some 60 KB. */
const DOCUMENT = { least: 3000, bytesPerToken: 20 };
/** Speech costs up to 32 tokens a second, and compresses to about 8 KB a second. */
const AUDIO = { least: 500, bytesPerToken: 250 };

/** Base64 without the `data:` prefix. Links and file ids have none. */
function base64Of(data: unknown): string {
  if (typeof data !== 'string' || /^(https?|gs|s3):/.test(data)) return '';
  return data.startsWith('data:') ? data.slice(data.indexOf(',') + 1) : data;
}

/** The big-endian number at a byte offset, decoding only the characters that hold it. */
function numberAt(base64: string, offset: number, length: number): number {
  const first = Math.floor(offset / 3);
  const bytes = atob(base64.slice(first * 4, Math.ceil((offset + length) / 3) * 4));
  let value = 0;
  for (let i = 0; i < length; i++) value = value * 256 + bytes.charCodeAt(offset - first * 3 + i);
  return value;
}

function sizeOf(base64: string): [number, number] | undefined {
  if (base64.startsWith('iVBORw0KGg')) return [numberAt(base64, 16, 4), numberAt(base64, 20, 4)];
  if (!base64.startsWith('/9j/')) return undefined;
  // A JPEG is a chain of segments, and the frame header among the first few holds the size.
  for (let offset = 2, segments = 0; segments < 64; segments++) {
    const marker = numberAt(base64, offset, 2);
    if (marker >= 0xffc0 && marker <= 0xffc2) return [numberAt(base64, offset + 7, 2), numberAt(base64, offset + 5, 2)];
    if (!(marker > 0xff00)) break;
    offset += 2 + numberAt(base64, offset + 2, 2);
  }
  return undefined;
}

export function image(data: unknown, cap: number): Media {
  let patches = 0;
  try {
    const [width, height] = sizeOf(base64Of(data)) ?? [0, 0];
    patches = Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS);
  } catch {
    // Not base64 after all: the provider will say so, and until then it costs the cap.
  }
  return { label: 'image', tokens: patches > 0 ? Math.min(cap, Math.max(LEAST_IMAGE_TOKENS, patches)) : cap };
}

/** Media of any kind, by its MIME type. */
export function media(mimeType: unknown, data: unknown, imageCap: number): Media {
  const type = String(mimeType);
  if (type.startsWith('image')) return image(data, imageCap);
  const isBinary = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
  const bytes = isBinary ? data.byteLength : base64Of(data).length * 0.75;
  if (type.startsWith('text') && bytes) return { label: 'document', tokens: Math.ceil(bytes / 3) };
  const isTimed = /^(audio|video)/.test(type);
  const { least, bytesPerToken } = isTimed ? AUDIO : DOCUMENT;
  const label = type.startsWith('audio') ? 'audio' : isTimed ? 'file' : 'document';
  return { label, tokens: Math.max(least, Math.ceil(bytes / bytesPerToken)) };
}
