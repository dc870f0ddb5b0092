import type { FormatName } from '../formats/format.ts';
import { type Framing, serverSentEvents } from '../formats/replies/framing.ts';

export interface Endpoint {
  readonly format: FormatName;
  /** Set where the URL names the model and the body does not. */
  readonly model?: string;
  /** Set where the URL holds the provider's key. */
  readonly key?: string;
  /** The URL asks for a stream. */
  readonly streams?: boolean;
  /** How a streamed reply is written. Without one, replies are passed on unread. */
  readonly framing?: Framing;
}

/** The paths that generate. Those that count tokens, batch or compact on the server are not among them. */
const PATHS: readonly (readonly [RegExp, FormatName])[] = [
  [/\/v1\/messages\/?$/, 'anthropic'],
  [/\/publishers\/anthropic\/models\/(?!count-tokens)([^/:]+):(?:streamR|r)awPredict$/, 'anthropic'],
  [/\/chat\/completions\/?$/, 'openai-chat'],
  [/\/responses\/?$/, 'openai-responses'],
  [/\/([^/:]+)(?::|%3A)(?:streamG|g)enerateContent$/, 'gemini'],
];

export function endpointOf(method: string, url: URL, headers: Headers): Endpoint | undefined {
  // An AWS signature covers the body, so an edit would void it.
  if (method.toUpperCase() !== 'POST' || headers.get('authorization')?.startsWith('AWS4-')) return undefined;
  for (const [pattern, format] of PATHS) {
    const found = pattern.exec(url.pathname);
    if (!found) continue;
    const streams = /stream[A-Za-z]*$/.test(url.pathname);
    // Without `alt=sse`, Gemini streams one long JSON array.
    const isArray = format === 'gemini' && streams && url.searchParams.get('alt') !== 'sse';
    const key = url.searchParams.get('key') ?? undefined;
    return { format, model: found[1], key, streams, framing: isArray ? undefined : serverSentEvents };
  }
  return undefined;
}
