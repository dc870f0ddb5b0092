import { BedrockRuntimeClient, ConverseCommand } from '@aws-sdk/client-bedrock-runtime';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { expect, it } from 'vitest';
import { compact, countRequest, recallTool } from '../../../src/index.ts';
import { assistant, png, thinking, user } from '../../support/conversation.ts';
import { work } from '../../support/generate.ts';
import { render } from '../../support/render.ts';
import { violations } from '../../support/validate.ts';
import { answerWith, BUDGET, expectFewCuts, fileText, STEPS, useProvider } from './agent.ts';

const held = useProvider();
const modelId = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';

it('carries an agent through the AWS SDK, with bytes, JSON results and redacted reasoning', async () => {
  const { provider } = held;
  answerWith(provider, (turn) => {
    const toolUse = { toolUseId: `use_${turn}`, name: 'read_file', input: { path: `src/${turn}.ts` } };
    const content = [{ reasoningContent: { redactedContent: btoa(`sealed ${turn}`.repeat(20)) } }, { toolUse }];
    return { output: { message: { role: 'assistant', content } }, stopReason: 'tool_use' };
  });
  const client = new BedrockRuntimeClient({
    endpoint: provider.url,
    region: 'us-east-1',
    credentials: { accessKeyId: 'made-up', secretAccessKey: 'made-up' },
    // The default handler speaks only HTTP/2.
    requestHandler: new NodeHttpHandler(),
  });
  const bytes = new Uint8Array(Buffer.from(png(560, 560), 'base64'));
  const messages = [
    { role: 'user', content: [{ text: 'Read it all.' }, { image: { format: 'png', source: { bytes } } }] },
  ];
  const toolConfig = { tools: [recallTool('bedrock-converse')] };
  for (let step = 0; step < STEPS; step++) {
    const request = { modelId, system: [{ text: 'Be brief.' }], toolConfig, messages };
    const { body, report } = compact(request, { budget: BUDGET });
    expect(report).toMatchObject({ format: 'bedrock-converse', fits: true });
    const { output } = await client.send(new ConverseCommand(body));
    // The SDK sent all that it was given, and bytes cost the same as their base64. It may reorder a tool's fields.
    expect(countRequest({ ...provider.seen.at(-1).body, modelId, toolConfig }).total).toBe(report.tokensAfter);
    const { toolUseId, input } = output.message.content[1].toolUse;
    const text = fileText(input.path);
    const content = [step % 3 ? { text } : { json: { lines: text.split('\n') } }];
    messages.push(output.message, { role: 'user', content: [{ toolResult: { toolUseId, content } }] });
  }
  client.destroy();
  const bodies = provider.seen.map(({ body }) => body);
  for (const body of bodies) {
    expect(violations('bedrock-converse', body)).toEqual([]);
    expect(body.messages.map(({ role }) => role).join()).toMatch(/^user(,assistant,user)*$/);
  }
  expectFewCuts(bodies);
});

it('decides the same wherever the cache point stands, and keeps it', () => {
  const request = render('bedrock-converse', [user('Go.'), work(20)]);
  const point = { cachePoint: { type: 'default' } };
  const options = { budget: 5000 };
  for (const at of [0, 6, 40]) {
    const message = request.messages[at];
    const messages = request.messages.with(at, { ...message, content: [...message.content, point] });
    const { body, report } = compact({ ...request, messages }, options);
    expect(report.tokensAfter).toBe(compact(request, options).report.tokensAfter);
    expect(body.messages.flatMap(({ content }) => content).filter((block) => block === point)).toHaveLength(1);
    expect(violations('bedrock-converse', body)).toEqual([]);
  }
});

it('keeps a document whose citations are on', () => {
  const request = render('bedrock-converse', [user('Go.'), work(20)]);
  const document = { name: 'terms', source: { text: fileText('1') }, citations: { enabled: true } };
  request.messages[4].content[0].toolResult.content = [{ document }];
  expect(compact(request, { budget: 5000 }).body.messages).toContain(request.messages[4]);
});

it("takes signed reasoning in a bare list, which names no model, for a current Claude's", () => {
  const turns = [user('Go.'), assistant(thinking('Hm.'), 'Done.'), user('More.')];
  expect(compact(render('bedrock-converse', turns, { bare: true })).report.bindsThinking).toBe(true);
});
