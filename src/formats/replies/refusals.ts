// Reads a provider's refusal, to see whether a different request would be accepted.

/** What a provider said when it turned a request down. An error inside a stream has no status. */
export interface Refusal {
  readonly status?: number;
  /** The error as sent, which a gateway may have wrapped in JSON of its own. */
  readonly text: string;
}

export type RefusalCause =
  /** The request is too large. `share` is how much of it would have fitted. */
  | { readonly kind: 'overflow'; readonly share: number }
  /** Signed thinking no longer matches what stands around it. */
  | { readonly kind: 'thinking' }
  /** The host does not know `drop_block` or its beta header. */
  | { readonly kind: 'drop-block' };

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const BAD_THINKING = anyOf(
  /The block is bound to a different conversation/,
  /blocks in the latest assistant message cannot be modified/,
  /of type 'reasoning' was provided without its required following item/,
);
const DROP_BLOCK = /block_binding|thinking-binding-controls|invalid beta flag/i;
const THROTTLED = /rate.?limit|throttl|quota|too many requests|per (minute|day)/i;
const TOO_LONG = anyOf(
  // Anthropic, Bedrock, Ollama and z.ai.
  /(prompt|input) (is )?too long|prompt exceeds max|request_too_large/,
  // OpenAI, OpenRouter, vLLM, Mistral and xAI.
  /max(imum)? (context|prompt|model) length|maximum allowed input length/,
  // OpenAI's error code, LiteLLM and MiniMax.
  /context.?(length|window|size).?(has been )?exceed/,
  // OpenAI's Responses API, llama.cpp, LM Studio and Together.
  /(exceeds?|(longer|greater) than) (the )?(model.{0,2}s |available )?context (window|limit|size|length)/,
  /configured context size|context length of only/,
  // Gemini and Copilot.
  /(input|prompt) token count.{0,30}exceeds the (maximum|limit)/,
  // Kimi, Groq, DashScope, Cohere and Text Generation Inference.
  /exceeded model token limit|reduce the length of the messages|range of input length|too many (input )?tokens/,
  /`inputs` (tokens \+ `max_new_tokens` must be|must have less than)/,
);

/** The ways in which providers state the sizes. The first that matches counts. */
const SIZES = [
  /too long: (?<sent>\d+) tokens > (?<limit>\d+)/,
  /context limit: (?<sent>\d+) \+ (?<reply>\d+) > (?<limit>\d+)/,
  /\((?<reply>\d+) > (?<limit>\d+) - (?<sent>\d+)\)/,
  // `total` includes the tokens that the request reserved for the reply.
  /length (?:is|of) (?<limit>\d+) tokens.{0,40}?requested (?:about |a total of )?(?<total>\d+).{0,160}?\b(?<reply>\d+)(?: tokens)? (?:in|for) the (?:output|completion)/,
  /(?:length is|limit of|limit:) (?<limit>\d+).{0,50}?(?:resulted in|requested:?(?: about)?|contains|request has) (?<sent>\d+)/,
  /"n_prompt_tokens\W+(?<sent>\d+)\W+n_ctx\W+(?<limit>\d+)/,
  /(?:count|length|input|request|prompt (?:has|contains)) (?:of )?\(?(?<sent>\d+).{0,50}?(?:exceeds|longer than|too large for|context size is)\D{0,50}(?<limit>\d+)/i,
];

/** There is one retry, so with no figures to go by it cuts deep. */
const SHARE_UNSTATED = 0.5;

/** Whether a status blames the request itself, so that a different one might be accepted. */
export const blamesRequest = (status: unknown): boolean => status === 400 || status === 413 || status === 422;

function shareOf(text: string): number {
  const sizes = SIZES.map((pattern) => pattern.exec(text)?.groups).find(Boolean) ?? {};
  const reply = Number(sizes.reply ?? 0);
  const share = (Number(sizes.limit) - reply) / Number(sizes.sent ?? Number(sizes.total) - reply);
  return share > 0 && share < 1 ? share : SHARE_UNSTATED;
}

export function causeOf(refusal: Refusal): RefusalCause | undefined {
  // Local servers answer 500 to a prompt that is too long.
  if (refusal.status && !blamesRequest(refusal.status) && refusal.status !== 500) return undefined;
  // Go's JSON encoder escapes `>` and `'`, and some hosts group their digits.
  const text = refusal.text
    .replace(/\\{1,2}u003e/g, '>')
    .replace(/\\{1,2}u0027/g, "'")
    .replace(/(?<=\d),(?=\d{3})/g, '');
  // One of these messages recommends `block_binding`, so they must be told apart first.
  if (BAD_THINKING.test(text)) return { kind: 'thinking' };
  if (DROP_BLOCK.test(text)) return { kind: 'drop-block' };
  // Groq answers 413 to a request that is over a limit per minute, which a smaller window would not cure.
  if (THROTTLED.test(text)) return undefined;
  return refusal.status === 413 || TOO_LONG.test(text) ? { kind: 'overflow', share: shareOf(text) } : undefined;
}
