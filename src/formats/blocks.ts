// What the formats share: content is a string or a list of blocks, some of them text.
import { CACHE_MARKERS, inheritMarkers, markersOf } from './cache-markers.ts';
import type { Format, Json, Media, Part, PartChange } from './format.ts';
import { isCitable, toolsLoadedBy } from './guards.ts';
import { media as priced } from './media.ts';
import { isObject, jsonAt, nameOf, objectsAt } from './shape.ts';

export type MediaReader = (block: Json) => Media | undefined;

export function textsOf(content: unknown): string[] {
  return [content]
    .flat()
    .map((block) => (isObject(block) ? block.text : block))
    .filter((text) => typeof text === 'string');
}

export function textDocument(headings: unknown[], content: unknown): Media {
  return { label: 'document', tokens: 0, text: [...textsOf(headings), ...textsOf(content)].join('\n') };
}

/** An estimate for a block that we do not read. Cache markers move between requests, so they must not count. */
export function opaqueTokens(block: unknown, path: string): number {
  let mediaTokens = 0;
  const json = jsonAt(block, path, (key, value) => {
    if (!isObject(value) || value.type !== 'base64') return CACHE_MARKERS.includes(key) ? undefined : value;
    // Such as a PDF that a server tool fetched.
    mediaTokens += priced(value.media_type ?? value.mediaType, value.data).tokens;
    return undefined;
  });
  // Outside ASCII, a character is about a token.
  const wide = json.replace(/[^\x80-\uffff]+/g, '').length;
  return mediaTokens + wide + Math.ceil((json.length - wide) / 4);
}

/** Encrypted reasoning is about six characters of base64 for each token, some of which may be shown as text. */
export function sealedTokens(sealed: unknown, shown: string): number {
  const characters = sealed instanceof Uint8Array ? Math.ceil(sealed.length / 3) * 4 : nameOf(sealed).length;
  return Math.max(0, Math.ceil(characters / 6 - shown.length / 4));
}

export function opaquePart(block: Json, slot: number, path: string, anchors = false): Part {
  return { kind: 'other', text: '', slot, anchors, hiddenTokens: opaqueTokens(block, path) };
}

export function mediaPart(found: Media, slot: number): Part {
  return { kind: 'media', text: '', slot, media: [found] };
}

/** A block that is not text, a call or a result. One that we do not know may have any effect, so it anchors. */
export function attachedPart(block: Json, slot: number, path: string, found: Media | undefined): Part {
  if (!found) return { ...opaquePart(block, slot, path, block.type !== 'refusal'), loads: toolsLoadedBy(block.tool) };
  return isCitable(block) ? { ...mediaPart(found, slot), kind: 'other', anchors: true } : mediaPart(found, slot);
}

export function callPart(id: string, tool: string, input: unknown, slot: number, path: string): Part {
  const text = `${tool} ${typeof input === 'string' ? input : jsonAt(input, path)}`;
  return { kind: 'call', text, slot, id, tool, input };
}

export function readResultContent(
  content: unknown,
  path: string,
  mediaOf: MediaReader,
): Pick<Part, 'text' | 'media' | 'hiddenTokens' | 'fixed' | 'anchors' | 'loads'> {
  if (typeof content === 'string') return { text: content };
  if (content === undefined || content === null) return { text: '' };
  const texts: string[] = [];
  const media: Media[] = [];
  let hiddenTokens = 0;
  const blocks = objectsAt(content, path);
  for (const block of blocks) {
    const found = mediaOf(block);
    if (found) media.push(found);
    else if (typeof block.text === 'string') texts.push(block.text);
    else hiddenTokens += opaqueTokens(block, path);
  }
  const loads = toolsLoadedBy(blocks);
  const anchors = Boolean(loads) || blocks.some(isCitable);
  // A search result may not share a list with text.
  const fixed = anchors || blocks.some((block) => block.type === 'search_result' || block.searchResult);
  return { text: texts.join('\n'), media: media.length ? media : undefined, hiddenTokens, fixed, anchors, loads };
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
  const kept: Json[] = [];
  const removed: [block: Json, at: number][] = [];
  for (const [slot, block] of (blocks as Json[]).entries()) {
    const change = bySlot.get(slot);
    if (!change || change.text !== undefined) kept.push(change ? edit(block, change) : block);
    else if (change.part.kind === 'user') removed.push([block, Math.max(0, kept.length - 1)]);
  }
  // The marker on a user's text outlives it, on the nearest block that stays.
  for (const [block, at] of removed) if (kept[at]) kept[at] = inheritMarkers(block, kept[at]);
  return kept;
}

export const paragraphs = (first: string, second: string): string => (first ? `${first}\n\n${second}` : second);

/** A copy of a message with one more block of text. String content becomes a list. */
export function appendBlock(message: Json, text: string, type = 'text'): Json {
  const { content } = message;
  // Blank text is allowed as a string, and refused as a block.
  const blocks = Array.isArray(content) ? content : nameOf(content).trim() ? [{ type, text: content }] : [];
  return { ...message, content: [...blocks, { type, text }] };
}

/** Adds text to the last result of a message that may hold nothing but results. */
export function appendToResult(format: Format, raw: Json, text: string): Json {
  const message = format.readMessage(raw, '');
  const part = message.parts.at(-1);
  if (part?.kind !== 'result' || part.fixed) return raw;
  return format.rewrite(message, [{ part, text: paragraphs(part.text, text) }]);
}

/** A text block in the place of a text or media block, with the same cache marker. */
export function asTextBlock(block: Json, text: string | undefined, textType = 'text'): Json {
  return typeof block.text === 'string' ? { ...block, text } : { type: textType, text, ...markersOf([block]) };
}
