// What an attachment is and how large. The counter turns that into tokens for the request's model.
import type { Media } from './format.ts';
import { durationOf } from './media-files/duration.ts';
import { type MediaFile, measured, openFile } from './media-files/file.ts';
import { imageSize } from './media-files/image-size.ts';
import { pdfPages } from './media-files/pdf-pages.ts';
import { nameOf } from './shape.ts';

const PATCH_PIXELS = 28;
/** For an image whose size is not known, in a block that the counter does not price by the model. */
const IMAGE_TOKENS = 3000;
/** A page is read both as text and as an image. */
const PAGE_TOKENS = 3000;
/** The guesses for a document that is only linked, and for one whose pages cannot be counted. */
const LINKED_PAGES = 5;
const BYTES_PER_PAGE = 60_000;
/** A recording that does not state its length is taken to have a low bit rate, and a linked one to last a minute. */
const AUDIO = { label: 'audio', tokensPerSecond: 32, bytesPerSecond: 4000 } as const;
const VIDEO = { label: 'file', tokensPerSecond: 300, bytesPerSecond: 50_000 } as const;
const LINKED_SECONDS = 60;
/** No real recording has fewer bytes than this for each second, so a header that says so is wrong. */
const LEAST_BYTES_PER_SECOND = 100;

const sentBytes = (file: MediaFile | undefined): number => Math.floor(((file?.size ?? 0) * 4) / 3);

function imageOf(file: MediaFile | undefined, detail?: unknown): Media {
  const [width, height] = measured(file, imageSize) ?? [0, 0];
  const patches = Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS);
  const tokens = Math.min(patches || IMAGE_TOKENS, IMAGE_TOKENS);
  return { label: 'image', tokens, bytes: sentBytes(file), patches, detail: nameOf(detail) };
}

function recordingOf(file: MediaFile | undefined, kind: typeof AUDIO | typeof VIDEO): Media {
  const stated = measured(file, durationOf) ?? 0;
  const isStated = file && stated > 0 && stated <= file.size / LEAST_BYTES_PER_SECOND;
  const seconds = isStated ? stated : file ? file.size / kind.bytesPerSecond : LINKED_SECONDS;
  return { label: kind.label, tokens: Math.ceil(seconds) * kind.tokensPerSecond, bytes: sentBytes(file) };
}

/** An image, with the `detail` that an OpenAI request asks for. */
export const image = (data: unknown, detail?: unknown): Media => imageOf(openFile(data), detail);

/** Media of any kind, by its MIME type. `data` is bytes, base64, a `data:` URL or a link. */
export function media(mimeType: unknown, data: unknown): Media {
  const file = openFile(data);
  const type = file?.mimeType && !file.mimeType.endsWith('octet-stream') ? file.mimeType : nameOf(mimeType);
  if (type.startsWith('image')) return imageOf(file);
  if (/^(audio|video)/.test(type)) return recordingOf(file, type.startsWith('audio') ? AUDIO : VIDEO);
  const bytes = sentBytes(file);
  if (file && /^text|json$|xml$/.test(type)) return { label: 'document', tokens: Math.ceil(file.size / 3), bytes };
  const found = measured(file, pdfPages);
  const pages = found?.pages || (file ? Math.ceil(file.size / BYTES_PER_PAGE) : LINKED_PAGES);
  return { label: 'document', tokens: pages * PAGE_TOKENS, bytes, pages, packed: found?.packed };
}
