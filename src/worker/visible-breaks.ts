// On its own, with no edge in front of it, workerd gives a Worker no way to abort a chunked response. A decompressor
// does fail on a bad block, so a reply of unknown length is sent as gzip, uncompressed, and a break as such a block.
import { Gzip } from 'fflate';

/** The header of a last block, of the type that DEFLATE reserves. */
const BAD_BLOCK = 0xff;

export function withVisibleBreaks(request: Request, response: Response): Response {
  const { body, headers, status } = response;
  const isAnnounced = headers.has('content-length') || /event-stream|json/.test(headers.get('content-type') ?? '');
  // Miniflare replaces the header, and keeps the client's in `cf`.
  const accepted = (request as { cf?: { clientAcceptEncoding?: string } }).cf?.clientAcceptEncoding;
  if (!body || isAnnounced || headers.has('content-encoding') || !accepted?.includes('gzip')) return response;
  const reader = body.getReader();
  let gzip: Gzip;
  const stream = new ReadableStream({
    start(controller) {
      gzip = new Gzip({ level: 0 }, (bytes) => controller.enqueue(bytes));
    },
    async pull(controller) {
      const result = await reader.read().catch(() => undefined);
      if (!result) controller.enqueue(Uint8Array.of(BAD_BLOCK));
      else gzip.push(result.value ?? new Uint8Array(), result.done);
      if (result?.value) gzip.flush();
      else controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
  const encoded = new Headers(headers);
  encoded.set('content-encoding', 'gzip');
  return new Response(stream, { status, headers: encoded, encodeBody: 'manual' } as ResponseInit);
}
