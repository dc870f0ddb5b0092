// Writes a neutral conversation in a provider's format. What a format cannot express is left out.
import { png } from './conversation.ts';

const MODELS = {
  anthropic: 'claude-sonnet-4-5',
  'openai-chat': 'gpt-5',
  'openai-responses': 'gpt-5',
  gemini: 'gemini-3-pro',
  'ai-sdk': 'gpt-5',
};
const PICTURE = png(640, 480);
const dataUrl = (data) => `data:image/png;base64,${data}`;
const asText = (output) => (typeof output === 'string' ? output : JSON.stringify(output));
const base64 = (value) => btoa(encodeURIComponent(value));
const marker = ({ cache }) => cache && { cache_control: cache };
const signature = (at) => `sig-${at}-${'Qk'.repeat(60)}`;
const isPlain = (blocks) => blocks.length === 1 && blocks[0].type === 'text' && !blocks[0].cache;
const write = (writers, blocks) => blocks.flatMap((block, i) => writers[block.type]?.(block, i) ?? []);
const only = (type, blocks) => blocks.filter((block) => block.type === type);

/** A result's text as two blocks if it is `split` and has two lines to split between. */
function pieces({ output, split }) {
  const whole = asText(output);
  const at = split ? whole.indexOf('\n') : -1;
  const halves = at < 0 ? [whole] : [whole.slice(0, at), whole.slice(at + 1)];
  return halves.every((half) => half.trim()) ? halves : [whole].filter((each) => each.trim());
}

function anthropic({ role, blocks, extra }, { at }) {
  const picture = (data) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } });
  const writers = {
    text: (block) => ({ type: 'text', text: block.text, ...marker(block) }),
    thinking: ({ text, redacted }) =>
      redacted
        ? { type: 'redacted_thinking', data: signature(at) }
        : { type: 'thinking', thinking: text, signature: signature(at) },
    call: ({ id, name, input }) => ({ type: 'tool_use', id, name, input }),
    result: (block) => ({
      type: 'tool_result',
      tool_use_id: block.id,
      content:
        block.image || block.split
          ? [...pieces(block).map((text) => ({ type: 'text', text })), ...(block.image ? [picture(PICTURE)] : [])]
          : asText(block.output),
      ...(block.running ? { status: 'running' } : block.error && { is_error: true }),
      ...marker(block),
    }),
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ type: 'document', source: { type: 'text', media_type: 'text/plain', data: text } }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
    search: ({ id, query }) => [
      { type: 'server_tool_use', id, name: 'web_search', input: { query } },
      { type: 'web_search_tool_result', tool_use_id: id, content: [{ type: 'web_search_result', title: query }] },
    ],
    compaction: ({ summary }) => ({ type: 'compaction', content: summary }),
  };
  return [{ role, content: isPlain(blocks) ? blocks[0].text : write(writers, blocks), ...extra }];
}

function chat({ role, blocks, extra }, { at }) {
  const writers = {
    text: (block) => ({ type: 'text', text: block.text, ...marker(block) }),
    image: ({ data }) => ({ type: 'image_url', image_url: { url: dataUrl(data) } }),
    document: ({ text }) => ({ type: 'file', file: { filename: 'a.pdf', file_data: base64(text) } }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
  };
  const answers = only('result', blocks).map((block) => ({
    role: 'tool',
    tool_call_id: block.id,
    content:
      block.split && pieces(block).length
        ? pieces(block).map((text) => ({ type: 'text', text }))
        : asText(block.output),
  }));
  const calls = only('call', blocks).map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: asText(input) },
  }));
  const said = blocks.filter((block) => writers[block.type]);
  if (!said.length && !calls.length) return answers;
  const [thought] = only('thinking', blocks);
  const reasoning = thought?.signed
    ? { reasoning_details: [{ type: 'reasoning.text', text: thought.text, signature: signature(at) }] }
    : thought && { reasoning_content: thought.text };
  const content = isPlain(said) ? said[0].text : said.length ? write(writers, said) : null;
  return [...answers, { role, content, ...reasoning, ...(calls.length && { tool_calls: calls }), ...extra }];
}

/** An item that was produced behind reasoning has that reasoning's id within its own, for the validator to read. */
function responses({ role, blocks, extra }, { at }) {
  const picture = (data) => ({ type: 'input_image', image_url: dataUrl(data), detail: 'auto' });
  if (role === 'assistant') {
    const [thought] = only('thinking', blocks);
    const idOf = (prefix, i) => (thought ? { id: `${prefix}_${i}_rs_${at}` } : {});
    const writers = {
      thinking: (block) => {
        const summary = block.text ? [{ type: 'summary_text', text: block.text }] : [];
        return block === thought
          ? { type: 'reasoning', id: `rs_${at}`, summary, encrypted_content: signature(at) }
          : [];
      },
      text: ({ text }, i) => {
        const content = [{ type: 'output_text', text, annotations: [] }];
        return { type: 'message', ...idOf('msg', i), role, content, phase: 'commentary', ...extra };
      },
      call: ({ id, name, input }, i) => ({
        type: 'function_call',
        ...idOf('fc', i),
        call_id: id,
        name,
        arguments: asText(input),
      }),
      unknown: ({ payload }, i) => ({ type: 'hologram', ...idOf('hg', i), payload }),
      search: ({ query }, i) => ({ type: 'web_search_call', ...idOf('ws', i), action: { type: 'search', query } }),
      compaction: ({ summary }) => ({ type: 'compaction', encrypted_content: base64(summary) }),
    };
    return write(writers, blocks);
  }
  const writers = {
    text: ({ text }) => ({ type: 'input_text', text }),
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ type: 'input_file', filename: 'a.pdf', file_data: base64(text) }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
  };
  const answers = only('result', blocks).map((block) => ({
    type: 'function_call_output',
    call_id: block.id,
    output:
      block.image || block.split
        ? [...pieces(block).map((text) => ({ type: 'input_text', text })), ...(block.image ? [picture(PICTURE)] : [])]
        : asText(block.output),
  }));
  const said = blocks.filter((block) => writers[block.type]);
  const content = isPlain(said) ? said[0].text : write(writers, said);
  return said.length ? [...answers, { role: role === 'system' ? 'developer' : role, content, ...extra }] : answers;
}

function gemini({ role, blocks, extra }, { at, names }) {
  const picture = (data) => ({ inlineData: { mimeType: 'image/png', data } });
  const signed = only('thinking', blocks).some((block) => block.signed);
  const bearer = signed && (only('call', blocks)[0] ?? only('text', blocks).at(-1));
  const seal = (block) => block === bearer && { thoughtSignature: signature(at) };
  // Gemini's ids are optional, and a client that has none of its own leaves them out.
  const idOf = (id) => !id.startsWith('call_') && { id };
  const writers = {
    text: (block) => ({ text: block.text, ...seal(block) }),
    thinking: ({ text }) => (text ? { text, thought: true } : []),
    call: (block) => ({ functionCall: { ...idOf(block.id), name: block.name, args: block.input }, ...seal(block) }),
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ inlineData: { mimeType: 'application/pdf', data: base64(text) } }),
    unknown: ({ payload }) => ({ hologram: payload }),
    search: ({ query }) => [{ executableCode: { code: query } }, { codeExecutionResult: { output: query } }],
  };
  const answers = only('result', blocks).map(({ id, output, error, image }) => ({
    functionResponse: {
      ...idOf(id),
      name: names.get(id) ?? 'unknown',
      response: typeof output === 'string' ? { [error ? 'error' : 'output']: output } : output,
      ...(image && { parts: [picture(PICTURE)] }),
    },
  }));
  return [
    { role: 'user', parts: answers },
    { role: role === 'assistant' ? 'model' : 'user', parts: write(writers, blocks), ...extra },
  ].filter(({ parts }) => parts.length);
}

function aiSdkOutput(block) {
  const { output, error, image, split } = block;
  if (typeof output !== 'string') return { type: error ? 'error-json' : 'json', value: output };
  if (error || !(image || split)) return { type: error ? 'error-text' : 'text', value: output };
  const media = image ? [{ type: 'image-data', data: PICTURE, mediaType: 'image/png' }] : [];
  return { type: 'content', value: [...pieces(block).map((text) => ({ type: 'text', text })), ...media] };
}

function aiSdk({ role, blocks, extra }, { at, names, approvals }) {
  const options = (anthropic) => ({ providerOptions: { anthropic } });
  const cached = ({ cache }) => cache && options({ cacheControl: cache });
  const writers = {
    text: (block) => ({ type: 'text', text: block.text, ...cached(block) }),
    thinking: ({ text, signed, redacted }) => ({
      type: 'reasoning',
      text,
      ...(signed && options({ [redacted ? 'redactedData' : 'signature']: signature(at) })),
    }),
    call({ id, name, input, approval }, i) {
      const made = { type: 'tool-call', toolCallId: id, toolName: name, input };
      if (!approval) return made;
      approvals.push(`ap_${at}_${i}`);
      return [made, { type: 'tool-approval-request', approvalId: approvals.at(-1), toolCallId: id }];
    },
    image: ({ data }) => ({ type: 'image', image: data, mediaType: 'image/png' }),
    document: ({ text }) => ({ type: 'file', data: base64(text), mediaType: 'application/pdf' }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
    compaction: ({ summary }) => ({ type: 'text', text: summary, ...options({ type: 'compaction' }) }),
  };
  const consents = approvals
    .splice(0)
    .map((id) => ({ type: 'tool-approval-response', approvalId: id, approved: true }));
  const answers = only('result', blocks).map((block) => ({
    type: 'tool-result',
    toolCallId: block.id,
    toolName: names.get(block.id) ?? 'unknown',
    output: aiSdkOutput(block),
    ...cached(block),
  }));
  const said = blocks.filter((block) => writers[block.type]);
  return [
    { role: 'tool', content: consents },
    { role: 'tool', content: answers },
    { role, content: isPlain(said) ? said[0].text : write(writers, said), ...extra },
  ].filter(({ content }) => content.length);
}

const WRITERS = { anthropic, 'openai-chat': chat, 'openai-responses': responses, gemini, 'ai-sdk': aiSdk };

function toolsFor(format, names) {
  const parameters = { type: 'object', properties: { path: { type: 'string' } } };
  const tools = names.map((name) => ({ name, description: `Runs ${name} in the workspace.` }));
  if (format === 'anthropic') return tools.map((tool) => ({ ...tool, input_schema: parameters }));
  if (format === 'gemini') return [{ functionDeclarations: tools.map((tool) => ({ ...tool, parameters })) }];
  if (format === 'openai-chat') return tools.map((tool) => ({ type: 'function', function: { ...tool, parameters } }));
  return tools.map((tool) => ({
    type: 'function',
    ...tool,
    [format === 'ai-sdk' ? 'inputSchema' : 'parameters']: parameters,
  }));
}

/** A request. `turns` may be nested. Settings: `model`, `system` text, `tools` by name, and `bare` for an array. */
export function render(format, turns, { model = MODELS[format], system, tools, bare = false } = {}) {
  const state = { names: new Map(), approvals: [] };
  const list = turns.flat(Number.POSITIVE_INFINITY).flatMap((turn, at) => {
    for (const { id, name } of only('call', turn.blocks)) state.names.set(id, name);
    return WRITERS[format](turn, { ...state, at });
  });
  if (system && (format === 'openai-chat' || format === 'ai-sdk')) list.unshift({ role: 'system', content: system });
  if (bare) return list;
  const head = { model, ...(tools && { tools: toolsFor(format, tools) }), future_field: { kept: true } };
  if (format === 'anthropic') return { ...head, max_tokens: 1024, ...(system && { system }), messages: list };
  if (format === 'openai-responses') return { ...head, ...(system && { instructions: system }), input: list };
  if (format === 'gemini') {
    return { ...head, ...(system && { systemInstruction: { parts: [{ text: system }] } }), contents: list };
  }
  return { ...head, [format === 'ai-sdk' ? 'prompt' : 'messages']: list };
}
