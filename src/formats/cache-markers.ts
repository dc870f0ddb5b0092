// A cache marker says where the provider keeps a prefix, and for how long. It outlives the block that it stood on.
import type { Json } from './format.ts';
import { isObject, objectsIn } from './shape.ts';

/** `cacheControl` and `cachePoint` are the AI SDK's names, inside `providerOptions`. */
export const CACHE_MARKERS = ['cache_control', 'prompt_cache_breakpoint', 'cacheControl', 'cachePoint'];

export function markersOf(blocks: readonly Json[]): Json {
  const markers: Json = {};
  for (const block of blocks) for (const key of CACHE_MARKERS) if (block[key]) markers[key] = block[key];
  return markers;
}

const isEmpty = (object: Json): boolean => Object.keys(object).length === 0;

/** The markers on a message, on its blocks, and on the blocks inside its results. */
function markersIn(message: Json): Json {
  const holders = [message];
  for (const block of objectsIn(message.content ?? message.output)) {
    holders.push(block);
    for (const inner of objectsIn(block.content)) holders.push(inner);
  }
  return markersOf(holders);
}

/** For formats whose blocks hold the markers. `textType` is what they call a block of text. */
export function carryCacheMarker(from: Json, to: Json, textType = 'text'): Json {
  const markers = markersIn(from);
  if (isEmpty(markers) || !isEmpty(markersIn(to))) return to;
  const field = to.type === 'function_call_output' ? 'output' : 'content';
  const content = to[field];
  // Blank text is allowed as a string, and refused as a block.
  const blocks =
    typeof content === 'string' && content.trim() ? [{ type: textType, text: content }] : objectsIn(content);
  return blocks.length ? { ...to, [field]: blocks.with(-1, { ...blocks.at(-1), ...markers }) } : to;
}

/** The markers in the `providerOptions` of a message and of its parts, each with its provider. */
function providerMarkersIn(message: Json): [string, Json][] {
  return [message, ...objectsIn(message.content)]
    .flatMap(({ providerOptions }) => (isObject(providerOptions) ? Object.entries(providerOptions) : []))
    .map(([provider, fields]): [string, Json] => [provider, markersOf(objectsIn([fields]))])
    .filter(([, markers]) => !isEmpty(markers));
}

/** For the AI SDK, where a marker on a message stands for one on its last part. */
export function carryProviderMarker(from: Json, to: Json): Json {
  const found = providerMarkersIn(from);
  if (!found.length || providerMarkersIn(to).length) return to;
  const options = isObject(to.providerOptions) ? { ...to.providerOptions } : {};
  for (const [provider, markers] of found) options[provider] = { ...(options[provider] as Json), ...markers };
  return { ...to, providerOptions: options };
}

/** A block with the marker of a block that leaves, unless it has one of its own. */
export function inheritMarkers(from: Json, to: Json): Json {
  const markers = markersOf([from]);
  if (isEmpty(markers)) return carryProviderMarker(from, to);
  return isEmpty(markersIn(to)) ? { ...to, ...markers } : to;
}
