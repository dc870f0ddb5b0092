// An agent loop on each official SDK. An agent is a function that sends its whole history once, by the route that it
// is given, and appends the reply and the result of the tool call in it.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import { generateText, streamText, wrapLanguageModel } from 'ai';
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

/** `route` has `baseUrl(provider)`, and may have `fetch`, `headers` and `middleware`. */
const clientOptions = (route, baseURL) => ({
  apiKey,
  baseURL,
  fetch: route.fetch,
  defaultHeaders: route.headers,
  maxRetries: 0,
});

export function anthropicAgent({ stream, model = CLAUDE, thinking = { type: 'adaptive' }, system } = {}) {
  const messages = [{ role: 'user', content: TASK }];
  const tools = [{ name: 'read_file', input_schema: parameters }];
  return async (route) => {
    const client = new Anthropic(clientOptions(route, route.baseUrl('anthropic')));
    const request = { model, max_tokens: 1024, thinking, system: system?.(), tools, messages };
    const { content } = await (stream
      ? client.messages.stream(request).finalMessage()
      : client.messages.create(request));
    const { id, input } = content.at(-1);
    const result = { type: 'tool_result', tool_use_id: id, content: readFile(input.path) };
    messages.push({ role: 'assistant', content }, { role: 'user', content: [result] });
  };
}

export function chatAgent({ stream } = {}) {
  const messages = [{ role: 'user', content: TASK }];
  const request = {
    model: 'gpt-5',
    messages,
    tools: [{ type: 'function', function: { name: 'read_file', parameters } }],
  };
  return async (route) => {
    const { completions } = new OpenAI(clientOptions(route, `${route.baseUrl('openai')}/v1`)).chat;
    const { choices } = await (stream
      ? completions.stream(request).finalChatCompletion()
      : completions.create(request));
    const [call] = choices[0].message.tool_calls;
    const content = readFile(call.function.arguments);
    messages.push(choices[0].message, { role: 'tool', tool_call_id: call.id, content });
  };
}

export function responsesAgent({ stream } = {}) {
  const input = [{ role: 'user', content: TASK }];
  const request = { model: 'gpt-5', store: false, input, tools: [{ type: 'function', name: 'read_file', parameters }] };
  return async (route) => {
    const { responses } = new OpenAI(clientOptions(route, `${route.baseUrl('openai')}/v1`));
    const { output } = await (stream ? responses.stream(request).finalResponse() : responses.create(request));
    const call = output.at(-1);
    input.push(...output, { type: 'function_call_output', call_id: call.call_id, output: readFile(call.arguments) });
  };
}

export function geminiAgent({ stream } = {}) {
  const contents = [{ role: 'user', parts: [{ text: TASK }] }];
  const request = { model: 'gemini-3-pro', contents };
  return async (route) => {
    const httpOptions = { baseUrl: route.baseUrl('gemini'), fetch: route.fetch, headers: route.headers };
    const { models } = new GoogleGenAI({ apiKey, httpOptions });
    let reply = stream ? undefined : await models.generateContent(request);
    if (stream) for await (reply of await models.generateContentStream(request));
    const { content } = reply.candidates[0];
    const { name, args } = content.parts[0].functionCall;
    const functionResponse = { name, response: { output: readFile(args.path) } };
    contents.push(content, { role: 'user', parts: [{ functionResponse }] });
  };
}

function aiSdkAgent(modelFor, stream, providerOptions, system) {
  const messages = [{ role: 'user', content: TASK }];
  const tools = { read_file: { inputSchema: z.object({ path: z.string() }), execute: ({ path }) => readFile(path) } };
  return async (route) => {
    const model = wrapLanguageModel({ model: modelFor(route), middleware: route.middleware ?? [] });
    const call = { model, system: system?.(), messages, tools, providerOptions, maxRetries: 0, maxOutputTokens: 1024 };
    const { response } = await (stream ? streamText(call) : generateText(call));
    messages.push(...(await response).messages);
  };
}

export function aiSdkAnthropicAgent({ stream, model = CLAUDE, thinking = { type: 'adaptive' }, system } = {}) {
  const modelFor = (route) => createAnthropic({ apiKey, baseURL: `${route.baseUrl('anthropic')}/v1` })(model);
  return aiSdkAgent(modelFor, stream, { anthropic: { thinking } }, system);
}

export function aiSdkOpenAiAgent({ stream } = {}) {
  const modelFor = (route) => createOpenAI({ apiKey, baseURL: `${route.baseUrl('openai')}/v1` })('gpt-5');
  return aiSdkAgent(modelFor, stream, { openai: { store: false } });
}

export async function run(agent, route, steps) {
  for (let step = 0; step < steps; step++) await agent(route);
}
