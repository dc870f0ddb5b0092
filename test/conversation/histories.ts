// Made-up conversations in each format. Nothing here needs Node or vitest.
export const FORMATS = ['anthropic', 'openai-chat', 'openai-responses', 'gemini', 'ai-sdk'];

const WRITERS = {
  anthropic: {
    body: (messages) => ({ model: 'claude-sonnet-4-5', max_tokens: 1000, system: SYSTEM, messages }),
    user: (text) => [{ role: 'user', content: text }],
    reply: (text) => [{ role: 'assistant', content: [{ type: 'text', text }] }],
    call: (id, name, input) => [{ role: 'assistant', content: [{ type: 'tool_use', id, name, input }] }],
    result: (id, _, text) => [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: text }] }],
  },
  'openai-chat': {
    body: (messages) => ({ model: 'gpt-5', messages: [{ role: 'system', content: SYSTEM }, ...messages] }),
    user: (text) => [{ role: 'user', content: text }],
    reply: (text) => [{ role: 'assistant', content: text }],
    call: (id, name, input) => [
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
      },
    ],
    result: (id, _, text) => [{ role: 'tool', tool_call_id: id, content: text }],
  },
  'openai-responses': {
    body: (input) => ({ model: 'gpt-5', instructions: SYSTEM, input }),
    user: (text) => [{ role: 'user', content: text }],
    reply: (text) => [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }],
    call: (id, name, input) => [
      { type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content: 'c2VhbGVk' },
      { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input) },
    ],
    result: (id, _, text) => [{ type: 'function_call_output', call_id: id, output: text }],
  },
  gemini: {
    body: (contents) => ({ systemInstruction: { parts: [{ text: SYSTEM }] }, contents }),
    user: (text) => [{ role: 'user', parts: [{ text }] }],
    reply: (text) => [{ role: 'model', parts: [{ text }] }],
    call: (_, name, args) => [{ role: 'model', parts: [{ functionCall: { name, args }, thoughtSignature: 'c2ln' }] }],
    result: (_, name, output) => [{ role: 'user', parts: [{ functionResponse: { name, response: { output } } }] }],
  },
  'ai-sdk': {
    body: (messages) => ({ system: SYSTEM, messages }),
    user: (text) => [{ role: 'user', content: text }],
    reply: (text) => [{ role: 'assistant', content: [{ type: 'text', text }] }],
    call: (toolCallId, toolName, input) => [
      { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName, input }] },
    ],
    result: (toolCallId, toolName, value) => [
      { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }] },
    ],
  },
};

export const SYSTEM = 'You maintain the billing service.';
export const writerFor = (format) => WRITERS[format];
export const listOf = (body) => body.messages ?? body.input ?? body.contents;

export const fileText = (n, lines = 30) =>
  Array.from({ length: lines }, (_, i) => `export const rate_${n}_${i} = ${n * 131 + i * 7}; // tier ${i}`).join('\n');

export const essay = (n, sentences = 14) =>
  Array.from(
    { length: sentences },
    (_, i) => `Point ${i} on topic ${n} is that ferry ${n * 17 + i} sails at dawn.`,
  ).join(' ');

/** An Anthropic image block of about `length` characters, whose header says that it is 1,024 by 768 pixels. */
export function screenshot(length, n) {
  const header = btoa('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x04\0\0\0\x03\0');
  return {
    type: 'image',
    source: { type: 'base64', media_type: 'image/png', data: header + 'A'.repeat(length + 4 * n) },
  };
}

/** One call and its result. */
export function exchange(format, n, { tool = 'read_file', input = { path: `src/rates/table_${n}.ts` }, text } = {}) {
  const { call, result } = WRITERS[format];
  return [...call(`call_${n}`, tool, input), ...result(`call_${n}`, tool, text ?? fileText(n))];
}

/** An agent's finished turns, each a request, `steps` exchanges and an answer. */
export function agentTurns(format, turns, steps = 4, first = 0) {
  const { user, reply } = WRITERS[format];
  return Array.from({ length: turns }, (_, i) => first + i).flatMap((turn) => [
    ...user(`Request ${turn}: check the tables of region ${turn}.`),
    ...Array.from({ length: steps }, (_, step) => exchange(format, turn * 100 + step)).flat(),
    ...reply(`Answer ${turn}: the tables of region ${turn} are consistent.`),
  ]);
}

export const agentRequest = (format, turns = 6, steps = 4) => WRITERS[format].body(agentTurns(format, turns, steps));

export function chatTurns(turns, first = 0) {
  return Array.from({ length: turns }, (_, i) => first + i).flatMap((turn) => [
    { role: 'user', content: `Question ${turn}: what is known about topic ${turn}?` },
    { role: 'assistant', content: essay(turn) },
  ]);
}

export const SUMMARY =
  'The user asked for the rate tables of several regions to be checked. The assistant read each file under src/rates ' +
  'and found them consistent. Nothing was changed, and no request is left open at this point.';

/** A summariser that waits to be let go. `started` resolves with its input once it has been called. */
export function heldSummariser() {
  let begin: (input) => void;
  let release: (text?: string) => void;
  const started = new Promise((resolve) => {
    begin = resolve;
  });
  const summary = new Promise((resolve) => {
    release = (text = SUMMARY) => resolve(text);
  });
  const summariser = (input) => {
    begin(input);
    return summary;
  };
  return { summariser, started, release };
}

export async function allEvents(conversation) {
  const events = [];
  for (let from = 0; from !== undefined; ) {
    const page = await conversation.log({ from });
    events.push(...page.events);
    from = page.next;
  }
  return events;
}

/** The compaction events of a log, as `start`, `replace` and `end:<outcome>[:<code>]`. */
export async function compactionTrail(conversation) {
  return (await allEvents(conversation))
    .filter(({ type }) => type.startsWith('compaction/'))
    .map(({ type, outcome, code }) => [type.slice('compaction/'.length), outcome, code].filter(Boolean).join(':'));
}
