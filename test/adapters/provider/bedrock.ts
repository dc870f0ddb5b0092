// Converse in front of Claude, whose rules it shares.
import { EventStreamCodec } from '@smithy/core/event-streams';
import { checkPairs, checkThinking } from './anthropic.ts';
import { demand, halves, sizeOf } from './refusal.ts';

const codec = new EventStreamCodec((bytes) => String(Buffer.from(bytes)), Buffer.from);

function claudeBlock({ text, toolUse, toolResult, reasoningContent }) {
  if (toolUse) return { type: 'tool_use', id: toolUse.toolUseId, ...toolUse };
  if (toolResult) return { type: 'tool_result', tool_use_id: toolResult.toolUseId, ...toolResult };
  return reasoningContent ? { type: 'thinking', ...reasoningContent.reasoningText } : { type: 'text', text };
}

function blockEvents({ text, toolUse, reasoningContent }, contentBlockIndex) {
  const { input, ...start } = toolUse ?? {};
  const deltas = reasoningContent
    ? Object.entries(reasoningContent.reasoningText).map(([key, value]) => ({ reasoningContent: { [key]: value } }))
    : halves(text ?? JSON.stringify(input)).map((half) => (toolUse ? { toolUse: { input: half } } : { text: half }));
  return [
    ...(toolUse ? [{ contentBlockStart: { contentBlockIndex, start: { toolUse: start } } }] : []),
    ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
    { contentBlockStop: { contentBlockIndex } },
  ];
}

function write(event) {
  const [[name, fields]] = Object.entries(event);
  const header = (value) => ({ type: 'string', value });
  const headers = { ':message-type': header('event'), ':event-type': header(name) };
  return codec.encode({ headers, body: Buffer.from(JSON.stringify(fields)) });
}

export function bedrock(seen, { window }, turn, { text, calls, isCutOff }) {
  const { body, url } = seen;
  const messages = body.messages.map(({ role, content }) => ({
    role,
    content: content.filter((block) => !block.cachePoint).map(claudeBlock),
  }));
  checkPairs(messages);
  demand(sizeOf(body) <= window, 'Input is too long for requested model.');
  const signed = checkThinking({ system: body.system, tools: body.toolConfig, messages }, false, seen);
  const content = [
    { reasoningContent: { reasoningText: { text: `Module ${turn} is next.`, signature: `${signed}.t${turn}` } } },
    ...(text ? [{ text }] : []),
    ...calls.map(({ id, name, input }) => ({ toolUse: { toolUseId: `use_${id}`, name, input } })),
  ];
  const stopReason = isCutOff ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn';
  const usage = { inputTokens: sizeOf(body), outputTokens: 9 };
  return {
    reply: { output: { message: { role: 'assistant', content } }, stopReason, usage },
    events: [
      { messageStart: { role: 'assistant' } },
      ...content.flatMap(blockEvents),
      { messageStop: { stopReason } },
      { metadata: { usage } },
    ],
    streams: url.endsWith('-stream'),
    type: 'application/vnd.amazon.eventstream',
    write,
  };
}
