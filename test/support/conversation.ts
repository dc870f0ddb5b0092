// Conversations in no provider's format. `render` turns one into a request.

export const FORMATS = [
  'anthropic',
  'openai-chat',
  'openai-responses',
  'gemini',
  'ai-sdk',
  'bedrock-converse',
  'ollama',
  'langchain',
];

const turn =
  (role) =>
  (...blocks) => ({ role, blocks: blocks.flat().map((block) => (typeof block === 'string' ? text(block) : block)) });

/** Each takes strings and blocks. Results go in a `user` turn, ahead of any text. */
export const user = turn('user');
export const assistant = turn('assistant');
export const system = turn('system');

/** `cache` is a cache marker, such as `{ type: 'ephemeral', ttl: '1h' }`. */
export const text = (value, { cache } = {}) => ({ type: 'text', text: value, cache });
/** Signed, unless `signed` is false. */
export const thinking = (value, { signed = true, redacted = false } = {}) => ({
  type: 'thinking',
  text: redacted ? '' : value,
  signed,
  redacted,
});
/** With `approval`, the call waits for the user's consent, in the formats that have approvals. */
export const call = (id, name, input = {}, { approval = false } = {}) => ({ type: 'call', id, name, input, approval });
/** `output` is text or an object. Options: `error`, `running`, `image`, `cache`, and `split` for two text blocks. */
export const result = (id, output, options = {}) => ({ type: 'result', id, output, ...options });
export const image = (data = png(800, 600)) => ({ type: 'image', data });
export const document = (value) => ({ type: 'document', text: value });
/** A block of a type that no provider has yet. */
export const unknown = (payload) => ({ type: 'unknown', payload });
/** A search that the provider ran itself. */
export const serverSearch = (id, query) => ({ type: 'search', id, query });
/** The provider's own summary of all that came before. */
export const compaction = (summary) => ({ type: 'compaction', summary });

/** A call and its result, as two turns. */
export function exchange(id, name, input, output, { says = [], ...options } = {}) {
  return [assistant(says, call(id, name, input)), user(result(id, output, options))];
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** The base64 of a PNG's header, padded to `bytes`. */
export function png(width, height, bytes = 96) {
  const word = (value) => String.fromCharCode(value >>> 24, (value >> 16) & 255, (value >> 8) & 255, value & 255);
  return btoa(`\x89PNG\r\n\x1a\n${word(13)}IHDR${word(width)}${word(height)}`.padEnd(bytes, '\x5a\xc3\x17\x88\x01'));
}
