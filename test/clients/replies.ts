// One turn of the scripted model in each provider's form, whole and as a stream of events. A turn has a `number`, a
// `text` or a `call`, and `usage` with all `input`, the `cached` part of it, and `output`.

function anthropic(model, { number, text, call, usage }) {
  const thinking = { type: 'thinking', thinking: 'On to the next step.', signature: `sig-${number}-` };
  const block = call ? { type: 'tool_use', id: `toolu_${number}`, ...call } : { type: 'text', text };
  const stop_reason = call ? 'tool_use' : 'end_turn';
  const counts = {
    input_tokens: 0,
    cache_read_input_tokens: usage.cached,
    cache_creation_input_tokens: usage.input - usage.cached,
    output_tokens: usage.output,
  };
  const base = { id: `msg_${number}`, type: 'message', role: 'assistant', model, stop_sequence: null, usage: counts };
  const streamed = (index, content_block, ...deltas) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  return {
    whole: { ...base, content: [thinking, block], stop_reason },
    events: [
      { type: 'message_start', message: { ...base, content: [], stop_reason: null } },
      ...streamed(
        0,
        { type: 'thinking', thinking: '', signature: '' },
        { type: 'thinking_delta', thinking: thinking.thinking },
        { type: 'signature_delta', signature: thinking.signature },
      ),
      ...(call
        ? streamed(1, { ...block, input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(call.input) })
        : streamed(1, { ...block, text: '' }, { type: 'text_delta', text })),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: usage.output } },
      { type: 'message_stop' },
    ],
  };
}

const functionOf = ({ name, input }) => ({ name, arguments: JSON.stringify(input) });

function chat(model, { number, text, call, usage }) {
  const calls = call && [{ index: 0, id: `call_${number}`, type: 'function', function: functionOf(call) }];
  const message = { role: 'assistant', content: text ?? null, tool_calls: calls };
  const finish_reason = call ? 'tool_calls' : 'stop';
  const counts = {
    prompt_tokens: usage.input,
    prompt_tokens_details: { cached_tokens: usage.cached },
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
  };
  const base = { id: `chatcmpl-${number}`, object: 'chat.completion.chunk', created: 1, model };
  return {
    whole: { ...base, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage: counts },
    events: [
      { ...base, choices: [{ index: 0, delta: message }] },
      { ...base, choices: [{ index: 0, delta: {}, finish_reason }] },
      { ...base, choices: [], usage: counts },
      '[DONE]',
    ],
  };
}

function responses(model, { number, text, call, usage, isCompaction }) {
  const reasoning = { type: 'reasoning', id: `rs_${number}`, summary: [], encrypted_content: `sealed-${number}` };
  const action =
    typeof call?.input === 'string'
      ? { type: 'custom_tool_call', id: `ctc_rs_${number}`, call_id: `call_${number}`, ...call }
      : call && { type: 'function_call', id: `fc_rs_${number}`, call_id: `call_${number}`, ...functionOf(call) };
  const content = [{ type: 'output_text', text, annotations: [] }];
  const output = isCompaction
    ? [{ type: 'compaction', encrypted_content: text }]
    : [reasoning, action ?? { type: 'message', id: `msg_rs_${number}`, role: 'assistant', content }];
  const counts = {
    input_tokens: usage.input,
    input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.input - usage.cached },
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
  };
  const base = { id: `resp_${number}`, object: 'response', created_at: 1, model };
  const whole = { ...base, status: 'completed', output, usage: counts };
  return {
    whole,
    events: [
      { type: 'response.created', response: { ...base, status: 'in_progress', output: [] } },
      ...output.flatMap((item, output_index) =>
        ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item })),
      ),
      { type: 'response.completed', response: whole },
    ],
  };
}

function gemini(model, { number, text, call, usage }) {
  const thoughtSignature = btoa(`sealed-${number}`);
  const part = call ? { functionCall: { name: call.name, args: call.input }, thoughtSignature } : { text };
  const whole = {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    modelVersion: model,
    usageMetadata: {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
    },
  };
  return { whole, events: [whole] };
}

export const REPLIES = { anthropic, 'openai-chat': chat, 'openai-responses': responses, gemini };

export const isForReply = ({ method, url }) =>
  method === 'POST' && /\/(messages|responses|chat\/completions)(\?|$)|:(streamG|g)enerateContent/.test(url);

/** Answers in the way that the request asks for, and returns the whole reply. */
export function sendReply(response, format, { url, body }, turn) {
  const { whole, events } = REPLIES[format](body.model ?? /models\/([^:]+)/.exec(url)[1], turn);
  if (!body.stream && !url.includes('alt=sse')) {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(whole));
    return whole;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    const name = event.type ? `event: ${event.type}\n` : '';
    response.write(`${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
  return whole;
}
