import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, optionalString, without } from '../shape.ts';
import { responsesAttaching } from './attachments.ts';
import { isPreamble } from './events.ts';
import { Renumbering } from './joining.ts';
import {
  ofType,
  type ReplyFormat,
  resultContent,
  type StreamAssembler,
  type StreamJoiner,
  withOneMoreTool,
} from './reply-format.ts';

const isLast = ofType('response.completed', 'response.incomplete', 'response.failed');

/** The namespace of the tools that are given none. */
const DEFAULT_NAMESPACE = 'functions';

/** An item with a `call_id` waits for an output, unless it is one or the server runs it. So does a plea for approval. */
const callIn: ReplyFormat['callIn'] = (item) => {
  const type = nameOf(item.type);
  const waits = item.call_id && !type.endsWith('_output') && item.execution !== 'server';
  if (!waits && type !== 'mcp_approval_request') return undefined;
  const name =
    type === 'function_call' && (item.namespace || DEFAULT_NAMESPACE) === DEFAULT_NAMESPACE ? nameOf(item.name) : type;
  return { id: optionalString(item.call_id), name, input: item.arguments };
};

/** A response also repeats the request's tools. */
const withoutDefinition = (response: Json, tool: string): Json =>
  response.tools ? { ...response, tools: objectsIn(response.tools).filter(({ name }) => name !== tool) } : response;

function withoutTool(response: Json, tool: string): Json {
  const output = objectsIn(response.output).filter((item) => callIn(item)?.name !== tool);
  return withoutDefinition({ ...response, output }, tool);
}

function turnOf(reply: Json, body: Json): Json[] {
  const output = objectsIn(reply.output);
  const isLost = (item: Json): boolean => item.type === 'reasoning' && !item.encrypted_content;
  // Reasoning that is neither stored nor handed out cannot be sent back, and an item's id would demand it.
  if (body.store !== false || !output.some(isLost)) return output;
  return output
    .filter((item) => !isLost(item))
    .map((item) => (item.type === 'message' || item.type === 'function_call' ? without(item, 'id') : item));
}

function assembler(): StreamAssembler {
  const streamed: unknown[] = [];
  let response: Json = {};
  return {
    add(event) {
      if (event.type === 'response.output_item.done') streamed.push(event.item);
      if (isLast(event)) response = fieldsOf(event.response);
    },
    // Some hosts leave the output out of the last event.
    reply: () => ({ ...response, output: objectsIn(response.output).length ? response.output : streamed }),
  };
}

function joiner(tool: string): StreamJoiner {
  const indices = new Renumbering();
  const earlier: Json[] = [];
  let shown: Json[] = [];
  let isLater = false;
  let sequence: number | undefined;

  function edited(event: Json): Json | undefined {
    if (isLater && isPreamble(event)) return undefined;
    if (event.response) {
      const response = withoutTool(fieldsOf(event.response), tool);
      const output = objectsIn(response.output);
      return { ...event, response: { ...response, output: [...earlier, ...(output.length ? output : shown)] } };
    }
    if (event.output_index === undefined) return event;
    if (callIn(fieldsOf(event.item))?.name === tool) indices.hide(event.output_index);
    const index = indices.of(event.output_index);
    if (index === undefined) return undefined;
    if (event.type === 'response.output_item.done') shown.push(fieldsOf(event.item));
    return { ...event, output_index: index };
  }

  return {
    relay(given) {
      const event = edited(given);
      if (typeof event?.sequence_number !== 'number') return event ? [event] : [];
      sequence ??= event.sequence_number;
      // The last event of a reply is shown only if no other reply follows, so it uses up no number.
      return [{ ...event, sequence_number: isLast(event) ? sequence : sequence++ }];
    },
    nextReply() {
      indices.nextReply();
      earlier.push(...shown);
      shown = [];
      isLater = true;
    },
  };
}

/** Codex gives its newer models their tools in an item at the start of the input, and leaves `tools` out. */
function withToolInInput(body: Json, definition: Json): Json | undefined {
  const [first, ...rest] = objectsIn(body.input);
  const tools = objectsIn(first?.tools);
  if (first?.type !== 'additional_tools' || tools.length === 0) return undefined;
  const group = tools.findIndex(({ type, name }) => type === 'namespace' && name === DEFAULT_NAMESPACE);
  const more =
    group < 0
      ? [...tools, definition]
      : tools.with(group, { ...tools[group], tools: [...objectsIn(tools[group].tools), definition] });
  return { ...body, input: [{ ...first, tools: more }, ...rest] };
}

export const responsesReplies: ReplyFormat = {
  ...responsesAttaching,
  withTool: (body, definition) =>
    body.background ? undefined : (withOneMoreTool(body, definition) ?? withToolInInput(body, definition)),
  turnOf,
  callIn,
  answeredBy: (item) => (nameOf(item.type).endsWith('_output') ? optionalString(item.call_id) : undefined),
  isComplete: ({ id, status }) => status === 'completed' || (id !== undefined && status === undefined),
  withoutTool,
  joined(earlier, later) {
    const before = objectsIn(earlier.output);
    // Reasoning cannot be sent back without the item that followed it, and that one is hidden.
    const end = before.findLastIndex(({ type }) => type !== 'reasoning') + 1;
    return { ...later, output: [...before.slice(0, end), ...objectsIn(later.output)] };
  },
  resultMessage: ({ id }, text, files) => ({
    type: 'function_call_output',
    call_id: id,
    output: resultContent(text, files, 'input_text'),
  }),
  assembler,
  isClosing: isLast,
  isLast,
  joiner,
  // The API documents the fields at the top, and the SDKs throw for those under `error`.
  errorEvent(error) {
    const fields = { code: 'server_error', param: null, ...error };
    return { ...fields, type: 'error', sequence_number: 0, error: { type: 'server_error', ...fields } };
  },
};
