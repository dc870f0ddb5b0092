import type { Media } from './format.ts';
import { imageSize } from './image-size.ts';
import { nameOf } from './shape.ts';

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

export function image(data: unknown, cap: number): Media {
  const [width, height] = imageSize(data instanceof Uint8Array ? data : base64Of(data)) ?? [0, 0];
  const patches = Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS);
  return { label: 'image', tokens: patches > 0 ? Math.min(cap, Math.max(LEAST_IMAGE_TOKENS, patches)) : cap };
}

/** Media of any kind, by its MIME type. */
export function media(mimeType: unknown, data: unknown, imageCap: number): Media {
  const type = nameOf(mimeType);
  if (type.startsWith('image')) return image(data, imageCap);
  const isBinary = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
  const bytes = isBinary ? data.byteLength : base64Of(data).length * 0.75;
  if (type.startsWith('text') && bytes) return { label: 'document', tokens: Math.ceil(bytes / 3) };
  const isTimed = /^(audio|video)/.test(type);
  const { least, bytesPerToken } = isTimed ? AUDIO : DOCUMENT;
  const label = type.startsWith('audio') ? 'audio' : isTimed ? 'file' : 'document';
  return { label, tokens: Math.max(least, Math.ceil(bytes / bytesPerToken)) };
}
