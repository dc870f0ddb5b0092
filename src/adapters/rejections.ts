// Reads a provider's refusal, to see whether a different request would be accepted.

export type Rejection =
  /** `share` is how much of what was sent would have fitted. */
  | { readonly kind: 'overflow'; readonly share: number }
  /** Signed thinking no longer matches what precedes it. */
  | { readonly kind: 'thinking' }
  /** The host does not know `drop_block` or its beta header. */
  | { readonly kind: 'drop-block' };

const BOUND = 'The block is bound to a different conversation';
const DROP_BLOCK = /block_binding|thinking-binding-controls|invalid beta flag/i;
const THROTTLED = /rate.?limit|throttl|quota|per (minute|day)/i;
const TOO_LONG =
  /(prompt|input) is too long|context_length_exceeded|maximum context length|exceeds? (the )?context (window|limit)|input token count.{0,30}exceeds the maximum/i;

/** The ways in which providers state the sizes. `reply` is room that the request reserved for the answer. */
const SIZES = [
  /too long: (?<sent>\d+) tokens > (?<limit>\d+)/,
  /context limit: (?<sent>\d+) \+ (?<reply>\d+) > (?<limit>\d+)/,
  /length is (?<limit>\d+) tokens.{0,80}?\((?<sent>\d+) in the messages, (?:\d+ in the functions, and )?(?<reply>\d+) in/,
  /(?:length is|limit of) (?<limit>\d+) tokens.{0,40}?(?:resulted in|requested(?: about)?) (?<sent>\d+)/,
  /count \((?<sent>\d+)\) exceeds the maximum.{0,40}?\((?<limit>\d+)\)/,
];

/** There is one retry, so with no figures to go by it cuts deep. */
const SHARE_UNSTATED = 0.5;

export const mayBeRejection = (status: unknown): boolean => status === 400 || status === 413 || status === 422;

function shareOf(text: string): number {
  const sizes = SIZES.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  const share = sizes ? (Number(sizes.limit) - Number(sizes.reply ?? 0)) / Number(sizes.sent) : 0;
  return share > 0 && share < 1 ? share : SHARE_UNSTATED;
}

/** `body` is the provider's error as sent, which a gateway may have wrapped in JSON of its own. */
export function readRejection(body: string): Rejection | undefined {
  // Go's JSON encoder escapes `>`, and some hosts group their digits.
  const text = body.replace(/\\{1,2}u003e/g, '>').replace(/(?<=\d),(?=\d{3})/g, '');
  // This message recommends `block_binding`, so it must be told apart first.
  if (text.includes(BOUND)) return { kind: 'thinking' };
  if (DROP_BLOCK.test(text)) return { kind: 'drop-block' };
  return TOO_LONG.test(text) && !THROTTLED.test(text) ? { kind: 'overflow', share: shareOf(text) } : undefined;
}
