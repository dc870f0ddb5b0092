import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, optionalString, without } from '../shape.ts';
import { chatAttaching } from './attachments.ts';
import type { StreamEvent } from './events.ts';
import { CallFilter, joinBlocks, joinTexts, Paragraphs, Renumbering } from './joining.ts';
import {
  extend,
  type ReplyFormat,
  resultContent,
  type StreamAssembler,
  type StreamJoiner,
  withCalls,
  withOneMoreTool,
} from './reply-format.ts';

/** Why a model stops by itself. The last three come from other hosts than OpenAI. */
const FINISHED = ['stop', 'tool_calls', 'function_call', 'eos', 'eos_token'];

const choiceOf = (reply: Json): Json => objectsIn(reply.choices)[0] ?? {};
const isLast = (event: StreamEvent): boolean => typeof event === 'string' && event.includes('data: [DONE]');

const callIn: ReplyFormat['callIn'] = (entry) => {
  const { name, arguments: input } = fieldsOf(entry.function ?? entry.custom);
  return { id: optionalString(entry.id), name: nameOf(name), input };
};

const finishOf = ({ finish_reason: reason }: Json, calls: CallFilter): unknown =>
  calls.hidesAll && reason === 'tool_calls' ? 'stop' : reason;

/** Adds up the deltas of calls. Some servers give every call the same index, or none, so a new id opens a new call. */
class StreamedCalls {
  readonly all: Json[] = [];
  readonly #open = new Map<unknown, Json>();

  add({ index, id, type, function: named, custom, ...rest }: Json): Json {
    let call = this.#open.get(index);
    if (!call || (id && call.id && id !== call.id)) {
      call = { id, type: type || 'function' };
      this.all.push(call);
      this.#open.set(index, call);
    }
    const field = custom ? 'custom' : 'function';
    const { name, ...text } = fieldsOf(custom ?? named);
    const inner = fieldsOf(call[field]);
    return Object.assign(call, rest, {
      id: call.id || id,
      [field]: extend({ ...inner, name: name || inner.name }, text),
    });
  }
}

/** Gateways stream signed reasoning as lists of fragments. A block is whole once it has its signature. */
function addFragments(blocks: readonly Json[], fragments: readonly Json[]): Json[] {
  const joined = [...blocks];
  for (const fragment of fragments) {
    const last = joined.at(-1);
    const key = ['text', 'summary', 'thinking'].find((each) => typeof last?.[each] === 'string');
    if (last && key && last.type === fragment.type && last.index === fragment.index && !last.signature) {
      joined[joined.length - 1] = { ...last, ...fragment, [key]: nameOf(last[key]) + nameOf(fragment[key]) };
    } else if (Array.isArray(last?.thinking) && Array.isArray(fragment.thinking)) {
      joined[joined.length - 1] = {
        ...last,
        thinking: addFragments(objectsIn(last.thinking), objectsIn(fragment.thinking)),
      };
    } else {
      joined.push(fragment);
    }
  }
  return joined;
}

function assembler(): StreamAssembler {
  const message: Json = {};
  const calls = new StreamedCalls();
  let finish: unknown;
  return {
    add(event) {
      const choice = choiceOf(event);
      const { role: _, tool_calls: deltas, ...delta } = fieldsOf(choice.delta);
      for (const each of objectsIn(deltas)) calls.add(each);
      for (const [key, value] of Object.entries(delta)) {
        if (Array.isArray(value)) delta[key] = addFragments(objectsIn(message[key]), objectsIn(value));
      }
      // Mistral streams thinking as blocks of the content, and then goes on with plain text.
      if (Array.isArray(message.content) && typeof delta.content === 'string') {
        delta.content = addFragments(message.content, delta.content ? [{ type: 'text', text: delta.content }] : []);
      }
      extend(message, delta);
      finish = choice.finish_reason || finish;
    },
    reply: () => ({ choices: [{ message: withCalls(message, calls.all), finish_reason: finish }] }),
  };
}

function joiner(tool: string): StreamJoiner {
  const indices = new Renumbering();
  const paragraphs = new Paragraphs();
  let calls = new CallFilter();
  let streamed = new StreamedCalls();
  let id: unknown;
  const named = new Set<Json>();

  /** A call is held back until it has a name, and then goes out as far as it has come. */
  function relayCall(delta: Json): Json[] {
    const call = streamed.add(delta);
    const name = callIn(call)?.name;
    if (!name) return [];
    if (name === tool) return calls.hide(call);
    const shown = named.has(call) ? delta : calls.show({ ...call });
    named.add(call);
    return [{ ...shown, index: indices.of(call) }];
  }

  return {
    relay(given) {
      id ||= given.id;
      const event = given.id ? { ...given, id } : given;
      const choice = choiceOf(event);
      if (!objectsIn(event.choices).length) return [event];
      const text = paragraphs.part(fieldsOf(choice.delta), 'content');
      const delta = text.tool_calls ? withCalls(text, objectsIn(text.tool_calls).flatMap(relayCall)) : text;
      if (!calls.hasHidden || !choice.finish_reason) return [{ ...event, choices: [{ ...choice, delta }] }];
      // The end of this reply may never be shown, so it is set apart from what came with it.
      return [
        { ...without(event, 'usage'), choices: [{ ...choice, delta, finish_reason: null }] },
        { ...event, choices: [{ ...choice, delta: {}, finish_reason: finishOf(choice, calls) }] },
      ];
    },
    nextReply() {
      paragraphs.nextReply();
      calls = new CallFilter();
      streamed = new StreamedCalls();
    },
  };
}

function isClosing(event: StreamEvent): boolean {
  if (typeof event === 'string') return isLast(event);
  const { finish_reason: reason, delta } = choiceOf(event);
  // Usage comes last, with no choice or with an empty one. Some servers also put it on every chunk.
  const isEmpty = Object.values(without(fieldsOf(delta), 'role')).every((value) => !value);
  return Boolean(reason || (event.usage && isEmpty && (!delta || fieldsOf(event.usage).completion_tokens)));
}

function joined(earlier: Json, later: Json): Json {
  const choice = choiceOf(later);
  const message = fieldsOf(choice.message);
  const contents = [fieldsOf(choiceOf(earlier).message).content, message.content];
  // Mistral gives a list of blocks in place of text when its model thinks.
  const [before, after] = contents.map((each) =>
    typeof each === 'string' ? [{ type: 'text', text: each }] : objectsIn(each),
  );
  const content = contents.some(Array.isArray)
    ? joinBlocks(before, after, ({ type }) => type === 'thinking')
    : joinTexts(contents[0], contents[1]) || message.content;
  return { ...later, choices: [{ ...choice, message: { ...message, content } }] };
}

export const chatReplies: ReplyFormat = {
  ...chatAttaching,
  withTool: (body, definition) => ((body.n ?? 1) === 1 ? withOneMoreTool(body, definition) : undefined),
  turnOf(reply) {
    const message = without(fieldsOf(choiceOf(reply).message), 'annotations');
    // Several servers refuse the nulls and the indices of their own replies.
    const fields = Object.fromEntries(Object.entries(message).filter(([, value]) => (value ?? null) !== null));
    // Some local servers give their calls no id.
    const calls = objectsIn(message.tool_calls).map((call, at) => ({
      ...without(call, 'index'),
      id: call.id || `call_${at}`,
    }));
    return [withCalls({ role: 'assistant', content: null, ...fields }, calls)];
  },
  callsKey: 'tool_calls',
  callIn,
  isComplete: (reply) => FINISHED.includes(nameOf(choiceOf(reply).finish_reason)),
  withoutTool(reply, tool) {
    const calls = new CallFilter();
    const choice = choiceOf(reply);
    const message = fieldsOf(choice.message);
    const shown = calls.filter(objectsIn(message.tool_calls), callIn, tool);
    // A message needs calls or content to be sent back.
    const content = message.content ?? (shown.length ? null : '');
    const edited = { ...choice, message: withCalls({ ...message, content }, shown) };
    return { ...reply, choices: [{ ...edited, finish_reason: finishOf(choice, calls) }] };
  },
  joined,
  resultMessage: ({ id }, text, files) => ({ role: 'tool', tool_call_id: id, content: resultContent(text, files) }),
  assembler,
  isClosing,
  isLast,
  joiner,
  errorEvent: (error) => ({ error }),
};
