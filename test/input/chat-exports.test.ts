import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { jsonLines, read } from './read-text.ts';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const tool = (tool_call_id, content) => ({ role: 'tool', tool_call_id, content });
const text = (value) => ({ type: 'text', text: value });

describe("ChatGPT's export", () => {
  const said = (role, content, more = {}) => ({
    author: { role },
    content: typeof content === 'string' ? { content_type: 'text', parts: [content] } : content,
    recipient: 'all',
    ...more,
  });
  /** One branch under an empty root. The nodes are listed last first, since an export's order means nothing. */
  function conversation(messages, others = {}) {
    const nodes = [null, ...messages].map((message, i) => [`n${i}`, { message, parent: i ? `n${i - 1}` : null }]);
    return {
      title: 'Trip',
      current_node: `n${messages.length}`,
      mapping: { ...Object.fromEntries(nodes.reverse()), ...others },
    };
  }
  const short = (question) => conversation([said('user', question), said('assistant', 'Yes')]);

  it('is read along the branch that was last shown, with its times', async () => {
    const messages = [
      said('system', ''),
      said('user', { content_type: 'user_editable_context', user_profile: 'A cook', user_instructions: 'Be brief' }),
      said('user', 'Where to?', { create_time: 1.7e9 }),
      said('assistant', { content_type: 'thoughts', thoughts: [{ content: 'Hm' }] }),
      said('assistant', 'Porto', { create_time: 1.7e9 + 2.5, metadata: { model_slug: 'gpt-4o' } }),
    ];
    const abandoned = { old: { message: said('assistant', 'Oslo'), parent: 'n3' } };
    const { kind, title, request, times, notes } = await read(JSON.stringify([conversation(messages, abandoned)]));
    expect([kind, title, notes]).toEqual(['ChatGPT export', 'Trip', ['Messages of abandoned branches left out: 1.']]);
    expect(request).toEqual({
      model: 'gpt-4o',
      messages: [{ role: 'system', content: 'A cook\n\nBe brief' }, user('Where to?'), assistant('Porto')],
    });
    expect(times).toEqual([1.7e12, 1.7e12, 1.7e12 + 2500]);
  });

  it('gives every call one result, and every result a call', async () => {
    const calling = (id, name, input) => ({
      ...assistant(null),
      tool_calls: [{ id, type: 'custom', custom: { name, input } }],
    });
    const messages = [
      said('user', 'Sum my file'),
      said('tool', { content_type: 'tether_quote', text: '1,2' }, { author: { role: 'tool', name: 'files' } }),
      said('assistant', { content_type: 'code', text: 'print(1 + 2)' }, { recipient: 'python' }),
      said('tool', { content_type: 'execution_output', text: '3' }),
      said('tool', 'Finished'),
      said('assistant', 'sums', { recipient: 'web' }),
      said('assistant', 'It is 3'),
    ];
    const { request, notes } = await read(JSON.stringify(conversation(messages)));
    expect(request.messages).toEqual([
      user('Sum my file'),
      calling('call_1', 'files', ''),
      tool('call_1', '1,2'),
      calling('call_2', 'python', 'print(1 + 2)'),
      tool('call_2', '3\n\nFinished'),
      calling('call_3', 'web', 'sums'),
      tool('call_3', ''),
      assistant('It is 3'),
    ]);
    expect(notes).toEqual(['Tool results whose text the export does not hold: 1.']);
  });

  it('keeps images and what was spoken, and says what it could not read', async () => {
    const parts = [
      { content_type: 'image_asset_pointer', asset_pointer: 'sediment://a' },
      { content_type: 'audio_transcription', text: 'What is it?' },
    ];
    const messages = [
      said('user', { content_type: 'multimodal_text', parts }),
      said('assistant', { content_type: 'new' }),
    ];
    const { request, notes } = await read(JSON.stringify([conversation(messages)]));
    expect(request.messages).toEqual([
      user([{ type: 'image_url', image_url: { url: 'sediment://a' } }, text('What is it?')]),
    ]);
    expect(notes).toEqual(['Messages of an unknown shape left out: 1.']);
  });

  it('ends at a node that is its own ancestor', async () => {
    const looped = short('Again?');
    looped.mapping.n0.parent = 'n2';
    expect((await read(JSON.stringify(looped))).request.messages).toEqual([user('Again?'), assistant('Yes')]);
  });

  it('is read from the ZIP archive, whose files may be several', async () => {
    const file = (...conversations) => Buffer.from(JSON.stringify(conversations));
    const { recordings, notes } = await read(
      zipSync({
        'conversations-000.json': file(short('One?'), conversation([])),
        'conversations-001.json': file(conversation([]), short('Two?')),
        'shared_conversations.json': file({ id: 'x' }),
      }),
    );
    expect(recordings.map(({ request }) => request.messages[0].content)).toEqual(['One?', 'Two?']);
    expect(notes).toEqual(['Conversations without messages left out: 2.']);
  });
});

describe("Claude's export", () => {
  const ROOT = '00000000-0000-4000-8000-000000000000';
  const said = (uuid, parent_message_uuid, sender, content, more = {}) => ({
    uuid,
    parent_message_uuid,
    sender,
    text: 'A copy for display',
    content,
    ...more,
  });
  const exported = (chat_messages) => JSON.stringify([{ name: 'Lease', chat_messages }]);

  it('is read along the last branch, with the text of attachments', async () => {
    const uploads = { attachments: [{ file_name: 'lease.txt', extracted_content: 'Rent: 900' }], files: [{}] };
    const { kind, title, request, times, notes } = await read(
      exported([
        said('a', ROOT, 'human', [text('First try')]),
        said('b', ROOT, 'human', [text('How much?')], { ...uploads, created_at: '2026-01-01T00:00:00.000000Z' }),
        said('c', 'b', 'assistant', [{ type: 'thinking', thinking: 'Hm' }, text('900')]),
      ]),
    );
    expect([kind, title, times[0]]).toEqual(['Claude export', 'Lease', Date.UTC(2026, 0, 1)]);
    expect(request.messages).toEqual([
      user([text('lease.txt\nRent: 900'), text('How much?')]),
      assistant([text('900')]),
    ]);
    expect(notes).toEqual([
      'Messages of abandoned branches left out: 1.',
      'Uploaded files that the export does not hold: 1.',
    ]);
  });

  it.each([
    ['with ids', 't1', 't1'],
    ['without ids', null, 'call_1_0'],
  ])('divides a reply at the results of its calls, %s', async (_name, id, expected) => {
    const call = { type: 'tool_use', id, name: 'web_search', input: { query: 'rent' } };
    const found = [{ type: 'knowledge', title: 'Rents', url: 'https://example.com' }];
    const reply = [call, { type: 'tool_result', tool_use_id: id, content: found }, text('High')];
    const { request } = await read(
      exported([said('a', ROOT, 'human', [text('Rents?')]), said('b', 'a', 'assistant', reply)]),
    );
    expect(request.messages.slice(1)).toEqual([
      assistant([{ ...call, id: expected }]),
      user([{ type: 'tool_result', tool_use_id: expected, content: [text('Rents\nhttps://example.com')] }]),
      assistant([text('High')]),
    ]);
  });

  it('loses only the conversation that cannot be read, and says so', async () => {
    const [odd, plain] = [{ type: 'tool_use' }, text('Hello')].map((block) => ({
      chat_messages: [said('a', ROOT, 'assistant', [block])],
    }));
    const { recordings, notes } = await read(jsonLines([plain, odd, plain]));
    expect(recordings).toHaveLength(2);
    expect(notes).toEqual([expect.stringMatching(/^Unreadable conversations left out: 1 .*line 2: .*name: expected/)]);
    await expect(read(jsonLines([odd]))).rejects.toMatchObject({ code: 'invalid_request' });
  });

  it('reads the early form, which has only text', async () => {
    const { request } = await read(exported(['human', 'assistant'].map((sender) => ({ sender, text: sender }))));
    expect(request.messages).toEqual([user([text('human')]), assistant([text('assistant')])]);
  });
});

describe('ShareGPT', () => {
  const turn = (from, value) => ({ from, value });
  const turns = [turn('human', 'Hi'), turn('gpt', 'Hello')];
  const messages = [user('Hi'), assistant('Hello')];

  it.each([
    ['an array', JSON.stringify([{ id: 'a', conversations: turns }], undefined, 2)],
    ['JSON Lines', jsonLines([{ conversations: turns }, { conversations: turns }])],
    ['the turns alone', JSON.stringify(turns)],
    ['turns under items', JSON.stringify({ items: turns })],
    ['turns with roles', JSON.stringify({ conversations: messages })],
  ])('is read from %s', async (_name, file) => {
    const { kind, request, times } = await read(file);
    expect([kind, request, times]).toEqual(['ShareGPT file', { messages }, undefined]);
  });

  it('has its system text, tools and calls read', async () => {
    const weather = (city) => ({ name: 'weather', arguments: { city } });
    const conversations = [
      turns[0],
      turn('function_call', JSON.stringify([weather('Oslo'), weather('Rome')])),
      turn('observation', 'Cold'),
      turn('observation', 'Warm'),
      turns[1],
    ];
    const { request } = await read(JSON.stringify({ system: 'Help', tools: '[{"name":"weather"}]', conversations }));
    const tool_calls = ['Oslo', 'Rome'].map((city, i) => ({
      id: `call_${i + 1}`,
      type: 'function',
      function: { name: 'weather', arguments: `{"city":"${city}"}` },
    }));
    expect(request).toEqual({
      messages: [
        { role: 'system', content: 'Help' },
        messages[0],
        { ...assistant(null), tool_calls },
        tool('call_1', 'Cold'),
        tool('call_2', 'Warm'),
        messages[1],
      ],
      tools: [{ type: 'function', function: { name: 'weather' } }],
    });
  });

  it('keeps a call that is no JSON as text, and does not guess who an unknown speaker is', async () => {
    const conversations = [turn('narrator', 'Once'), turn('function_call', 'ls()'), turn('tool', 'a.py')];
    const { request, notes } = await read(JSON.stringify({ conversations }));
    expect(request.messages).toEqual([assistant('ls()'), user('a.py')]);
    expect(notes).toEqual(['Messages from an unknown speaker left out: 1.']);
  });
});
