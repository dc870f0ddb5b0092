// A LangChain message comes in four forms: an instance of a message class, a plain object with the same fields, what
// `JSON.stringify` makes of an instance (`{ lc, id, kwargs }`), and what `toDict` makes of one (`{ type, data }`).
import type { Json } from './format.ts';
import { isObject, nameOf } from './shape.ts';

/** The field that holds the message's own fields, in the two forms that wrap them. */
function wrapperKey(raw: Json): string | undefined {
  if (raw.type === 'constructor' && isObject(raw.kwargs)) return 'kwargs';
  return raw.content === undefined && isObject(raw.data) ? 'data' : undefined;
}

export function messageFields(raw: Json): Json {
  const key = wrapperKey(raw);
  return key ? (raw[key] as Json) : raw;
}

/** Such as `human`, `ai` or `tool`. LangChain also takes a role in its place. */
export function messageType(raw: Json): string {
  const className = raw.type === 'constructor' && Array.isArray(raw.id) ? nameOf(raw.id.at(-1)) : undefined;
  const type = className?.replace(/Message(Chunk)?$/, '').toLowerCase() ?? nameOf(raw.type);
  return !type || type === 'generic' || type === 'chat' ? nameOf(messageFields(raw).role) : type;
}

export function isLangChainMessage(raw: Json): boolean {
  if (raw.lc_kwargs || (raw.type === 'constructor' && raw.lc)) return true;
  if (raw.role === undefined)
    return /^(human|ai|system|tool)$/.test(nameOf(raw.type)) && 'content' in messageFields(raw);
  if (raw.role === 'human' || raw.role === 'ai') return true;
  return Array.isArray(raw.tool_calls) && isObject(raw.tool_calls[0]) && 'args' in raw.tool_calls[0];
}

/** A copy in the same form, and of the same class, with some fields changed. */
export function withFields(raw: Json, changed: Json): Json {
  const key = wrapperKey(raw);
  if (key) return { ...raw, [key]: { ...(raw[key] as Json), ...changed } };
  if (!isObject(raw.lc_kwargs)) return { ...raw, ...changed };
  // An instance also keeps its constructor's arguments, from which it is serialised.
  const lc_kwargs = { ...raw.lc_kwargs, ...changed };
  return Object.assign(Object.create(Object.getPrototypeOf(raw)), raw, changed, { lc_kwargs });
}
