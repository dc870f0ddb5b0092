import { demand, sizeOf } from './refusal.ts';

const callOf = (turn) => ({ name: 'read_file', arguments: JSON.stringify({ path: `src/module-${turn}.ts` }) });

export function chat({ body }, { window }, turn) {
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
  const call = { id: `call_${turn}`, type: 'function', function: callOf(turn) };
  const base = { id: `chatcmpl-${turn}`, created: 1, model: body.model };
  const message = { role: 'assistant', content: null, tool_calls: [call] };
  const chunk = (choice) => ({ ...base, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
  return {
    reply: { ...base, object: 'chat.completion', choices: [{ index: 0, message, finish_reason: 'tool_calls' }] },
    events: [
      chunk({ delta: { ...message, tool_calls: [{ index: 0, ...call }] } }),
      chunk({ delta: {}, finish_reason: 'tool_calls' }),
      '[DONE]',
    ],
  };
}

export function responses({ body }, { window }, turn) {
  const items = Array.isArray(body.input) ? body.input : [];
  const open = new Set();
  for (const [i, item] of items.entries()) {
    if (item.type === 'reasoning') demand(items[i + 1]?.type === 'function_call', 'reasoning lacks its following item');
    if (item.type === 'function_call') {
      demand(!item.id || items[i - 1]?.type === 'reasoning', "'function_call' lacks its required 'reasoning' item");
      open.add(item.call_id);
    }
    if (item.type === 'function_call_output') demand(open.delete(item.call_id), 'No tool call found for the output');
  }
  demand(!open.size, 'No tool output found for a function call');
  demand(sizeOf(body) <= window, 'Your input exceeds the context window of this model.');
  const output = [
    { type: 'reasoning', id: `rs_${turn}`, summary: [], encrypted_content: `sealed-${turn}` },
    { type: 'function_call', id: `fc_${turn}`, call_id: `call_${turn}`, status: 'completed', ...callOf(turn) },
  ];
  const usage = { input_tokens: sizeOf(body), output_tokens: 9 };
  const reply = { id: `resp_${turn}`, object: 'response', created_at: 1, model: body.model, output, usage };
  const itemEvents = output.flatMap((item, output_index) =>
    ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item })),
  );
  return {
    reply,
    events: [
      { type: 'response.created', response: { ...reply, output: [] } },
      ...itemEvents,
      { type: 'response.completed', response: reply },
    ],
  };
}
