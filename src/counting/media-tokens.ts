import type { Media } from '../formats/format.ts';
import type { Model } from '../models/model.ts';

function imageTokens({ patches = 0, detail }: Media, { images }: Model): number {
  const isOriginal =
    detail === 'original' || (images.isOriginalByDefault && patches > 0 && (detail || 'auto') === 'auto');
  const most = isOriginal ? images.mostAtOriginal : images.most;
  return Math.min(most, Math.max(images.least, patches || most));
}

/** What an image, document or recording costs on a model. */
export function mediaTokens(media: Media, model: Model): number {
  if (media.patches !== undefined) return imageTokens(media, model);
  if (media.pages !== undefined) return media.pages * model.pageTokens;
  return media.label === 'document' ? Math.ceil(media.tokens * model.tokenScale) : media.tokens;
}
