import { ContextfoldError } from '../errors.ts';
import type { FormatName } from '../formats/format.ts';
import { type Framing, jsonLines, serverSentEvents } from '../formats/replies/framing.ts';

export interface Endpoint {
  readonly format: FormatName;
  /** Set where the URL names the model and the body does not. */
  readonly model?: string;
  /** Set where the URL holds the provider's key. */
  readonly key?: string;
  /** The URL asks for a stream. */
  readonly streams?: boolean;
  /** Loads the way in which a streamed reply is written. Without one, replies are passed on unread. */
  readonly framing?: () => Promise<Framing>;
  /** Why the request must go on as it is, whatever its body holds. */
  readonly obstacle?: ContextfoldError;
}

/** The paths that generate. Those that count tokens, batch or compact on the server are not among them. */
const PATHS: readonly (readonly [RegExp, FormatName])[] = [
  [/\/v1\/messages\/?$/, 'anthropic'],
  [/\/publishers\/anthropic\/models\/(?!count-tokens)([^/:]+):(?:streamR|r)awPredict$/, 'anthropic'],
  [/\/chat\/completions\/?$/, 'openai-chat'],
  [/\/responses\/?$/, 'openai-responses'],
  [/\/([^/:]+)(?::|%3A)(?:streamG|g)enerateContent$/, 'gemini'],
  [/\/model\/(.+)\/converse(?:-stream)?$/, 'bedrock-converse'],
  [/\/api\/chat$/, 'ollama'],
];

async function framingOf(format: FormatName, streams: boolean): Promise<Framing> {
  if (format === 'bedrock-converse' && streams) {
    return (await import('../formats/replies/aws-event-stream.ts')).awsEventStream;
  }
  return format === 'ollama' ? jsonLines : serverSentEvents;
}

export function endpointOf(method: string, url: URL, headers: Headers): Endpoint | undefined {
  const [pattern, format] = PATHS.find(([each]) => each.test(url.pathname)) ?? [];
  if (method.toUpperCase() !== 'POST' || !pattern || !format) return undefined;
  const streams = /[:A-]stream[A-Za-z]*$/.test(url.pathname);
  // Without `alt=sse`, Gemini streams one long JSON array.
  const isArray = format === 'gemini' && streams && url.searchParams.get('alt') !== 'sse';
  const isSigned = headers.get('authorization')?.startsWith('AWS4-');
  const why = 'an AWS signature covers the body, so an edit would void it; use a Bedrock API key, or call compact';
  return {
    format,
    // Bedrock's model names, and its ARNs, have colons and slashes.
    model: pattern.exec(url.pathname)?.[1]?.replace(/%3A/gi, ':').replace(/%2F/gi, '/'),
    key: url.searchParams.get('key') ?? undefined,
    streams,
    framing: isArray ? undefined : () => framingOf(format, streams),
    obstacle: isSigned ? new ContextfoldError('invalid_request', why) : undefined,
  };
}
