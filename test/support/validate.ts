// Why a provider would refuse a request. Each function returns the rules that are broken.
import { cacheMarkersOf, canonical, messagesOf, ofKind, read, readByProvider } from './wire.ts';

/** Neighbours from one side, as the single turn that a provider makes of them. */
function merged(messages) {
  const turns = [];
  for (const { role, items } of messages) {
    if (turns.at(-1)?.role === role) turns.at(-1).items.push(...items);
    else turns.push({ role, items: [...items] });
  }
  return turns;
}

/** Results open the turn after their calls, one for each. A call that is still running may be answered again later. */
function* pairing(messages) {
  const running = [];
  let open = [];
  for (const turn of merged(messages)) {
    for (const [i, { kind, id, running: goesOn }] of turn.items.entries()) {
      if (kind !== 'result') continue;
      if (i > 0 && turn.items[i - 1].kind !== 'result') yield 'a result follows other content';
      const list = open.includes(id) ? open : running;
      if (list.includes(id)) list.splice(list.indexOf(id), 1);
      else yield 'a result has no call';
      if (goesOn) running.push(id);
    }
    if (open.length) yield 'a call has no result';
    open = ofKind('call', turn).map(({ id }) => id);
  }
}

/** Claude takes a system message in the conversation only after a user turn, and before a model turn or the end. */
function* systemPlacement(turns) {
  for (const [i, { role }] of turns.entries()) {
    const isPlaced = turns[i - 1]?.role === 'user' && (turns[i + 1]?.role ?? 'model') === 'model';
    if (role === 'system' && !isPlaced) yield 'a system message is not between a user turn and a model turn';
  }
}

/** For formats whose leading system messages become the request's system text. */
function placedAfterHead(messages) {
  const turns = merged(messages);
  return systemPlacement(turns[0].role === 'system' ? turns.slice(1) : turns);
}

function* anthropic(messages, body) {
  const turns = merged(messages);
  if (turns[0].role !== 'user' && turns[0].items[0]?.raw.type !== 'compaction') yield 'it does not open with the user';
  yield* systemPlacement(turns);
  for (const { items } of messages) {
    if (items.length && items.every(({ kind }) => kind === 'thinking')) yield 'a message holds only thinking';
    const blocks = items.flatMap(({ raw }) => [raw, ...(Array.isArray(raw.content) ? raw.content : [])]);
    if (blocks.some(({ type, text }) => type === 'text' && !text.trim())) yield 'a text block is blank';
    if (items.some(({ kind, raw }) => kind === 'thinking' && raw.cache_control)) yield 'thinking has a cache marker';
    const searches = (type) => blocks.filter((block) => block.type === type).length;
    if (searches('server_tool_use') !== searches('web_search_tool_result')) yield 'a server tool lost its other half';
  }
  const lifetimes = cacheMarkersOf(body).map(({ ttl = '5m' }) => ttl);
  if (lifetimes.length > 4) yield 'more than four cache markers';
  if (lifetimes.join().includes('5m,1h')) yield 'a one-hour cache marker follows a shorter one';
}

function* chat(messages) {
  for (const [i, message] of messages.entries()) {
    const { role, content, tool_calls: calls } = message.raw;
    if (role === 'assistant' && !content?.length && !calls?.length) yield 'an assistant message is empty';
    if (calls && messages[i + 1] && messages[i + 1].raw.role !== 'tool') yield 'calls are not answered at once';
    if (role === 'tool' && Array.isArray(content) && content.some(({ type }) => type !== 'text')) {
      yield 'a tool message holds more than text';
    }
  }
}

function* responses(messages) {
  const items = messages.map(({ raw }) => raw);
  for (const [i, { type, id, role, content }] of items.entries()) {
    if (type === 'reasoning' && !items[i + 1]?.id?.endsWith(`_${id}`)) yield 'reasoning lacks its following item';
    const needs = /_(rs_\d+)$/.exec(id)?.[1];
    if (needs && !items.some((item) => item.id === needs)) yield 'an item lacks its reasoning';
    const wrong = role === 'assistant' ? 'input_text' : 'output_text';
    if (Array.isArray(content) && content.some((block) => block.type === wrong || block.type === 'text')) {
      yield 'text has the wrong type for its role';
    }
  }
}

function* gemini(messages) {
  for (const [i, message] of messages.entries()) {
    const [calls, answers] = [ofKind('call', message), ofKind('result', message)];
    if (calls.length && messages[i - 1]?.role !== 'user') yield 'a call turn does not follow a user turn';
    if (calls.length && messages[i + 1] && ofKind('result', messages[i + 1]).length !== calls.length) {
      yield 'responses and calls differ in number';
    }
    if (answers.length && answers.length < message.items.length) yield 'a response turn holds other parts';
    if (answers.some(({ raw }) => typeof raw.functionResponse.response !== 'object')) yield 'a response is no object';
  }
}

function* aiSdk(messages) {
  yield* placedAfterHead(messages);
  for (const { raw, items } of messages) {
    if (raw.role === 'system' && typeof raw.content !== 'string') yield 'system content is not a string';
    if (raw.role === 'tool' && items.some(({ kind }) => kind !== 'result')) yield 'a tool message holds other parts';
  }
}

function* converse(messages, body) {
  yield* systemPlacement(merged(messages));
  if (messages[0].role !== 'user') yield 'it does not open with the user';
  for (const { raw, items } of messages) {
    const blocks = raw.content.flatMap((block) => [block, ...(block.toolResult?.content ?? [])]);
    if (blocks.some((block) => Object.keys(block).length !== 1)) yield 'a block does not have exactly one field';
    if (raw.content.some(({ text }) => text?.trim() === '')) yield 'a text block is blank';
    if (items.length && items.every(({ kind }) => kind === 'thinking')) yield 'a message holds only thinking';
    if (raw.content.some(({ document }) => document) && !items.some(({ kind }) => kind === 'text')) {
      yield 'a document has no text beside it';
    }
    for (const [i, { cachePoint }] of raw.content.entries()) {
      const before = raw.content[i - 1];
      if (cachePoint && (!before || before.cachePoint || before.reasoningContent))
        yield 'a cache point follows nothing';
    }
  }
  if (cacheMarkersOf(body).length > 4) yield 'more than four cache markers';
}

function* ollama(messages) {
  for (const { raw } of messages) {
    if (typeof raw.content !== 'string') yield 'content is not a string';
    if (raw.images?.some((data) => typeof data !== 'string')) yield 'an image is not base64';
  }
}

function* langchain(messages) {
  yield* placedAfterHead(messages);
  for (const { raw } of messages) {
    if (!['system', 'human', 'ai', 'tool'].includes(raw.type)) yield 'a message has no known type';
    const uses = Array.isArray(raw.content) ? raw.content.filter(({ type }) => type === 'tool_use') : [];
    if (uses.some(({ id }) => !raw.tool_calls.some((call) => call.id === id))) yield 'content and calls disagree';
  }
}

const RULES = {
  anthropic,
  'openai-chat': chat,
  'openai-responses': responses,
  gemini,
  'ai-sdk': aiSdk,
  'bedrock-converse': converse,
  ollama,
  langchain,
};

/** The provider's rules that a request breaks. A call at the very end counts as waiting, not as unanswered. */
export function violations(format, body) {
  const messages = read(format, body);
  if (!messages.length) return ['there are no messages'];
  const broken = [...pairing(messages), ...RULES[format](messages, body)];
  // A system message may carry only settings.
  if (messages.some(({ items, raw }) => !items.length && !raw.output_config)) broken.push('a message is empty');
  // JSON.stringify escapes a surrogate only when it stands alone.
  if (/(?<!\\)\\ud[89a-f]/.test(JSON.stringify(body))) broken.push('half of a surrogate pair');
  return [...new Set(broken)];
}

const thinkingIn = (message) => JSON.stringify(message).match(/sig-\d+-/g) ?? [];
const prefixOf = (list, at) => canonical(readByProvider(list.slice(0, at + 1)).slice(0, -1));

/** A provider whose signatures cover all that stood before them in the request that produced them. */
export class BindingProvider {
  #prefixes = new Map();

  /** Records that the thinking in `reply`, a list of messages, was produced in answer to `body`. */
  answer(body, reply) {
    const all = [...messagesOf(body), ...reply];
    for (let at = all.length - reply.length; at < all.length; at++) {
      for (const signature of thinkingIn(all[at])) this.#prefixes.set(signature, prefixOf(all, at));
    }
  }

  /** The signatures in `body` that stand behind another prefix than their own. */
  unbound(body) {
    const list = readByProvider(messagesOf(body));
    return list.flatMap((message, at) =>
      thinkingIn(message).filter((signature) => this.#prefixes.get(signature) !== prefixOf(list, at)),
    );
  }
}
