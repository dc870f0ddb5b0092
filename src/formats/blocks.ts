// What the formats share: content is a string or a list of blocks, some of them text.
import type { Json, Media, Part, PartChange } from './format.ts';
import { isObject, jsonAt, objectsAt } from './shape.ts';

const CACHE_MARKERS = ['cache_control', 'prompt_cache_breakpoint'];

export type MediaReader = (block: Json) => Media | undefined;

export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  const blocks = Array.isArray(content) ? content : [content];
  return blocks.flatMap((block) => (isObject(block) && typeof block.text === 'string' ? [block.text] : []));
}

/** An estimate for a block that we do not read. Cache markers move between requests, so they must not count. */
export function opaqueTokens(block: unknown, path: string): number {
  return Math.ceil(jsonAt(block, path, (key, value) => (CACHE_MARKERS.includes(key) ? undefined : value)).length / 4);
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

/** A result that is data rather than text. Parsing has rounded any long number, so such a result is never quoted. */
export function readStructured(value: unknown, path: string): Pick<Part, 'text' | 'fixed'> {
  const text = jsonAt(value, path);
  return { text, fixed: /[:,[]-?(\d{16}|\d(\.\d+)?e\+)/.test(text) };
}

function markersOf(blocks: readonly Json[]): Json {
  return Object.fromEntries(blocks.flatMap(Object.entries).filter(([key]) => CACHE_MARKERS.includes(key)));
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

/** For formats whose messages hold `content` and whose blocks hold the markers. */
export function carryCacheMarker(from: Json, to: Json): Json {
  if (!Array.isArray(from.content)) return to;
  const markers = markersOf(from.content);
  if (!Object.keys(markers).length) return to;
  const blocks = typeof to.content === 'string' ? [{ type: 'text', text: to.content }] : to.content;
  if (!Array.isArray(blocks) || !blocks.length || Object.keys(markersOf(blocks)).length) return to;
  return { ...to, content: blocks.with(-1, { ...blocks.at(-1), ...markers }) };
}
