// The interfaces that users call, each in front of a provider that answers at once. An entry opens a conversation, and
// gives a function that prepares the request of so many messages. Only what that returns is timed.
import { AIMessage, HumanMessage, SystemMessage, ToolMessage } from '@langchain/core/messages';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { compactionMiddleware as langchainMiddleware } from '../../src/adapters/langchain.ts';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { compact, recall } from '../../src/index.ts';
import { replay } from '../../src/replay/replay.ts';
import { RECALL_TOOL } from '../../src/text/markers.ts';

export { forgetEverything, roundTripBytes } from './library.ts';

const QUERY = 'the retry limit of the session queue';
const DELTAS = 200;
const SCHEMA = { type: 'object', properties: { command: { type: 'string' } } };
const USAGE = { input_tokens: 1000, output_tokens: DELTAS };

const upTo = (request, count) => ({ ...request, messages: request.messages.slice(0, count) });
const repeated = (value) => Array.from({ length: DELTAS }, () => value);

function streamOf(block, deltas, stop_reason) {
  const events = [
    { type: 'message_start', message: { id: 'msg', type: 'message', role: 'assistant', content: [], usage: USAGE } },
    { type: 'content_block_start', index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: USAGE },
    { type: 'message_stop' },
  ];
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  return () => new Response(text, { headers: { 'content-type': 'text/event-stream' } });
}

const WHOLE = () => Response.json({ role: 'assistant', content: [{ type: 'text', text: 'Done.' }], usage: USAGE });
const STREAM = streamOf({ type: 'text', text: '' }, repeated({ type: 'text_delta', text: 'word ' }), 'end_turn');
const LOOK_UP = streamOf(
  { type: 'tool_use', id: 'look', name: RECALL_TOOL, input: {} },
  [{ type: 'input_json_delta', partial_json: JSON.stringify({ query: QUERY }) }],
  'tool_use',
);

/** A round of `replies` answers each request, so with two the first has to be a look-up. */
function throughFetch(replies, stream) {
  return (request, budget) => {
    let sent = 0;
    const send = compactingFetch({ budget, fetch: async () => replies[sent++ % replies.length]() });
    return (count) => {
      const body = JSON.stringify({ ...upTo(request, count), stream, tools: [{ name: 'run', input_schema: SCHEMA }] });
      return async () => {
        await (await send('http://127.0.0.1/v1/messages', { method: 'POST', body })).text();
        if (sent % replies.length) throw new Error('The look-up was not answered.');
      };
    };
  };
}

/** The request's messages, each as one of `writers` writes it. */
function rewritten({ system, messages }, writers) {
  const written = messages.map(({ role, content }) => {
    if (typeof content === 'string') return writers.user(content);
    return role === 'user' ? writers.result(content[0]) : writers.call(content[0].text, content[1]);
  });
  return [writers.system(system), ...written];
}

function throughAiSdk(parts) {
  const finish = (unified) => ({
    type: 'finish',
    finishReason: { unified },
    usage: { inputTokens: { total: 1000 }, outputTokens: { total: DELTAS } },
  });
  const rounds = parts.map((each, at) => [...each, finish(at < parts.length - 1 ? 'tool-calls' : 'stop')]);
  return (request, budget) => {
    const prompt = rewritten(request, {
      system: (content) => ({ role: 'system', content }),
      user: (text) => ({ role: 'user', content: [{ type: 'text', text }] }),
      call: (text, { id, name, input }) => ({
        role: 'assistant',
        content: [
          { type: 'text', text },
          { type: 'tool-call', toolCallId: id, toolName: name, input },
        ],
      }),
      result: ({ tool_use_id, content }) => ({
        role: 'tool',
        content: [
          { type: 'tool-result', toolCallId: tool_use_id, toolName: 'run', output: { type: 'text', value: content } },
        ],
      }),
    });
    let sent = 0;
    const doStream = async () => ({ stream: ReadableStream.from(rounds[sent++ % rounds.length]) });
    const model = { provider: 'anthropic', modelId: request.model, doStream };
    const { wrapStream } = compactionMiddleware({ budget });
    return (count) => {
      // The SDK makes new messages for each step.
      const params = structuredClone({
        prompt: prompt.slice(0, count + 1),
        tools: [{ type: 'function', name: 'run', inputSchema: SCHEMA }],
      });
      return async () => {
        await (await wrapStream({ params, model })).stream.pipeTo(new WritableStream());
        if (sent % rounds.length) throw new Error('The look-up was not answered.');
      };
    };
  };
}

const TEXT_PARTS = [
  { type: 'text-start', id: '0' },
  ...repeated({ type: 'text-delta', id: '0', delta: 'word ' }),
  { type: 'text-end', id: '0' },
];
const LOOK_UP_PARTS = [
  { type: 'tool-call', toolCallId: 'look', toolName: RECALL_TOOL, input: JSON.stringify({ query: QUERY }) },
];

function throughLangchain(request, budget) {
  const [systemMessage, ...messages] = rewritten(request, {
    system: (text) => new SystemMessage(text),
    user: (text) => new HumanMessage(text),
    call: (content, { id, name, input }) => new AIMessage({ content, tool_calls: [{ id, name, args: input }] }),
    result: ({ tool_use_id, content }) => new ToolMessage({ content, tool_call_id: tool_use_id }),
  });
  const { wrapModelCall } = langchainMiddleware({ budget });
  const fixed = { model: { model: request.model }, systemMessage, tools: [], runtime: {} };
  return (count) => () => wrapModelCall({ ...fixed, messages: messages.slice(0, count) }, () => new AIMessage('Done.'));
}

function stored(request, budget) {
  const conversation = openConversation({ store: memoryStore(), budget });
  let appended = 0;
  return (count) => async () => {
    await conversation.append(appended ? request.messages.slice(appended, count) : upTo(request, count));
    appended = count;
    await conversation.prepare();
  };
}

const called = (work) => (request, budget) => (count) => () => work(upTo(request, count), budget);

export const INTERFACES = {
  '`compact`': called((request, budget) => compact(request, { budget })),
  'Fetch wrapper': throughFetch([WHOLE], false),
  'Fetch wrapper, streaming': throughFetch([STREAM], true),
  'Fetch wrapper, streaming with a look-up': throughFetch([LOOK_UP, STREAM], true),
  'AI SDK, streaming': throughAiSdk([TEXT_PARTS]),
  'AI SDK, streaming with a look-up': throughAiSdk([LOOK_UP_PARTS, TEXT_PARTS]),
  LangChain: throughLangchain,
  'Stored `append` and `prepare`': stored,
  '`recall` of a reference': called((request) => recall(request, 'm2')),
  '`recall` of a query': called((request) => recall(request, QUERY)),
  '`replay`': called((request, budget) => replay(request, { budget })),
};
