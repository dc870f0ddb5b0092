// What the formats share: content is a string or a list of blocks, some of them text.
import { CACHE_MARKERS, markersOf } from './cache-markers.ts';
import type { Json, Media, Part, PartChange } from './format.ts';
import { CLAUDE_IMAGE_CAP, media as priced } from './media.ts';
import { isObject, jsonAt, objectsAt } from './shape.ts';

export type MediaReader = (block: Json) => Media | undefined;

export function textsOf(content: unknown): string[] {
  return [content]
    .flat()
    .map((block) => (isObject(block) ? block.text : block))
    .filter((text) => typeof text === 'string');
}

/** An estimate for a block that we do not read. Cache markers move between requests, so they must not count. */
export function opaqueTokens(block: unknown, path: string): number {
  let mediaTokens = 0;
  const json = jsonAt(block, path, (key, value) => {
    if (!isObject(value) || value.type !== 'base64') return CACHE_MARKERS.includes(key) ? undefined : value;
    // Such as a PDF that a server tool fetched.
    mediaTokens += priced(value.media_type ?? value.mediaType, value.data, CLAUDE_IMAGE_CAP).tokens;
    return undefined;
  });
  // Outside ASCII, a character is about a token.
  const wide = json.replace(/[^\x80-\uffff]+/g, '').length;
  return mediaTokens + wide + Math.ceil((json.length - wide) / 4);
}

/** Encrypted reasoning is about six characters of base64 for each token, some of which may be shown as text. */
export function sealedTokens(sealed: unknown, shown: string): number {
  return typeof sealed === 'string' ? Math.max(0, Math.ceil(sealed.length / 6 - shown.length / 4)) : 0;
}

export function opaquePart(block: Json, slot: number, path: string, anchors = false): Part {
  return { kind: 'other', text: '', slot, anchors, hiddenTokens: opaqueTokens(block, path) };
}

export function mediaPart(found: Media, slot: number): Part {
  return { kind: 'media', text: '', slot, media: [found] };
}

/** Claude's citations name a source by its place among all in the request, so none may leave while they are on. */
export function isCitable(block: unknown): boolean {
  return isObject(block) && isObject(block.citations) && block.citations.enabled === true;
}

export function citablePart(found: Media, slot: number): Part {
  return { ...mediaPart(found, slot), kind: 'other', anchors: true };
}

export function callPart(id: string, tool: string, input: unknown, slot: number, path: string): Part {
  const text = `${tool} ${typeof input === 'string' ? input : jsonAt(input, path)}`;
  return { kind: 'call', text, slot, id, tool, input };
}

export function readResultContent(
  content: unknown,
  path: string,
  mediaOf: MediaReader,
): Pick<Part, 'text' | 'media' | 'hiddenTokens'> {
  if (typeof content === 'string') return { text: content };
  if (content === undefined || content === null) return { text: '' };
  const texts: string[] = [];
  const media: Media[] = [];
  let hiddenTokens = 0;
  for (const block of objectsAt(content, path)) {
    const found = mediaOf(block);
    if (found) media.push(found);
    else if (typeof block.text === 'string') texts.push(block.text);
    else hiddenTokens += opaqueTokens(block, path);
  }
  return { text: texts.join('\n'), media: media.length ? media : undefined, hiddenTokens };
}

/** A result that is data rather than text. One with a number that parsing may have rounded is never quoted. */
export function readStructured(value: unknown, path: string): Pick<Part, 'text' | 'fixed'> {
  const text = jsonAt(value, path);
  const numbers = text.match(/(?<=[:,[]|[:,[]-)(\d{16}|\d(\.\d{1,20})?e\+)\d{0,5}/g) ?? [];
  return { text, fixed: numbers.some((number) => Number(number) > Number.MAX_SAFE_INTEGER) };
}

/** A result's content with new text. Its text blocks become one, which takes over their cache marker. */
export function writeResultContent(
  content: unknown,
  change: PartChange,
  mediaOf: MediaReader,
  textType = 'text',
): unknown {
  if (!Array.isArray(content)) return change.text;
  const blocks: Json[] = content;
  const isText = (block: Json): boolean => typeof block.text === 'string';
  const goes = (block: Json): boolean => (mediaOf(block) ? Boolean(change.dropMedia) : isText(block));
  const first = blocks.find(isText) ?? { type: textType };
  const merged = { ...first, text: change.text, ...markersOf(blocks.filter(goes)) };
  const rest = blocks.filter((block) => !goes(block));
  return change.text ? rest.toSpliced(Math.max(0, blocks.findIndex(goes)), 0, merged) : rest;
}

/** Applies changes to a list of blocks. `edit` makes the block for a part that has new text. */
export function rewriteBlocks(
  blocks: unknown,
  changes: readonly PartChange[],
  edit: (block: Json, change: PartChange) => Json,
): Json[] {
  const bySlot = new Map(changes.map((change) => [change.part.slot, change]));
  return (blocks as Json[]).flatMap((block, slot) => {
    const change = bySlot.get(slot);
    if (!change) return [block];
    return change.text === undefined ? [] : [edit(block, change)];
  });
}

/** A text block in the place of a text or media block, with the same cache marker. */
export function asTextBlock(block: Json, text: string | undefined, textType = 'text'): Json {
  return typeof block.text === 'string' ? { ...block, text } : { type: textType, text, ...markersOf([block]) };
}
