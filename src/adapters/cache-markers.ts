// Claude caches a prompt only up to a marker, so a request with none pays in full for a history that never changes.
import { markersOf } from '../formats/cache-markers.ts';
import type { FormatName, Json, Transcript } from '../formats/format.ts';
import { providerFields } from '../formats/guards.ts';
import { readTranscript } from '../formats/read.ts';
import { fieldsOf, objectsIn } from '../formats/shape.ts';
import { modelFor } from '../models/model.ts';
import type { Middleware } from './send.ts';

const UNMARKED: Json = { content: 'text' };

/** For each format, a message that carries a marker, from which the format can copy it to another. */
const MARKED: Partial<Record<FormatName, (control: Json) => Json>> = {
  anthropic: (control) => ({ content: [{ cache_control: control }] }),
  // Gateways such as LiteLLM and OpenRouter pass on Anthropic's marker from a part of a message.
  'openai-chat': (control) => ({ content: [{ cache_control: control }] }),
  'bedrock-converse': ({ ttl }) => ({ content: [{ cachePoint: { type: 'default', ...(ttl === '1h' && { ttl }) } }] }),
  'ai-sdk': (control) => ({ providerOptions: { anthropic: { cacheControl: control } } }),
};

function hasMarker(body: Json, { format, messages }: Transcript): boolean {
  const holders = [
    body,
    ...[body.tools, fieldsOf(body.toolConfig).tools, body.system].flatMap((list) => objectsIn(list)),
  ];
  if (Object.keys(markersOf([...holders, ...holders.map(providerFields)])).length) return true;
  return messages.some(({ raw }) => format.carryCacheMarker?.(raw, UNMARKED) !== UNMARKED);
}

/**
 * Marks the end of the system text, which outlasts a cut, and the end of the request. It also marks where the last
 * request ended, since the provider looks only 20 blocks back from a marker.
 */
function withMarkers(body: Json, transcript: Transcript, marked: Json): Json {
  const { format, messages, withMessages } = transcript;
  const mark = (raw: Json): Json => format.carryCacheMarker?.(marked, raw) ?? raw;
  const lastModel = messages.findLastIndex(({ role }) => role === 'model');
  const places = [
    messages.findIndex(({ role }) => role !== 'system') - 1,
    messages.findLastIndex(({ role }, at) => role === 'user' && at < lastModel),
    messages.findLastIndex(({ role }) => role === 'user'),
  ];
  const edited = withMessages(messages.map(({ raw }, at) => (places.includes(at) ? mark(raw) : raw))) as Json;
  return body.system ? { ...edited, system: mark({ content: body.system }).content } : edited;
}

/** The middleware for the option `cacheMarkers`. */
export const addCacheMarkers: Middleware = (call, next) => {
  const { body, options } = call;
  const { cacheMarkers } = call.settings;
  const { format, model } = options;
  const isClaude = format === 'anthropic' || modelFor(model, format).family === 'claude';
  const control = { type: 'ephemeral', ...(cacheMarkers === '1h' && { ttl: '1h' }) };
  const marked = cacheMarkers && isClaude && MARKED[format]?.(control);
  if (!marked) return next(call);
  const transcript = readTranscript(body, format);
  return next(hasMarker(body, transcript) ? call : { ...call, body: withMarkers(body, transcript, marked) });
};
