// What a language model of the Vercel AI SDK returns to its middleware.
import type { Json } from '../format.ts';
import { openFile } from '../media-files/file.ts';
import { fieldsOf, nameOf, objectsIn, optionalString } from '../shape.ts';
import { aiSdkAttaching } from './attachments.ts';
import { objectIn } from './framing.ts';
import { CallFilter, joinBlocks, Paragraphs } from './joining.ts';
import {
  extend,
  ofType,
  type ReplyFormat,
  resultContent,
  type StreamAssembler,
  type StreamJoiner,
  withOneMoreTool,
} from './reply-format.ts';

const isLast = ofType('finish');
const reasonOf = ({ finishReason }: Json): unknown => fieldsOf(finishReason).unified;

const callIn: ReplyFormat['callIn'] = ({ type, toolCallId, toolName, input, providerExecuted }) => {
  if (type === 'tool-approval-request') return { name: type };
  const waits = type === 'tool-call' && !providerExecuted;
  return waits ? { id: optionalString(toolCallId), name: nameOf(toolName), input } : undefined;
};

const stopped = (holder: Json, calls: CallFilter): Json =>
  calls.hidesAll && reasonOf(holder) === 'tool-calls'
    ? { ...holder, finishReason: { unified: 'stop', raw: undefined } }
    : holder;

/** A part of a reply, as the SDK would put it in the next prompt. */
function promptPart({ providerMetadata: providerOptions, ...given }: Json): Json | [] {
  const part = providerOptions ? { ...given, providerOptions } : given;
  if (given.type === 'source' || (given.type === 'text' && !given.text)) return [];
  if (given.type === 'tool-call') return { ...part, input: objectIn(nameOf(given.input)) ?? {} };
  // A turn may be stored as JSON, which has no bytes.
  const file = given.data instanceof Uint8Array && openFile(given.data);
  if (file) return { ...part, data: btoa(file.read(0, file.size)) };
  if (given.type !== 'tool-result') return part;
  const { result: value, isError, ...rest } = part;
  return { ...rest, output: { type: isError ? 'error-json' : typeof value === 'string' ? 'text' : 'json', value } };
}

const WHOLE_PART = /^(tool-(call|result|approval-request)|file|reasoning-file|custom)$/;

function assembler(): StreamAssembler {
  const content: Json[] = [];
  const open = new Map<string, Json>();
  let finishReason: unknown;
  return {
    add(event) {
      const [, type, stage] = /^(text|reasoning)-(start|delta|end)$/.exec(nameOf(event.type)) ?? [];
      if (isLast(event)) finishReason = event.finishReason;
      if (WHOLE_PART.test(nameOf(event.type))) content.push(event);
      if (!type) return;
      const key = `${type} ${event.id}`;
      if (stage === 'start') open.set(key, content[content.push({ type, text: '' }) - 1]);
      extend(open.get(key) ?? {}, { text: event.delta, providerMetadata: event.providerMetadata });
    },
    reply: () => ({ content, finishReason }),
  };
}

function joiner(tool: string): StreamJoiner {
  const paragraphs = new Paragraphs();
  const hidden = new Set<unknown>();
  let calls = new CallFilter();
  let isLater = false;
  return {
    relay(event) {
      const type = nameOf(event.type);
      if (type === 'tool-input-start' && event.toolName === tool) hidden.add(event.id);
      if ((type.startsWith('tool-input-') && hidden.has(event.id)) || (type === 'stream-start' && isLater)) return [];
      if (type === 'text-delta') return [paragraphs.part(event, 'delta')];
      return type === 'finish' ? [stopped(event, calls)] : calls.filter([event], callIn, tool);
    },
    nextReply() {
      paragraphs.nextReply();
      hidden.clear();
      calls = new CallFilter();
      isLater = true;
    },
  };
}

export const aiSdkReplies: ReplyFormat = {
  ...aiSdkAttaching,
  withTool(body, definition) {
    // Some providers refuse a function beside their built-in tools.
    const hasFunction = objectsIn(body.tools).some(({ type }) => type === 'function');
    return hasFunction ? withOneMoreTool(body, definition) : undefined;
  },
  turnOf(reply) {
    const content = objectsIn(reply.content).flatMap(promptPart);
    return content.length ? [{ role: 'assistant', content }] : [];
  },
  callsKey: 'content',
  callIn,
  isComplete: (reply) => reasonOf(reply) === 'tool-calls' || reasonOf(reply) === 'stop',
  withoutTool(reply, tool) {
    const calls = new CallFilter();
    return stopped({ ...reply, content: calls.filter(objectsIn(reply.content), callIn, tool) }, calls);
  },
  joined: (earlier, later) => ({
    ...later,
    content: joinBlocks(objectsIn(earlier.content), objectsIn(later.content), ({ type }) => type === 'reasoning'),
  }),
  resultMessage({ id, name }, text, files) {
    const output = { type: files?.length ? 'content' : 'text', value: resultContent(text, files) };
    return { role: 'tool', content: [{ type: 'tool-result', toolCallId: id, toolName: name, output }] };
  },
  resultsKey: 'content',
  assembler,
  isClosing: isLast,
  isLast,
  joiner,
  errorEvent: (error, cause) => ({ type: 'error', error: cause ?? error }),
};
