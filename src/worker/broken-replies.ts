// Tells a client that the provider's reply broke off, in words that its SDK reads.
type Chunks = AsyncGenerator<Uint8Array, void>;

const MESSAGE = "the provider's stream broke";
const ERROR = { type: 'error', error: { type: 'api_error', code: 'upstream', message: MESSAGE } };
const ERROR_EVENT = `event: error\ndata: ${JSON.stringify(ERROR)}\n\n`;
/** Gemini's SDKs skip that event, and fail on the bare JSON with which Gemini itself breaks off. */
const GEMINI_ERROR = JSON.stringify({ error: { code: 502, status: 'UNAVAILABLE', message: MESSAGE } });
const OLLAMA_ERROR = `${JSON.stringify({ error: MESSAGE })}\n`;

const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
const [LINE_FEED, EVENT_INITIAL] = bytesOf('\ne');

/** Gives out only whole lines, since a client would fail on half a line of JSON before it came to the notice. */
async function* endingWith(chunks: Chunks, notice: (endsOnEventName: boolean) => string): Chunks {
  let unfinished: Uint8Array[] = [];
  let lastLineInitial: number | undefined;
  try {
    for await (const chunk of chunks) {
      const end = chunk.lastIndexOf(LINE_FEED) + 1;
      if (end > 0) {
        const lineStart = chunk.subarray(0, end - 1).lastIndexOf(LINE_FEED) + 1;
        lastLineInitial = lineStart > 0 ? chunk[lineStart] : (unfinished[0] ?? chunk)[0];
        yield* [...unfinished, chunk.subarray(0, end)];
        unfinished = [];
      }
      if (end < chunk.length) unfinished.push(chunk.subarray(end));
    }
    yield* unfinished;
  } catch {
    yield bytesOf(notice(lastLineInitial === EVENT_INITIAL));
  }
}

/** For a body of no known form. The notice is text that no parser takes, in case the failure goes unnoticed. */
async function* failingAfter(chunks: Chunks, notice: string): Chunks {
  try {
    yield* chunks;
  } catch (error) {
    yield bytesOf(`\n\n${notice}`);
    throw error;
  }
}

/** The chunks of a reply of this content `type` to a request for `path`, with an error after them if they break off. */
export function announcingBreak(chunks: Chunks, type: string, path: string): Chunks {
  const error = /generateContent$/i.test(path) ? GEMINI_ERROR : ERROR_EVENT;
  // A blank line ends the last event. If that has only a name so far, the error's name takes its place.
  if (type.startsWith('text/event-stream'))
    return endingWith(chunks, (hasOnlyName) => (hasOnlyName ? error : `\n${error}`));
  if (type.includes('ndjson') && path.endsWith('/api/chat')) return endingWith(chunks, () => OLLAMA_ERROR);
  return failingAfter(chunks, error);
}
