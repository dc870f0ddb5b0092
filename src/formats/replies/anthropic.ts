import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, optionalString } from '../shape.ts';
import { anthropicAttaching } from './attachments.ts';
import { objectIn } from './framing.ts';
import { CallFilter, joinBlocks, Renumbering } from './joining.ts';
import {
  extend,
  ofType,
  type ReplyFormat,
  resultContent,
  type StreamAssembler,
  type StreamJoiner,
  withOneMoreTool,
} from './reply-format.ts';

const callIn: ReplyFormat['callIn'] = ({ type, id, name, input }) =>
  type === 'tool_use' ? { id: optionalString(id), name: nameOf(name), input } : undefined;

const isThinking = ({ type }: Json): boolean => type === 'thinking' || type === 'redacted_thinking';

const stopped = (holder: Json, calls: CallFilter): Json =>
  calls.hidesAll && holder.stop_reason === 'tool_use' ? { ...holder, stop_reason: 'end_turn' } : holder;

function assembler(): StreamAssembler {
  const blocks = new Map<unknown, Json>();
  const ending: Json = {};
  const finished = ({ partial_json: json, ...block }: Json): Json =>
    json ? { ...block, input: objectIn(nameOf(json)) ?? {} } : block;
  return {
    add({ type, index, content_block: start, delta }) {
      const block = blocks.get(index);
      const { type: _, citation, ...rest } = fieldsOf(delta);
      if (type === 'content_block_start') blocks.set(index, { ...fieldsOf(start) });
      else if (type === 'message_delta') Object.assign(ending, delta);
      else if (block && citation) block.citations = [...objectsIn(block.citations), citation];
      else if (block) extend(block, rest);
    },
    reply: () => ({ ...ending, content: [...blocks.values()].map(finished) }),
  };
}

function joiner(tool: string): StreamJoiner {
  const indices = new Renumbering();
  let calls = new CallFilter();
  let isLater = false;
  let usage: Json = {};
  return {
    relay(event) {
      if (event.type === 'message_start' && isLater) {
        usage = fieldsOf(fieldsOf(event.message).usage);
        return [];
      }
      if (event.type === 'message_delta') {
        // The caller has seen the first reply's input counts. These, the last reply's, replace them.
        const stated = Object.entries(fieldsOf(event.usage)).filter(([, count]) => count !== null);
        const counts = isLater ? { usage: { ...usage, ...Object.fromEntries(stated) } } : {};
        return [{ ...event, delta: stopped(fieldsOf(event.delta), calls), ...counts }];
      }
      if (event.index === undefined) return [event];
      if (!calls.filter([fieldsOf(event.content_block)], callIn, tool).length) indices.hide(event.index);
      const index = indices.of(event.index);
      return index === undefined ? [] : [{ ...event, index }];
    },
    nextReply() {
      indices.nextReply();
      calls = new CallFilter();
      isLater = true;
    },
  };
}

export const anthropicReplies: ReplyFormat = {
  ...anthropicAttaching,
  withTool: withOneMoreTool,
  turnOf(reply) {
    // The API sends blank text, and refuses to take it back.
    const content = objectsIn(reply.content).filter(({ type, text }) => type !== 'text' || nameOf(text).trim());
    return content.length ? [{ role: 'assistant', content }] : [];
  },
  callsKey: 'content',
  callIn,
  isComplete: ({ stop_reason: reason }) => reason === 'tool_use' || reason === 'end_turn',
  withoutTool(reply, tool) {
    const calls = new CallFilter();
    return stopped({ ...reply, content: calls.filter(objectsIn(reply.content), callIn, tool) }, calls);
  },
  joined: (earlier, later) => ({
    ...later,
    content: joinBlocks(objectsIn(earlier.content), objectsIn(later.content), isThinking),
  }),
  resultMessage: ({ id }, text, files) => ({
    role: 'user',
    content: [{ type: 'tool_result', tool_use_id: id, content: resultContent(text, files) }],
  }),
  resultsKey: 'content',
  assembler,
  isClosing: ofType('message_delta', 'message_stop'),
  isLast: ofType('message_stop'),
  joiner,
  errorEvent: (error) => ({ type: 'error', error: { type: 'api_error', ...error } }),
};
