import type { Media } from '../formats/format.ts';
import type { Model } from '../models/model.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';

function imageTokens({ patches = 0, detail }: Media, { images }: Model): number {
  const isOriginal =
    detail === 'original' || (images.isOriginalByDefault && patches > 0 && (detail || 'auto') === 'auto');
  const most = isOriginal ? images.mostAtOriginal : images.most;
  return Math.min(most, Math.max(images.least, patches || most));
}

/** A PDF's object streams are opened only while they stay within this multiple of its size, and this many bytes more. */
const MOST_EXPANSION = { times: 15, bytes: 1_000_000 };

/** A compaction counts a part several times, and its streams are opened once. */
const opened = new WeakMap<Media, number | undefined>();

export function pagesOf(media: Media, { packedPages }: Tokenizer): number | undefined {
  const { pages, packed, bytes = 0 } = media;
  if (!packed || !packedPages) return pages;
  if (!opened.has(media))
    opened.set(media, packedPages(packed.streams, bytes * MOST_EXPANSION.times + MOST_EXPANSION.bytes));
  const inside = opened.get(media);
  return (inside !== undefined && inside + packed.otherPages) || pages;
}

/** What an image, document or recording costs on a model. */
export function mediaTokens(media: Media, model: Model, tokenizer: Tokenizer): number {
  if (media.patches !== undefined) return imageTokens(media, model);
  const pages = pagesOf(media, tokenizer);
  if (pages !== undefined) return pages * model.pageTokens;
  return media.label === 'document' ? Math.ceil(media.tokens * model.tokenScale) : media.tokens;
}
