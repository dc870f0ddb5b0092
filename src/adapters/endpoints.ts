import type { FormatName } from '../formats/format.ts';

export interface Endpoint {
  readonly format: FormatName;
  /** Set where the URL names the model and the body does not. */
  readonly model?: string;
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
    if (found) return { format, model: found[1] };
  }
  return undefined;
}
