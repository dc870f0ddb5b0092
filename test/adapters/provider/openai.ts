import { demand, halves, sizeOf } from './refusal.ts';

const functionOf = ({ name, input }) => ({ name, arguments: JSON.stringify(input) });

export function chat({ body }, { window }, turn, { text, calls, isCutOff }) {
  let open = [];
  for (const message of [...body.messages, {}]) {
    if (message.role === 'tool') {
      demand(open.shift() === message.tool_call_id, "a message with role 'tool' must answer a preceding call");
    } else {
      demand(!open.length, "'tool_calls' must be followed by a tool message for each");
      open = (message.tool_calls ?? []).map((call) => call.id);
    }
  }
  demand(
    sizeOf(body) <= window,
    `This model's maximum context length is ${window} tokens. However, your messages resulted in ${sizeOf(body)} tokens.`,
  );
  const toolCalls = calls.map((call) => ({ id: `call_${call.id}`, type: 'function', function: functionOf(call) }));
  const base = { id: `chatcmpl-${turn}`, created: 1, model: body.model };
  const message = { role: 'assistant', content: text ?? null, ...(calls.length && { tool_calls: toolCalls }) };
  const finish_reason = isCutOff ? 'length' : calls.length ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: sizeOf(body), completion_tokens: 9 };
  const chunk = (choice) => ({ ...base, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
  const callDeltas = (call, index) => [
    { ...call, index, function: { ...call.function, arguments: '' } },
    ...halves(call.function.arguments).map((half) => ({ index, function: { arguments: half } })),
  ];
  const deltas = [
    { role: 'assistant', content: null },
    ...(text ? halves(text) : []).map((content) => ({ content })),
    ...toolCalls.flatMap(callDeltas).map((delta) => ({ tool_calls: [delta] })),
  ];
  return {
    reply: { ...base, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      ...deltas.map((delta) => chunk({ delta })),
      chunk({ delta: {}, finish_reason }),
      ...(body.stream_options?.include_usage ? [{ ...chunk(), choices: [], usage }] : []),
      '[DONE]',
    ],
  };
}

function itemEvents(item, output_index) {
  const at = { output_index, item_id: item.id };
  const part = item.content?.[0];
  const empty = part ? { content: [] } : item.arguments && { arguments: '' };
  const deltas = (type, text) => halves(text).map((delta) => ({ type, ...at, content_index: 0, delta }));
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
    ...(part ? [{ type: 'response.content_part.added', ...at, content_index: 0, part: { ...part, text: '' } }] : []),
    ...(part ? deltas('response.output_text.delta', part.text) : []),
    ...(item.arguments ? deltas('response.function_call_arguments.delta', item.arguments) : []),
    { type: 'response.output_item.done', output_index, item },
  ];
}

export function responses({ body }, { window }, turn, { text, calls, isCutOff }) {
  const items = Array.isArray(body.input) ? body.input : [];
  const open = new Set();
  for (const [i, item] of items.entries()) {
    const isOutput = (each) => each?.type === 'function_call' || each?.role === 'assistant';
    if (item.type === 'reasoning') {
      demand(
        isOutput(items[i + 1]),
        `Item '${item.id}' of type 'reasoning' was provided without its required following item.`,
      );
    }
    if (item.type === 'function_call') {
      const before = items.slice(0, i).findLast((each) => !isOutput(each));
      demand(!item.id || before?.type === 'reasoning', "'function_call' lacks its required 'reasoning' item");
      open.add(item.call_id);
    }
    if (item.type === 'function_call_output') demand(open.delete(item.call_id), 'No tool call found for the output');
  }
  demand(!open.size, 'No tool output found for a function call');
  demand(sizeOf(body) <= window, 'Your input exceeds the context window of this model.');
  const content = [{ type: 'output_text', text, annotations: [] }];
  const output = [
    { type: 'reasoning', id: `rs_${turn}`, summary: [], encrypted_content: `sealed-${turn}` },
    ...(text ? [{ type: 'message', id: `msg_${turn}`, role: 'assistant', status: 'completed', content }] : []),
    ...calls.map((call) => ({
      type: 'function_call',
      id: `fc_${call.id}`,
      call_id: `call_${call.id}`,
      status: 'completed',
      ...functionOf(call),
    })),
  ];
  const usage = { input_tokens: sizeOf(body), output_tokens: 9 };
  const status = isCutOff ? 'incomplete' : 'completed';
  const { model, tools } = body;
  const incomplete_details = isCutOff ? { reason: 'max_output_tokens' } : null;
  const reply = {
    id: `resp_${turn}`,
    object: 'response',
    created_at: 1,
    status,
    incomplete_details,
    model,
    tools,
    output,
    usage,
  };
  const events = [
    { type: 'response.created', response: { ...reply, status: 'in_progress', output: [], usage: null } },
    ...output.flatMap(itemEvents),
    { type: `response.${status}`, response: reply },
  ];
  return { reply, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
}
