import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, optionalString } from '../shape.ts';
import { ollamaAttaching } from './attachments.ts';
import type { StreamEvent } from './events.ts';
import { CallFilter, joinTexts, Paragraphs } from './joining.ts';
import {
  extend,
  type ReplyFormat,
  type StreamAssembler,
  type StreamJoiner,
  withCalls,
  withOneMoreTool,
} from './reply-format.ts';

const isDone = (event: StreamEvent): boolean => typeof event !== 'string' && event.done === true;

const callIn: ReplyFormat['callIn'] = (entry) => {
  const { name, arguments: input } = fieldsOf(entry.function);
  return { id: optionalString(entry.id), name: nameOf(name), input };
};

const filtered = (message: Json, calls: CallFilter, tool: string): Json =>
  withCalls(message, calls.filter(objectsIn(message.tool_calls), callIn, tool));

function assembler(): StreamAssembler {
  const message: Json = {};
  const calls: Json[] = [];
  let ending: Json = {};
  return {
    add(event) {
      const { role: _, tool_calls: called, ...delta } = fieldsOf(event.message);
      extend(message, delta);
      calls.push(...objectsIn(called));
      if (isDone(event)) ending = event;
    },
    reply: () => ({ ...ending, message: withCalls(message, calls) }),
  };
}

function joiner(tool: string): StreamJoiner {
  const paragraphs = new Paragraphs();
  let calls = new CallFilter();
  return {
    relay(event) {
      if (!event.message) return [event];
      const message = filtered(paragraphs.part(fieldsOf(event.message), 'content'), calls, tool);
      if (!calls.hasHidden || !event.done) return [{ ...event, message }];
      // The end of this reply may never be shown, so it is set apart from what came with it.
      return [
        { model: event.model, created_at: event.created_at, message, done: false },
        { ...event, message: { role: 'assistant', content: '' } },
      ];
    },
    nextReply() {
      paragraphs.nextReply();
      calls = new CallFilter();
    },
  };
}

export const ollamaReplies: ReplyFormat = {
  ...ollamaAttaching,
  withTool: withOneMoreTool,
  turnOf: ({ message }) => [{ role: 'assistant', content: '', ...fieldsOf(message) }],
  callsKey: 'tool_calls',
  callIn,
  isComplete: (reply) => isDone(reply) && reply.done_reason !== 'length',
  withoutTool: (reply, tool) => ({ ...reply, message: filtered(fieldsOf(reply.message), new CallFilter(), tool) }),
  joined(earlier, later) {
    const message = fieldsOf(later.message);
    return {
      ...later,
      message: { ...message, content: joinTexts(fieldsOf(earlier.message).content, message.content) },
    };
  },
  resultMessage: ({ id, name }, content, images = []) => ({
    role: 'tool',
    tool_name: name,
    ...(id && { tool_call_id: id }),
    content,
    ...(images.length > 0 && { images }),
  }),
  assembler,
  isClosing: isDone,
  isLast: isDone,
  joiner,
  errorEvent: ({ message }) => ({ error: message }),
};
