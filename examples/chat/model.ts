import { EventSourceParserStream } from 'eventsource-parser/stream';

export interface Message {
  readonly role: string;
  readonly content: string;
}

/** Yields a reply piece by piece, and throws if it could not be finished. */
export type Model = (messages: readonly Message[], signal: AbortSignal) => AsyncIterable<string>;

export interface Endpoint {
  /** What comes before `/chat/completions`, such as `http://localhost:11434/v1`. */
  readonly baseUrl: string;
  readonly model: string;
  readonly apiKey: string;
}

/** Some servers insist that roles alternate, and a message that got no reply puts two user messages in a row. */
function alternating(messages: readonly Message[]): Message[] {
  const joined: { role: string; content: string }[] = [];
  for (const { role, content } of messages) {
    const previous = joined.at(-1);
    if (previous?.role === role) previous.content += `\n\n${content}`;
    else joined.push({ role, content });
  }
  return joined;
}

async function refusal(response: Response): Promise<Error> {
  const body = await response.json().catch(() => undefined);
  const reason = body?.error?.message ?? body?.error ?? body?.message ?? response.statusText;
  return new Error(`The server answered ${response.status}: ${reason}`);
}

/** Streams from any server that speaks OpenAI's Chat Completions. */
export function openAiModel({ baseUrl, model, apiKey }: Endpoint): Model {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/chat/completions');

  return async function* (messages, signal) {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, messages: alternating(messages), stream: true }),
      signal,
    }).catch((cause) => {
      const advice = `Check the address, and that the server allows requests from ${location.origin} (CORS).`;
      throw new Error(`Could not reach ${url.origin}. ${advice}`, { cause });
    });
    if (!response.ok || !response.body) throw await refusal(response);
    if (/json|html/.test(response.headers.get('content-type') ?? '')) {
      throw new Error(`${url.origin}${url.pathname} did not answer with a stream. Check the address.`);
    }

    const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    const reader = events.getReader();
    let isFinished = false;
    for (;;) {
      const { value: event } = await reader.read().catch(() => ({ value: undefined }));
      if (event?.data === '[DONE]' || (!event && isFinished)) return;
      if (!event) throw new Error('The connection ended before the reply did.');
      const { choices, error } = JSON.parse(event.data || '{}');
      if (error) throw new Error(`The server reported: ${error.message ?? error}`);
      isFinished ||= Boolean(choices?.[0]?.finish_reason);
      yield choices?.[0]?.delta?.content ?? '';
    }
  };
}
