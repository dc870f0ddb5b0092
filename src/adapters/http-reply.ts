// A provider's HTTP response as a `Reply`, and back.
import type { StreamEvent } from '../formats/replies/events.ts';
import { type Framing, objectIn } from '../formats/replies/framing.ts';
import { stringifyJson } from '../json/stringify.ts';
import { type Call, type Reply, type ReplyStream, toReadable } from './send.ts';

function streamOf(body: ReadableStream<Uint8Array>, framing: Framing): ReplyStream {
  const reader = body.getReader();
  const decode = framing.decoder();
  let isOver = false;
  return {
    async read() {
      if (isOver) return undefined;
      const { value, done } = await reader.read();
      isOver = done;
      return { events: decode(value), source: value ?? new Uint8Array() };
    },
    cancel: (reason) => void reader.cancel(reason).catch(() => {}),
  };
}

/** A body that breaks off is for the caller to find, when they read the response themselves. */
const textOf = (response: Response): Promise<string> =>
  response
    .clone()
    .text()
    .catch(() => '');

export async function replyOf(call: Call, source: Response, framing?: Framing, streams = false): Promise<Reply> {
  const { status, ok, body, headers } = source;
  if (status >= 400) return { call, source, refusal: { status, text: await textOf(source) } };
  if (!ok || !body || !framing) return { call, source };
  const type = headers.get('content-type') ?? '';
  // Some hosts stream with no content type, and some answer a request for a stream in one piece.
  const isStream = /stream|ndjson/.test(type) || (!type.includes('json') && (streams || call.body.stream === true));
  if (isStream) return { call, source, stream: streamOf(body, framing) };
  return { call, source, whole: objectIn(await textOf(source)) };
}

function withBody(source: Response, body: BodyInit): Response {
  const headers = new Headers(source.headers);
  // They describe the bytes that the provider sent.
  headers.delete('content-length');
  headers.delete('content-encoding');
  const response = new Response(body, { status: source.status, statusText: source.statusText, headers });
  return Object.defineProperty(response, 'url', { value: source.url });
}

export function responseOf({ source, whole, isEdited, stream }: Reply, framing?: Framing): Response {
  if (!stream || !framing) return isEdited ? withBody(source as Response, stringifyJson(whole)) : (source as Response);
  const encode = (events: readonly StreamEvent[]): Uint8Array[] => events.map(framing.encode);
  const bytes = toReadable(stream, (chunk) =>
    (chunk.source ? [chunk.source as Uint8Array] : encode(chunk.events)).filter(({ length }) => length),
  );
  return withBody(source as Response, bytes);
}
