const BROKEN = {
  type: 'error',
  error: { type: 'api_error', code: 'upstream', message: "the provider's stream broke" },
};

/**
 * Relays server-sent events as they come. workerd can end a response cleanly whose source broke, and a client would
 * take half an answer for a whole one, so a break is first announced in the error event that SDKs know.
 */
export function relayEvents(source: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = source.getReader();
  let isAnnounced = false;
  return new ReadableStream(
    {
      async pull(controller) {
        const { value } = await reader.read().catch((error) => {
          if (isAnnounced) throw error;
          isAnnounced = true;
          return { value: new TextEncoder().encode(`\n\nevent: error\ndata: ${JSON.stringify(BROKEN)}\n\n`) };
        });
        if (value) controller.enqueue(value);
        else controller.close();
      },
      cancel: (reason) => reader.cancel(reason),
    },
    // Nothing is read ahead, or the failure would discard the announcement from the queue.
    { highWaterMark: 0 },
  );
}
