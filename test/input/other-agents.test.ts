import { describe, expect, it } from 'vitest';
import { jsonLines, read } from './read-text.ts';

const text = (value) => ({ type: 'text', text: value });
const call = (id) => ({ functionCall: { id, name: 'ls', args: { dir: id } } });
const answer = (id) => ({ functionResponse: { id, name: 'ls', response: { output: `in ${id}` } } });
const contents = [
  { role: 'user', parts: [{ text: 'List both' }] },
  { role: 'model', parts: [{ text: 'Looking' }, call('x'), call('y')] },
  { role: 'user', parts: [answer('x'), answer('y')] },
  { role: 'model', parts: [{ text: 'Done' }] },
];

describe('pi', () => {
  const entry = (id, parentId, message) => ({ type: 'message', id, parentId, message });
  const toolCall = (id) => ({ type: 'toolCall', id, name: 'ls', arguments: { dir: id } });
  const header = { type: 'session', version: 3, id: 's', cwd: '/' };

  it('reads the live branch as a Messages request', async () => {
    const { kind, request, notes } = await read(
      jsonLines([
        header,
        entry('1', null, { role: 'user', content: 'List' }),
        entry('2', '1', { role: 'assistant', content: [text('Abandoned')] }),
        entry('3', '1', { role: 'assistant', content: [toolCall('cut')], stopReason: 'aborted' }),
        entry('4', '3', { role: 'toolResult', toolCallId: 'cut', content: [text('Aborted')] }),
        entry('5', '4', { role: 'assistant', model: 'claude-opus-4-5', content: [toolCall('x')] }),
        entry('6', '5', { role: 'toolResult', toolCallId: 'x', content: [text('No')], isError: true }),
        { type: 'compaction', id: '7', parentId: '6', summary: 'Short' },
        entry('8', '7', { role: 'bashExecution', command: 'pwd', output: '/' }),
        entry('9', '8', { role: 'bashExecution', command: 'env', output: 'A=1', excludeFromContext: true }),
      ]),
    );
    expect(kind).toBe('pi log');
    expect(request).toEqual({
      model: 'claude-opus-4-5',
      messages: [
        { role: 'user', content: [text('List')] },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'x', name: 'ls', input: { dir: 'x' } }] },
        {
          role: 'user',
          content: [{ type: 'tool_result', tool_use_id: 'x', content: [text('No')], is_error: true }, text('$ pwd\n/')],
        },
      ],
    });
    expect(notes).toHaveLength(3);
  });

  it("reads past a fork's title above the header, and says what it could not read", async () => {
    const { kind, request, notes } = await read(
      jsonLines([
        { type: 'title', v: 1, title: 'Listing' },
        header,
        entry('1', null, { role: 'user', content: 'List' }),
        entry('2', '1', { role: 'somethingNew', files: [] }),
      ]),
    );
    expect([kind, request.messages]).toEqual(['pi log', [{ role: 'user', content: [text('List')] }]]);
    expect(notes).toEqual(['Messages of an unknown shape left out: 1.']);
  });

  it('reads the first version, which has no ids', async () => {
    const rows = ['user', 'assistant'].map((role) => ({ type: 'message', message: { role, content: [text(role)] } }));
    expect((await read(jsonLines([header, ...rows]))).request.messages).toEqual(rows.map(({ message }) => message));
  });
});

describe('Gemini CLI', () => {
  const header = { sessionId: 's', projectHash: 'p' };
  const toolCalls = ['x', 'y'].map((id) => ({ ...call(id).functionCall, result: [answer(id)] }));
  const [ask, looking, done] = [
    { id: '1', type: 'user', content: [{ text: 'List both' }] },
    { id: '2', type: 'gemini', content: 'Looking', toolCalls, thoughts: [{ subject: 'Hm' }] },
    { id: '3', type: 'gemini', content: 'Done', model: 'gemini-2.5-pro' },
  ];

  it('takes the last copy of each message, once, less what was rewound', async () => {
    const { kind, request } = await read(
      jsonLines([
        header,
        { id: '0', type: 'user', content: '/model pro' },
        ask,
        { ...looking, toolCalls: undefined },
        looking,
        { id: 'r', type: 'user', content: [answer('x'), answer('y')] },
        { id: 'w', type: 'gemini', content: 'Wrong' },
        { $rewindTo: 'w' },
        { $set: { messages: [{ id: 's', type: 'user', content: 'A summary' }] } },
        { id: 'i', type: 'info', content: 'Update available' },
        done,
      ]),
    );
    expect([kind, request]).toEqual(['Gemini CLI log', { model: 'gemini-2.5-pro', contents }]);
  });

  it('keeps apart the replies of a log that records no calls, and says what is missing', async () => {
    const replies = ['Looking', '', 'Reading', 'Done'].map((content, id) => ({
      id: `r${id}`,
      type: 'gemini',
      content,
    }));
    const { request, notes } = await read(JSON.stringify({ ...header, messages: [ask, ...replies] }));
    expect(request.contents.map(({ parts }) => parts)).toEqual(
      ['List both', 'Looking', 'Reading', 'Done'].map((said) => [{ text: said }]),
    );
    expect(notes).toEqual([expect.stringMatching(/tool results this log does not record.*: 3\.$/)]);
  });

  it('reads the single document of early versions', async () => {
    const { request, notes } = await read(JSON.stringify({ ...header, messages: [ask, looking, done] }, undefined, 2));
    expect([request.contents, notes]).toEqual([contents, []]);
  });
});

it('reads the live branch of a Qwen Code log', async () => {
  const row = (uuid, parentUuid, type, parts) => ({ uuid, parentUuid, type, message: { parts } });
  const { kind, request } = await read(
    jsonLines([
      row('1', null, 'user', contents[0].parts),
      row('2', '1', 'assistant', [{ text: 'Abandoned' }]),
      { uuid: '3', parentUuid: '1', type: 'system', subtype: 'rewind' },
      row('4', '3', 'assistant', contents[1].parts),
      row('5', '4', 'tool_result', [answer('x')]),
      row('6', 'never written', 'tool_result', [answer('y')]),
      { ...row('7', '6', 'assistant', contents[3].parts), model: 'qwen3-coder-plus' },
    ]),
  );
  expect([kind, request]).toEqual(['Qwen Code log', { model: 'qwen3-coder-plus', contents }]);
});

describe('records that share a line', () => {
  const [a, b, c] = ['a}{', 'b', 'c'].map((content) =>
    JSON.stringify({ timestamp: 't', type: 'response_item', payload: { type: 'message', role: 'user', content } }),
  );
  const said = async (file) => (await read(file)).request.input.map(({ content }) => content);

  it('are all read', async () => {
    for (const file of [`${a}${b}\n${c}`, `${a}\n${b} ${c}\n`, a + b + c])
      expect(await said(file)).toEqual(['a}{', 'b', 'c']);
  });

  it('lose only a record that was cut off, with a note', async () => {
    const file = `${a}\n${b.slice(0, 30)}${c}\n${b}`;
    expect(await said(file)).toEqual(['a}{', 'c', 'b']);
    expect((await read(file)).notes).toEqual([expect.stringMatching(/unfinished record.*line 2/)]);
  });
});
