// An agent loop on each official SDK. An agent is a function that sends its whole history once, by the route that it
// is given, and appends the reply and the results of the calls in it. It returns what it saw: the text, the names of
// the tools that were called, whether the reply stopped for them, and the input tokens.

import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { FetchHttpHandler } from '@smithy/fetch-http-handler';
import { generateText, streamText, wrapLanguageModel } from 'ai';
import { Ollama } from 'ollama';
import OpenAI from 'openai';
import { z } from 'zod';

export const TASK = 'Find out why invoices are rounded twice.';
export const CLAUDE = 'claude-opus-5-5';
const apiKey = 'provider-key';
const parameters = { type: 'object', properties: { path: { type: 'string' } } };

/** About 600 tokens, different for each path. */
export function readFile(path) {
  const seed = Number(path.match(/\d+/)[0]);
  const line = (i) => `export const rate${seed}x${i} = convert(ledger.entry${(seed * 31 + i * 7) % 997}, 'EUR');`;
  return Array.from({ length: 36 }, (_, i) => line(i)).join('\n');
}

const GO_ON = 'Go on.';

/** `route` has `baseUrl(provider)`, and may have `fetch`, `headers`, `middleware`, `signal` and `onText`. */
const clientOptions = (route, baseURL) => ({
  apiKey,
  baseURL,
  fetch: route.fetch,
  defaultHeaders: route.headers,
  maxRetries: 0,
});

const ignore = () => {};
const textIn = (blocks) => blocks.map(({ text }) => text ?? '').join('');

export function anthropicAgent({ stream, model = CLAUDE, thinking = { type: 'adaptive' }, system } = {}) {
  const messages = [{ role: 'user', content: TASK }];
  const tools = [{ name: 'read_file', input_schema: parameters }];
  return async ({ signal, onText = ignore, ...route }) => {
    const client = new Anthropic(clientOptions(route, route.baseUrl('anthropic')));
    const request = { model, max_tokens: 1024, thinking: thinking ?? undefined, system: system?.(), tools, messages };
    const { content, stop_reason, usage } = await (stream
      ? client.messages.stream(request, { signal }).on('text', onText).finalMessage()
      : client.messages.create(request, { signal }));
    const calls = content.filter(({ type }) => type === 'tool_use');
    const results = calls.map(({ id, input }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: readFile(input.path),
    }));
    messages.push({ role: 'assistant', content }, { role: 'user', content: calls.length ? results : GO_ON });
    const names = calls.map(({ name }) => name);
    return { text: textIn(content), names, waits: stop_reason === 'tool_use', input: usage.input_tokens };
  };
}

export function chatAgent({ stream } = {}) {
  const messages = [{ role: 'user', content: TASK }];
  const request = {
    model: 'gpt-5',
    messages,
    tools: [{ type: 'function', function: { name: 'read_file', parameters } }],
    ...(stream && { stream_options: { include_usage: true } }),
  };
  return async ({ signal, onText = ignore, ...route }) => {
    const { completions } = new OpenAI(clientOptions(route, `${route.baseUrl('openai')}/v1`)).chat;
    const { choices, usage } = await (stream
      ? completions.stream(request, { signal }).on('content', onText).finalChatCompletion()
      : completions.create(request, { signal }));
    const [{ message, finish_reason }] = choices;
    const calls = message.tool_calls ?? [];
    const results = calls.map((call) => ({
      role: 'tool',
      tool_call_id: call.id,
      content: readFile(call.function.arguments),
    }));
    messages.push(message, ...(calls.length ? results : [{ role: 'user', content: GO_ON }]));
    const names = calls.map((call) => call.function.name);
    return { text: message.content ?? '', names, waits: finish_reason === 'tool_calls', input: usage?.prompt_tokens };
  };
}

export function responsesAgent({ stream } = {}) {
  const input = [{ role: 'user', content: TASK }];
  const request = { model: 'gpt-5', store: false, input, tools: [{ type: 'function', name: 'read_file', parameters }] };
  return async ({ signal, onText = ignore, ...route }) => {
    const { responses } = new OpenAI(clientOptions(route, `${route.baseUrl('openai')}/v1`));
    const { output, usage } = await (stream
      ? responses
          .stream(request, { signal })
          .on('response.output_text.delta', ({ delta }) => onText(delta))
          .finalResponse()
      : responses.create(request, { signal }));
    const calls = output.filter(({ type }) => type === 'function_call');
    const results = calls.map(({ call_id, arguments: args }) => ({
      type: 'function_call_output',
      call_id,
      output: readFile(args),
    }));
    input.push(...output, ...(calls.length ? results : [{ role: 'user', content: GO_ON }]));
    const text = textIn(output.flatMap(({ content }) => content ?? []));
    return { text, names: calls.map(({ name }) => name), waits: calls.length > 0, input: usage?.input_tokens };
  };
}

export function geminiAgent({ stream } = {}) {
  const contents = [{ role: 'user', parts: [{ text: TASK }] }];
  const tools = [{ functionDeclarations: [{ name: 'read_file', parametersJsonSchema: parameters }] }];
  return async ({ signal, onText = ignore, ...route }) => {
    const httpOptions = { baseUrl: route.baseUrl('gemini'), fetch: route.fetch, headers: route.headers };
    const { models } = new GoogleGenAI({ apiKey, httpOptions });
    const request = { model: 'gemini-3-pro', contents, config: { tools, abortSignal: signal } };
    const parts = [];
    let reply = null;
    for await (reply of stream ? await models.generateContentStream(request) : [models.generateContent(request)]) {
      parts.push(...reply.candidates[0].content.parts);
      onText(textIn(reply.candidates[0].content.parts));
    }
    const calls = parts.flatMap((part) => part.functionCall ?? []);
    const results = calls.map(({ name, args }) => ({
      functionResponse: { name, response: { output: readFile(args.path) } },
    }));
    contents.push({ role: 'model', parts }, { role: 'user', parts: calls.length ? results : [{ text: GO_ON }] });
    const names = calls.map(({ name }) => name);
    return { text: textIn(parts), names, waits: calls.length > 0, input: reply.usageMetadata?.promptTokenCount };
  };
}

export function ollamaAgent({ stream } = {}) {
  const messages = [{ role: 'user', content: TASK }];
  const tools = [{ type: 'function', function: { name: 'read_file', parameters } }];
  return async ({ signal, onText = ignore, ...route }) => {
    const client = new Ollama({ host: route.baseUrl('openai'), fetch: route.fetch, headers: route.headers });
    signal?.addEventListener('abort', () => client.abort());
    const reply = await client.chat({ model: 'qwen3', messages, tools, stream });
    const message = { role: 'assistant', content: '', tool_calls: [] };
    let last = null;
    for await (last of stream ? reply : [reply]) {
      message.content += last.message.content;
      message.tool_calls.push(...(last.message.tool_calls ?? []));
      onText(last.message.content);
    }
    const calls = message.tool_calls.map((call) => call.function);
    const results = calls.map(({ name, arguments: args }) => ({
      role: 'tool',
      tool_name: name,
      content: readFile(args.path),
    }));
    messages.push(message, ...(calls.length ? results : [{ role: 'user', content: GO_ON }]));
    const names = calls.map(({ name }) => name);
    return { text: message.content, names, waits: calls.length > 0, input: last.prompt_eval_count };
  };
}

/** The AWS SDK leaves it to its user to add up a stream. */
async function converseReply({ stream }, onText) {
  const [blocks, reply] = [[], {}];
  for await (const { contentBlockStart, contentBlockDelta, messageStop, metadata } of stream) {
    Object.assign(reply, messageStop, metadata);
    const { contentBlockIndex: at, start, delta } = contentBlockStart ?? contentBlockDelta ?? {};
    if (at === undefined) continue;
    blocks[at] ??= { text: '', ...start };
    blocks[at].text += delta?.text ?? delta?.toolUse?.input ?? delta?.reasoningContent?.text ?? '';
    blocks[at].signature ??= delta?.reasoningContent?.signature;
    onText(delta?.text ?? '');
  }
  const content = Array.from(blocks, ({ text, toolUse, signature }) => {
    if (toolUse) return { toolUse: { ...toolUse, input: JSON.parse(text) } };
    return signature ? { reasoningContent: { reasoningText: { text, signature } } } : { text };
  });
  return { ...reply, output: { message: { role: 'assistant', content } } };
}

export function bedrockAgent({ stream } = {}) {
  const messages = [{ role: 'user', content: [{ text: TASK }] }];
  const toolConfig = { tools: [{ toolSpec: { name: 'read_file', inputSchema: { json: parameters } } }] };
  const request = { modelId: `us.anthropic.${CLAUDE}-v1:0`, messages, toolConfig };
  return async ({ signal: abortSignal, onText = ignore, ...route }) => {
    const client = new BedrockRuntimeClient({
      endpoint: route.baseUrl('anthropic'),
      region: 'us-east-1',
      maxAttempts: 1,
      token: { token: apiKey },
      authSchemePreference: ['httpBearerAuth'],
      requestHandler: new FetchHttpHandler({ customFetch: route.fetch }),
    });
    const { output, stopReason, usage } = stream
      ? await converseReply(await client.send(new ConverseStreamCommand(request), { abortSignal }), onText)
      : await client.send(new ConverseCommand(request), { abortSignal });
    const calls = output.message.content.flatMap(({ toolUse }) => toolUse ?? []);
    const results = calls.map(({ toolUseId, input }) => ({
      toolResult: { toolUseId, content: [{ text: readFile(input.path) }] },
    }));
    messages.push(output.message, { role: 'user', content: calls.length ? results : [{ text: GO_ON }] });
    const names = calls.map(({ name }) => name);
    return { text: textIn(output.message.content), names, waits: stopReason === 'tool_use', input: usage.inputTokens };
  };
}

async function streamedText(call, onText) {
  const result = streamText({ ...call, onError: ignore });
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') onText(part.text);
  }
  return (await result.steps)[0];
}

function aiSdkAgent(modelFor, stream, providerOptions, system) {
  const messages = [{ role: 'user', content: TASK }];
  const tools = { read_file: { inputSchema: z.object({ path: z.string() }), execute: ({ path }) => readFile(path) } };
  return async ({ signal: abortSignal, onText = ignore, ...route }) => {
    const model = wrapLanguageModel({ model: modelFor(route), middleware: route.middleware ?? [] });
    const settings = { providerOptions, abortSignal, maxRetries: 0, maxOutputTokens: 1024 };
    const call = { model, system: system?.(), messages, tools, ...settings };
    const { response, text, toolCalls, finishReason, usage } = await (stream
      ? streamedText(call, onText)
      : generateText(call));
    messages.push(...response.messages, ...(toolCalls.length ? [] : [{ role: 'user', content: GO_ON }]));
    const names = toolCalls.map(({ toolName }) => toolName);
    return { text, names, waits: finishReason === 'tool-calls', input: usage.inputTokens };
  };
}

export function aiSdkAnthropicAgent({ stream, model = CLAUDE, thinking = { type: 'adaptive' }, system } = {}) {
  const modelFor = (route) => createAnthropic({ apiKey, baseURL: `${route.baseUrl('anthropic')}/v1` })(model);
  return aiSdkAgent(modelFor, stream, thinking ? { anthropic: { thinking } } : undefined, system);
}

export function aiSdkOpenAiAgent({ stream } = {}) {
  const modelFor = (route) => createOpenAI({ apiKey, baseURL: `${route.baseUrl('openai')}/v1` })('gpt-5');
  return aiSdkAgent(modelFor, stream, { openai: { store: false } });
}

export async function run(agent, route, steps) {
  for (let step = 0; step < steps; step++) await agent(route);
}
