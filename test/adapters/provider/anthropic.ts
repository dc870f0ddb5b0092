// The Messages API's rules: calls pair with results, and a thinking block is bound to all that precedes it.
import { createHash } from 'node:crypto';
import { demand, halves, sizeOf } from './refusal.ts';

const BETA = 'thinking-binding-controls-2026-08-01';
const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

/** Key order and cache markers are exempt from the binding. */
const canonical = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(
        Object.entries(value)
          .filter(([key]) => key !== 'cache_control')
          .sort(),
      )
    : value;

export function checkPairs(messages) {
  demand(messages[0]?.role === 'user' && messages.at(-1).role === 'user', 'must begin and end with a user message');
  let open = [];
  for (const message of messages) {
    const blocks = blocksOf(message);
    demand(blocks.length && blocks.every((block) => block.text?.trim() !== ''), 'content must not be empty');
    const answered = blocks.filter((block) => block.type === 'tool_result').map((block) => block.tool_use_id);
    const leads = blocks.slice(0, answered.length).every((block) => block.type === 'tool_result');
    demand(leads && String(answered) === String(open), 'each `tool_use` needs its `tool_result` straight after it');
    open = blocks.filter((block) => block.type === 'tool_use').map((block) => block.id);
  }
}

/** A signature is `prefix.previous.own`: the oldest thinking may go, and a gap invalidates what follows it. */
export function checkThinking({ system, tools, messages }, drops, seen) {
  const prefix = createHash('sha256').update(JSON.stringify([system, tools], canonical));
  let last = '';
  for (const [i, message] of messages.entries()) {
    for (const [j, block] of blocksOf(message).entries()) {
      if (block.type !== 'thinking') {
        prefix.update(JSON.stringify([message.role, block], canonical));
        continue;
      }
      const [signedPrefix, previous, own] = block.signature.split('.');
      const isBound = signedPrefix === prefix.copy().digest('hex') && (!last || last === previous);
      demand(
        isBound || drops,
        `messages.${i}.content.${j}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`,
      );
      seen[isBound ? 'thinkingKept' : 'thinkingDropped']++;
      if (isBound) last = own;
    }
  }
  return `${prefix.digest('hex')}.${last}`;
}

function blockEvents(block, index) {
  const { thinking, signature, text, input } = block;
  const [empty, ...deltas] = {
    thinking: () => [
      { thinking: '', signature: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ],
    text: () => [{ text: '' }, ...halves(text).map((text) => ({ type: 'text_delta', text }))],
    tool_use: () => [
      { input: {} },
      ...halves(JSON.stringify(input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ],
  }[block.type]();
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

const eventsOf = ({ content, stop_reason, ...message }) => [
  { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
  { type: 'ping' },
  ...content.flatMap(blockEvents),
  { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 9 } },
  { type: 'message_stop' },
];

export function anthropic(seen, { window, knowsDropBlock }, turn, { text, calls, isCutOff }) {
  const { body, headers } = seen;
  const binding = body.thinking?.block_binding;
  const mayBind = knowsDropBlock && headers['anthropic-beta']?.split(',').includes(BETA);
  demand(
    !binding || (mayBind && ['adaptive', 'enabled'].includes(body.thinking.type)),
    'thinking.block_binding: Extra inputs are not permitted',
  );
  checkPairs(body.messages);
  demand(sizeOf(body) <= window, `prompt is too long: ${sizeOf(body)} tokens > ${window} maximum`);
  const signed = checkThinking(body, binding?.prefix_mismatch_behavior === 'drop_block', seen);
  const reply = {
    id: `msg_${turn}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [
      { type: 'thinking', thinking: `Module ${turn} is next.`, signature: `${signed}.t${turn}` },
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id: `toolu_${id}`, name, input })),
    ],
    stop_reason: isCutOff ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: sizeOf(body), output_tokens: 9 },
  };
  return { reply, events: eventsOf(reply) };
}
