import { EventSourceParserStream } from 'eventsource-parser/stream';

/** Why a reply is incomplete: the user stopped it, the page was reloaded, or the server ended it early. */
export type Ending = 'stopped' | 'interrupted' | 'length' | 'content_filter';

export interface Message {
  readonly role: string;
  readonly content: string;
  /** For the page alone. It is stored with the message, and not sent. */
  readonly ending?: Ending;
}

/** Yields a reply piece by piece, and throws if it could not be finished. */
export type Model = (messages: readonly Message[], signal: AbortSignal) => AsyncIterable<Omit<Message, 'role'>>;

/** No request got to the server. */
export class Unreachable extends Error {}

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

const LONGEST_REASON = 500;

function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const textsIn = (value: unknown): unknown[] =>
  typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : typeof value === 'string' ? [value] : [];

/** Servers give their reasons in many shapes, so this shows every text in one. */
function reasonIn(body: unknown): string {
  const reason = textsIn(body).join('; ').replace(/\s+/g, ' ').trim() || JSON.stringify(body || undefined) || '';
  return reason.length > LONGEST_REASON ? `${reason.slice(0, LONGEST_REASON)}…` : reason;
}

async function reasonOf(response: Response): Promise<string> {
  const text = await response.text().catch(() => '');
  const isPage = response.headers.get('content-type')?.includes('html');
  const body = isPage ? new DOMParser().parseFromString(text, 'text/html').body.textContent : parsed(text);
  return reasonIn(body) || response.statusText;
}

/** A few servers send a list of blocks in the place of text. */
const textOf = (content?: string | { text?: string }[] | null): string =>
  Array.isArray(content) ? content.map(({ text }) => text).join('') : (content ?? '');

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
      throw new Unreachable(`Could not reach ${url.origin}. ${advice}`, { cause });
    });
    if (!response.ok || !response.body)
      throw new Error(`The server answered ${response.status}: ${await reasonOf(response)}`);
    if (/json|html/.test(response.headers.get('content-type') ?? '')) {
      const said = await reasonOf(response);
      throw new Error(`${url.origin}${url.pathname} did not answer with a stream. Check the address. It said: ${said}`);
    }

    const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    const reader = events.getReader();
    let isFinished = false;
    for (;;) {
      const { value: event } = await reader.read().catch(() => ({ value: undefined }));
      if (event?.data === '[DONE]' || (!event && isFinished)) return;
      if (!event) throw new Error('The connection ended before the reply did.');
      const data = parsed(event.data || '{}');
      if (typeof data === 'string' || data.error || event.event === 'error') {
        throw new Error(`The server reported: ${reasonIn(data.error ?? data)}`);
      }
      const { delta, finish_reason: reason } = data.choices?.[0] ?? {};
      isFinished ||= Boolean(reason);
      const ending = reason === 'length' || reason === 'content_filter' ? reason : undefined;
      yield { content: textOf(delta?.content ?? delta?.refusal), ending };
    }
  };
}
