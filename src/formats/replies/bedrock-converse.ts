// A stream's event is an object with one field, which is named for its type, as in the AWS SDKs.
import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, optionalString } from '../shape.ts';
import { bedrockAttaching } from './attachments.ts';
import type { StreamEvent } from './events.ts';
import { objectIn } from './framing.ts';
import { CallFilter, joinBlocks, Renumbering } from './joining.ts';
import { extend, type ReplyFormat, type StreamAssembler, type StreamJoiner, withOneMoreTool } from './reply-format.ts';

const contentOf = ({ output }: Json): Json[] => objectsIn(fieldsOf(fieldsOf(output).message).content);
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

/** A block as a request has it, from the sum of its deltas. */
function finished({ text = '', toolUse, toolResult, reasoningContent }: Json): Json {
  const use = fieldsOf(toolUse);
  if (toolUse) return { toolUse: { ...use, input: objectIn(nameOf(use.input)) ?? {} } };
  if (!reasoningContent) return toolResult ? { toolResult } : { text };
  const { redactedContent, ...reasoning } = fieldsOf(reasoningContent);
  return { reasoningContent: redactedContent ? { redactedContent } : { reasoningText: { text: '', ...reasoning } } };
}

function assembler(): StreamAssembler {
  const blocks = new Map<unknown, Json>();
  let stop: Json = {};
  return {
    add({ contentBlockStart, contentBlockDelta, messageStop }) {
      const { contentBlockIndex: index, start, delta = start } = fieldsOf(contentBlockStart ?? contentBlockDelta);
      if (messageStop) stop = fieldsOf(messageStop);
      for (const [kind, piece] of Object.entries(fieldsOf(delta))) {
        const block = blocks.get(index) ?? {};
        const sum = fieldsOf(block[kind]);
        // Text comes as a string, a server's result as a list of its blocks, and all else as fields.
        const fields = Array.isArray(piece) ? { content: [...objectsIn(sum.content), ...piece] } : fieldsOf(piece);
        blocks.set(index, extend(block, { [kind]: kind === 'text' ? piece : extend(sum, fields) }));
      }
    },
    reply: () => withContent(stop, [...blocks.values()].map(finished)),
  };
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
  ...bedrockAttaching,
  withTool(body, definition) {
    const toolConfig = withOneMoreTool(fieldsOf(body.toolConfig), definition);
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
  joined: (earlier, later) =>
    withContent(
      later,
      joinBlocks(contentOf(earlier), contentOf(later), (block) => block.reasoningContent),
    ),
  resultMessage: ({ id }, text, files = []) => ({
    role: 'user',
    content: [{ toolResult: { toolUseId: id, content: [{ text }, ...files] } }],
  }),
  resultsKey: 'content',
  assembler,
  isClosing: (event) => isLast(event) || (typeof event !== 'string' && 'messageStop' in event),
  isLast,
  joiner,
  errorEvent: ({ message }) => ({ error: { type: 'modelStreamErrorException', message } }),
};
