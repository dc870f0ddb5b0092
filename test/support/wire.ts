// Reads a provider's messages for the checks. It shares no code with src/formats, so that it can disagree with it.

const listKey = (body) => ['messages', 'input', 'contents', 'prompt'].find((key) => Array.isArray(body[key]));
export const messagesOf = (body) => (Array.isArray(body) ? body : body[listKey(body)]);
export const withMessages = (body, list) => (Array.isArray(body) ? list : { ...body, [listKey(body)]: list });

const blocksIn = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const joined = (content) =>
  blocksIn(content)
    .flatMap((block) => block.text ?? [])
    .join('\n');

function plain(raw) {
  if (/^((in|out)put_)?text$/.test(raw.type)) return { kind: 'text', text: raw.text, raw };
  return { kind: /image|file|document/.test(raw.type) ? 'media' : 'opaque', raw };
}

const READERS = {
  anthropic: ({ content }) =>
    blocksIn(content).map((raw) => {
      if (raw.type.endsWith('thinking')) return { kind: 'thinking', signed: true, raw };
      if (raw.type === 'tool_use') return { kind: 'call', id: raw.id, raw };
      if (raw.type !== 'tool_result') return plain(raw);
      const running = raw.status === 'running';
      return { kind: 'result', id: raw.tool_use_id, text: joined(raw.content), error: raw.is_error, running, raw };
    }),
  'openai-chat'(message) {
    const { role, content, tool_calls: calls = [], reasoning_details: details } = message;
    if (role === 'tool') return [{ kind: 'result', id: message.tool_call_id, text: joined(content), raw: message }];
    return [
      ...(details ? [{ kind: 'thinking', signed: true, raw: details }] : []),
      ...blocksIn(content).map(plain),
      ...calls.map((raw) => ({ kind: 'call', id: raw.id, raw })),
    ];
  },
  'openai-responses'(raw) {
    if (raw.role && !raw.tools) return blocksIn(raw.content).map(plain);
    if (raw.type === 'reasoning') return [{ kind: 'thinking', signed: true, raw }];
    if (/^(function|custom_tool)_call$/.test(raw.type)) return [{ kind: 'call', id: raw.call_id, raw }];
    if (!/^(function|custom_tool)_call_output$/.test(raw.type)) return [{ kind: 'opaque', raw }];
    return [{ kind: 'result', id: raw.call_id, text: joined(raw.output), raw }];
  },
  gemini: ({ parts }) =>
    parts.map((raw) => {
      const { functionCall: call, functionResponse: answer, text } = raw;
      const signed = Boolean(raw.thoughtSignature);
      if (call) return { kind: 'call', id: call.id ?? call.name, signed, raw };
      if (text !== undefined) return { kind: raw.thought ? 'thinking' : 'text', text, signed, raw };
      if (!answer) return { kind: raw.inlineData ? 'media' : 'opaque', raw };
      const { output, error } = answer.response;
      const said = output ?? error ?? JSON.stringify(answer.response);
      return { kind: 'result', id: answer.id ?? answer.name, text: said, error: error !== undefined, raw };
    }),
  'ai-sdk': ({ content }) =>
    blocksIn(content).map((raw) => {
      const { signature, redactedData, type } = raw.providerOptions?.anthropic ?? {};
      if (type === 'compaction') return { kind: 'opaque', raw };
      if (raw.type === 'reasoning') return { kind: 'thinking', signed: Boolean(signature ?? redactedData), raw };
      if (raw.type === 'tool-call') return { kind: 'call', id: raw.toolCallId, raw };
      if (raw.type === 'tool-approval-request') return { kind: 'call', id: raw.approvalId, raw };
      if (raw.type === 'tool-approval-response') return { kind: 'result', id: raw.approvalId, text: '', raw };
      if (raw.type !== 'tool-result') return plain(raw);
      const { type: shape, value } = raw.output;
      const text = shape.endsWith('json') ? JSON.stringify(value) : joined(value);
      return { kind: 'result', id: raw.toolCallId, text, error: shape.startsWith('error'), raw };
    }),
  'bedrock-converse': ({ content }) =>
    content
      .filter((raw) => !raw.cachePoint)
      .map((raw) => {
        const { text, toolUse: call, toolResult: answer, reasoningContent: thought } = raw;
        if (text !== undefined) return { kind: 'text', text, raw };
        if (thought)
          return { kind: 'thinking', signed: Boolean(thought.redactedContent ?? thought.reasoningText.signature), raw };
        if (call) return { kind: 'call', id: call.toolUseId, raw };
        if (!answer) return { kind: raw.image || raw.document ? 'media' : 'opaque', raw };
        const said = joined(
          answer.content.map((block) => ('json' in block ? { text: JSON.stringify(block.json) } : block)),
        );
        return { kind: 'result', id: answer.toolUseId, text: said, error: answer.status === 'error', raw };
      }),
  ollama(message) {
    const { role, content, thinking, images = [], tool_calls: calls = [] } = message;
    if (role === 'tool') return [{ kind: 'result', id: message.tool_name, text: content, raw: message }];
    // With one string for all its text, a message has its markers in paragraphs of their own.
    const texts = content.split(/\n\n(?=\[contextfold: )/).filter(Boolean);
    return [
      ...(thinking ? [{ kind: 'thinking', raw: { thinking } }] : []),
      ...texts.map((text) => plain({ type: 'text', text })),
      ...images.map((data) => ({ kind: 'media', raw: { data } })),
      ...calls.map((raw) => ({ kind: 'call', id: raw.function.name, raw })),
    ];
  },
  langchain(message) {
    const { type, content, status, tool_calls: calls = [] } = message;
    if (type === 'tool') {
      return [
        { kind: 'result', id: message.tool_call_id, text: joined(content), error: status === 'error', raw: message },
      ];
    }
    return [
      ...READERS.anthropic({ content: content || [] }).filter(({ kind }) => kind !== 'call'),
      ...calls.map((raw) => ({ kind: 'call', id: raw.id, raw })),
    ];
  },
};

function roleOf({ type, role = type }) {
  if (role === 'system' || role === 'developer') return 'system';
  return ['user', 'human', 'tool'].includes(role) || type?.endsWith('_output') ? 'user' : 'model';
}

/** Each message as `{ role, items, raw }`. An item is text, thinking, a call, a result, media or opaque. */
export const read = (format, body) =>
  messagesOf(body).map((raw) => ({ role: roleOf(raw), items: READERS[format](raw), raw }));

export const ofKind = (kind, { items }) => items.filter((item) => item.kind === kind);
export const resultsOf = (format, body) => read(format, body).flatMap((message) => ofKind('result', message));
export const callsOf = (format, body) => read(format, body).flatMap((message) => ofKind('call', message));
/** The text that one side said: `user`, `model` or `system`. */
export const saidBy = (side, format, body) =>
  read(format, body).flatMap((message) =>
    message.role === side ? ofKind('text', message).map(({ text }) => text) : [],
  );

/** The messages that the provider reads: those from its own latest summary on. */
export const readByProvider = (list) =>
  list.slice(
    Math.max(
      0,
      list.findLastIndex((message) => JSON.stringify(message).includes('"type":"compaction"')),
    ),
  );

/** The requests that were sent on the way to this one, and this one last. */
export function requestsOf(body) {
  const list = messagesOf(body);
  const ends = [...list.keys()].filter((i) => i > 0 && roleOf(list[i]) === 'model' && roleOf(list[i - 1]) !== 'model');
  return [...ends, list.length].map((end) => withMessages(body, list.slice(0, end)));
}

/** JSON as a provider's cache compares it: without cache markers, and with a string the same as one text block. */
export function canonical(value) {
  return JSON.stringify(value, (key, inner) => {
    if (key === 'cache_control') return undefined;
    if (Array.isArray(inner)) return inner.filter((block) => !block?.cachePoint);
    if (key === 'providerOptions' && inner.anthropic?.cacheControl) return undefined;
    return key === 'content' && typeof inner === 'string' ? [{ type: 'text', text: inner }] : inner;
  });
}

/** Every cache marker in a request, in order. */
export function cacheMarkersOf(body) {
  const found = [];
  JSON.stringify(body, (key, inner) => {
    if (/^(cache_control|cacheControl|cachePoint|prompt_cache_breakpoint)$/.test(key)) found.push(inner);
    return inner;
  });
  return found;
}

export function deepFreeze(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const inner of Object.values(value)) deepFreeze(inner);
  return Object.freeze(value);
}
