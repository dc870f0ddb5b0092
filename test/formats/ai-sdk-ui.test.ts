import { convertToModelMessages, validateUIMessages } from 'ai';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compact, countRequest, recall, score } from '../../src/index.ts';
import { assistant, exchange, user } from '../support/conversation.ts';
import { generate, work } from '../support/generate.ts';
import { referenceIn } from '../support/markers.ts';
import { brokenPromises } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { log, sample } from '../support/texts.ts';
import { deepFreeze } from '../support/wire.ts';

const ui = (...turns) => deepFreeze(render('ai-sdk-ui', turns));
const plain = (value) => JSON.parse(JSON.stringify(value));
const toolParts = (messages) => messages.flatMap(({ parts }) => parts.filter((part) => part.toolCallId));

// Every promise that holds for the SDK's model messages therefore holds for its UI messages.
it('gives the model what compacting after conversion would, in messages that the SDK accepts', async () => {
  const property = fc.asyncProperty(
    fc.noBias(fc.nat(1e6)),
    fc.noBias(fc.integer({ min: 2, max: 100 })),
    async (seed, percent) => {
      const messages = deepFreeze(generate('ai-sdk-ui', seed, { steps: 14 }));
      const converted = plain(await convertToModelMessages(messages));
      const options = { format: 'ai-sdk', budget: Math.ceil((countRequest(messages).total * percent ** 1.5) / 1000) };
      const expected = compact(converted, options);
      const { body, report } = compact(messages, { budget: options.budget });

      expect(plain(await convertToModelMessages(body))).toEqual(plain(expected.body));
      // The checks do not know that a search which the provider ran may leave while its answer stays.
      const searches = toolParts(messages).some((part) => part.providerExecuted);
      if (!searches) expect(brokenPromises('ai-sdk', converted, options, expected)).toEqual([]);
      expect(report).toMatchObject({ format: 'ai-sdk-ui', tokensAfter: expected.report.tokensAfter });
      await validateUIMessages({ messages: body });
      expect(new Set(body.map(({ id }) => id)).size).toBe(body.length);
      for (const [at, source] of report.sources.entries()) expect(body[at].metadata).toBe(messages[source]?.metadata);
      const again = compact(body, { budget: options.budget }).body;
      expect(plain(await convertToModelMessages(again))).toEqual(plain(compact(expected.body, options).body));
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 40 * Number(import.meta.env.VITE_PROPERTY_RUNS ?? 1) });
});

it('counts whole messages in options and reports', () => {
  const messages = ui(user('First.'), work(4), assistant('Done.'), user('Second.'), work(12, { from: 4 }));
  const { body, report } = compact(messages, { budget: 6000, pins: [1] });
  expect(body[1].parts).toEqual(messages[1].parts);
  expect(report.sources.filter((source) => source >= 0)).toEqual([0, 1, 2, 3]);
  expect(report.cuts).toEqual([4]);
  expect(new Set(report.edits.filter(({ pass }) => pass !== 'note').map(({ path }) => path))).toEqual(new Set(['[3]']));
  expect(compact(messages, { budget: 6000, pin: ({ message }) => message === messages[1] }).body).toEqual(body);
  expect(countRequest(messages).messages).toBe(4);
  expect(new Set(score(messages).map(({ message }) => message))).toEqual(new Set([0, 1, 2, 3]));
});

it('recalls a shortened output', () => {
  const output = sample(log, 900);
  const messages = ui(user('Go.'), exchange('a', 'bash', {}, output));
  const [part] = toolParts(compact(messages, { budget: 1000 }).body);
  expect(recall(messages, referenceIn(part.output), { maxTokens: 1e6 }).text).toBe(output);
});

it('never gives new text to a tool that converts its own output', () => {
  const messages = ui(user('Go.'), exchange('a', 'query', {}, { rows: sample(log, 300).split('\n') }));
  const tools = { query: { toModelOutput: ({ output }) => ({ type: 'text', value: output.rows.join() }) } };
  expect(toolParts(compact({ messages, tools }, { budget: 1000 }).body.messages)).toEqual(toolParts(messages));
  expect(typeof toolParts(compact(messages, { budget: 1000 }).body)[0].output).toBe('string');
});

it('keeps a message that holds nothing for the model, and a part that it does not know', () => {
  const [first, steps] = ui(user('Go.'), work(12));
  const novel = { type: 'hologram', payload: 1 };
  const status = { id: 'status', role: 'assistant', parts: [{ type: 'data-status', data: 'busy' }] };
  const { body } = compact([first, { ...steps, parts: steps.parts.toSpliced(1, 0, novel) }, status], { budget: 2500 });
  expect(body.at(-1)).toBe(status);
  expect(body.flatMap(({ parts }) => parts)).toContain(novel);
  expect(toolParts(body).length).toBeLessThan(12);
});

it('names the place of a wrong part', () => {
  const parts = [{ type: 'step-start' }, { type: 'tool-invocation', toolInvocation: {} }];
  expect(() => compact([{ role: 'assistant', content: '', parts }])).toThrow('[0].parts[1].toolCallId');
});
