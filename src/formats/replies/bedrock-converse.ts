// A stream's event is an object with one field, which is named for its type, as in the AWS SDKs.
import type { Json } from '../format.ts';
import { fieldsOf, nameOf, optionalString } from '../shape.ts';
import type { StreamEvent } from './events.ts';
import { objectIn } from './framing.ts';
import {
  CallFilter,
  extend,
  listOf,
  Renumbering,
  type ReplyFormat,
  type StreamJoiner,
  withOneMoreTool,
} from './reply-format.ts';

const contentOf = ({ output }: Json): Json[] => listOf(fieldsOf(fieldsOf(output).message).content);
const withContent = (reply: Json, content: readonly Json[]): Json => ({
  ...reply,
  output: { message: { role: 'assistant', content } },
});
const isLast = (event: StreamEvent): boolean => typeof event !== 'string' && 'metadata' in event;

const callIn: ReplyFormat['callIn'] = ({ toolUse }) => {
  const { toolUseId, name, input, type } = fieldsOf(toolUse);
  return toolUse && type !== 'server_tool_use'
    ? { id: optionalString(toolUseId), name: nameOf(name), input }
    : undefined;
};

const stopped = (holder: Json, calls: CallFilter): Json =>
  calls.hidesAll && holder.stopReason === 'tool_use' ? { ...holder, stopReason: 'end_turn' } : holder;

function blockOf(pieces: readonly Json[]): Json {
  const sum = (key: string): Json => pieces.map((piece) => fieldsOf(piece[key])).reduce(extend, {});
  if (pieces[0].toolUse) {
    const use = sum('toolUse');
    return { toolUse: { ...use, input: objectIn(nameOf(use.input)) ?? {} } };
  }
  if (pieces[0].toolResult) {
    return { toolResult: { ...sum('toolResult'), content: pieces.flatMap(({ toolResult }) => listOf(toolResult)) } };
  }
  if (!pieces[0].reasoningContent) return { text: pieces.map(({ text }) => nameOf(text)).join('') };
  const { redactedContent, ...reasoning } = sum('reasoningContent');
  return { reasoningContent: redactedContent ? { redactedContent } : { reasoningText: { text: '', ...reasoning } } };
}

function assemble(events: readonly Json[]): Json {
  const blocks = new Map<unknown, Json[]>();
  for (const { contentBlockStart, contentBlockDelta } of events) {
    const { contentBlockIndex: index, start, delta = start } = fieldsOf(contentBlockStart ?? contentBlockDelta);
    if (!Object.keys(fieldsOf(delta)).length) continue;
    if (!blocks.get(index)?.push(fieldsOf(delta))) blocks.set(index, [fieldsOf(delta)]);
  }
  const stop = fieldsOf(events.findLast(({ messageStop }) => messageStop)?.messageStop);
  return withContent(stop, [...blocks.values()].map(blockOf));
}

function joiner(tool: string): StreamJoiner {
  const indices = new Renumbering();
  let calls = new CallFilter();
  let isLater = false;
  return {
    relay(event) {
      const [[type, value]] = Object.entries(event);
      const fields = fieldsOf(value);
      if (type === 'messageStart' && isLater) return [];
      if (type === 'messageStop') return [{ messageStop: stopped(fields, calls) }];
      if (fields.contentBlockIndex === undefined) return [event];
      if (!calls.filter([fieldsOf(fields.start)], callIn, tool).length) indices.hide(fields.contentBlockIndex);
      const contentBlockIndex = indices.of(fields.contentBlockIndex);
      return contentBlockIndex === undefined ? [] : [{ [type]: { ...fields, contentBlockIndex } }];
    },
    nextReply() {
      indices.nextReply();
      calls = new CallFilter();
      isLater = true;
    },
  };
}

export const bedrockReplies: ReplyFormat = {
  withTool(body, definition) {
    const config = fieldsOf(body.toolConfig);
    const toolConfig = (!config.toolChoice || fieldsOf(config.toolChoice).auto) && withOneMoreTool(config, definition);
    return toolConfig ? { ...body, toolConfig } : undefined;
  },
  turnOf(reply) {
    // The API sends blank text, and refuses to take it back.
    const content = contentOf(reply).filter(({ text }) => text === undefined || nameOf(text).trim());
    return content.length ? [{ role: 'assistant', content }] : [];
  },
  callsKey: 'content',
  callIn,
  isComplete: ({ stopReason }) => stopReason === 'tool_use' || stopReason === 'end_turn',
  withoutTool(reply, tool) {
    const calls = new CallFilter();
    return stopped(withContent(reply, calls.filter(contentOf(reply), callIn, tool)), calls);
  },
  resultMessage: ({ id }, text) => ({
    role: 'user',
    content: [{ toolResult: { toolUseId: id, content: [{ text }] } }],
  }),
  resultsKey: 'content',
  assemble,
  isClosing: (event) => isLast(event) || (typeof event !== 'string' && 'messageStop' in event),
  isLast,
  joiner,
  errorEvent: ({ message }) => ({ error: { type: 'modelStreamErrorException', message } }),
};
