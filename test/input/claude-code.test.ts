import { expect, it } from 'vitest';
import { jsonLines, read } from './read-text.ts';

const text = (value) => ({ type: 'text', text: value });
const call = (id) => ({ type: 'tool_use', id, name: 'Read', input: { file_path: id } });
const result = (id) => ({ type: 'tool_result', tool_use_id: id, content: `text of ${id}` });
const thinking = { type: 'thinking', thinking: 'Hm.', signature: 'c2ln' };

const user = (uuid, parentUuid, content, more = {}) => ({
  type: 'user',
  uuid,
  parentUuid,
  message: { role: 'user', content },
  ...more,
});
const reply = (uuid, parentUuid, block, id = `msg_${uuid}`, more = {}) => ({
  type: 'assistant',
  uuid,
  parentUuid,
  message: { id, role: 'assistant', model: 'claude-opus-4-5', content: [block], usage: { input_tokens: 3 } },
  ...more,
});
const boundary = (uuid, logicalParentUuid) => ({
  type: 'system',
  subtype: 'compact_boundary',
  uuid,
  parentUuid: null,
  logicalParentUuid,
});
const summary = (uuid, parentUuid) => user(uuid, parentUuid, 'Summary', { isCompactSummary: true });

const opening = [user('u1', null, 'Start'), reply('a1', 'u1', text('Ready'))];
const contents = async (rows) => (await read(jsonLines(rows))).request.messages.map((message) => message.content);
const said = async (rows) => (await contents(rows)).map((blocks) => blocks.map((block) => block.text).join('+'));

it('makes a Messages request, without the rows that no model saw', async () => {
  const { kind, request, notes } = await read(
    jsonLines([
      { type: 'summary', summary: 'A title', leafUuid: 'elsewhere' },
      { type: 'file-history-snapshot', messageId: 'u1', snapshot: {} },
      user('u1', null, 'Start'),
      { type: 'progress', uuid: 'p', parentUuid: 'u1', data: {} },
      reply('a1', 'p', text('Ready')),
      reply('a2', 'a1', text('API Error: 529'), 'error', { isApiErrorMessage: true }),
      { type: 'system', subtype: 'turn_duration', uuid: 's', parentUuid: 'a2' },
    ]),
  );
  expect([kind, notes]).toEqual(['Claude Code log', []]);
  expect(request).toEqual({
    model: 'claude-opus-4-5',
    messages: [
      { role: 'user', content: [text('Start')] },
      { role: 'assistant', content: [text('Ready')] },
    ],
  });
});

it('joins a split reply, and keeps the parallel results that fork the chain', async () => {
  const rows = [
    user('u1', null, 'Start'),
    reply('a1', 'u1', thinking, 'm'),
    reply('a2', 'a1', call('x'), 'm'),
    user('r1', 'a2', [result('x')]),
    reply('a3', 'a2', call('y'), 'm'),
    reply('a4', 'a3', call('z'), 'm'),
    user('r3', 'a4', [result('z')]),
    user('meta', 'r3', [text('Skill text')], { isMeta: true }),
    user('r2', 'a3', [result('y')]),
    reply('a5', 'meta', text('Done')),
  ];
  expect(await contents(rows)).toEqual([
    [text('Start')],
    [thinking, call('x'), call('y'), call('z')],
    [result('x'), result('z'), result('y'), text('Skill text')],
    [text('Done')],
  ]);
});

it('follows the live branch after a rewind', async () => {
  const rows = [
    ...opening,
    user('u2', 'a1', 'First try'),
    reply('a2', 'u2', call('x')),
    user('r', 'a2', [result('x')]),
    user('u3', 'a1', 'Second try'),
  ];
  expect(await said(rows)).toEqual(['Start', 'Ready', 'Second try']);
  expect((await read(jsonLines(rows))).notes).toEqual(['Rows of abandoned branches left out: 3.']);
});

it("leaves out subagents, except in a subagent's own file", async () => {
  const side = [
    user('s1', null, 'Explore', { isSidechain: true }),
    reply('s2', 's1', text('Found'), 'm', { isSidechain: true }),
  ];
  expect(await said([...opening, ...side])).toEqual(['Start', 'Ready']);
  expect(await said(side)).toEqual(['Explore', 'Found']);
});

it("restores the history behind Claude Code's own compaction, once", async () => {
  const rows = [...opening, boundary('b', 'a1'), summary('s', 'b'), opening[1], user('u2', 's', 'Go on')];
  expect(await said(rows)).toEqual(['Start', 'Ready', 'Go on']);
  expect((await read(jsonLines(rows))).notes).toEqual(["Claude Code's own compactions undone: 1."]);
});

it('crosses a boundary whose link points forward, to a row that it preserved', async () => {
  const rows = [
    ...opening,
    user('u2', 'a1', 'Go on'),
    boundary('b', 'a2'),
    summary('s', 'b'),
    reply('a2', 's', text('Went on')),
  ];
  expect(await said(rows)).toEqual(['Start', 'Ready', 'Go on', 'Went on']);
});

it('keeps the summary when the history behind it is in another file', async () => {
  expect(await said([boundary('b', 'gone'), summary('s', 'b'), reply('a', 's', text('Hi'))])).toEqual([
    'Summary',
    'Hi',
  ]);
});

it('keeps what the user typed while the agent worked', async () => {
  const queued = {
    type: 'attachment',
    uuid: 'q',
    parentUuid: 'a1',
    attachment: { type: 'queued_command', prompt: 'Also this' },
  };
  expect(await said([...opening, queued, reply('a2', 'q', text('Sure'))])).toEqual([
    'Start',
    'Ready',
    'Also this',
    'Sure',
  ]);
});

it('takes the order of the file where links are missing, and survives a loop', async () => {
  const streamed = [
    { type: 'system', subtype: 'init' },
    user(undefined, undefined, 'A'),
    reply(undefined, undefined, text('B')),
  ];
  expect(await said(streamed)).toEqual(['A', 'B']);
  expect(await said([...opening, user('u2', 'lost', 'C')])).toEqual(['Start', 'Ready', 'C']);
  expect(await said([user('u', 'a', 'A'), reply('a', 'u', text('B'))])).toEqual(['A', 'B']);
});

it('reads a log that is being written, even if it stops inside a character, and says so', async () => {
  const bytes = Buffer.from(`${jsonLines(opening)}{"type":"user","message":{"content":"世`);
  const { request, notes } = await read(bytes.subarray(0, -1));
  expect(request.messages).toHaveLength(2);
  expect(notes).toEqual([expect.stringMatching(/^An unfinished record was left out \(line 3,/)]);
});

it('names the line of a damaged row, and of a malformed block', async () => {
  await expect(read(`${jsonLines(opening)}{"type":"us\n${jsonLines(opening)}`)).rejects.toThrow(/^line 3, /);
  await expect(
    read(jsonLines([{ type: 'summary' }, opening[0], reply('a', 'u1', { type: 'tool_use' })])),
  ).rejects.toThrow(/^line 3: /);
});

it('forgives a last line wherever it stops, but not one that is wrong', async () => {
  const line = '{"a":[true,false,null,-1.5e+3],"b":{"c":"x\\u00e9\\"y"}}';
  for (let length = 1; length < line.length; length++) {
    expect((await read(jsonLines(opening) + line.slice(0, length))).notes).toHaveLength(1);
  }
  await expect(read(`${jsonLines(opening)}{"type":"user",}`)).rejects.toThrow(/^line 3, .*comma too many/);
});

it('says so when it leaves out a message that it cannot read', async () => {
  const rows = [...opening, user('u2', 'a1', 'Hi', { type: 'guest' }), user('u3', 'u2', 7), user('u4', 'u3', 'Go on')];
  expect((await read(jsonLines(rows))).notes).toEqual(['Messages of an unknown shape left out: 2.']);
});

it('keeps large integers in arguments', async () => {
  const log = jsonLines([opening[0], reply('a', 'u1', { ...call('x'), input: { row: 1 } })]).replace(
    '"row":1',
    '"row":9007199254740993',
  );
  expect((await read(log)).written[0]).toContain('"row":9007199254740993');
});

it('does not let a later shell command that hangs off the first row replace the session', async () => {
  const session = [...opening, user('u2', 'a1', 'Go on'), reply('a2', 'u2', text('Done'))];
  const command = (parent) => [
    user('b1', parent, '<bash-input>ls</bash-input>'),
    user('b2', 'b1', '<bash-stdout>a</bash-stdout>'),
  ];
  expect(await said([...session, ...command('u1')])).toEqual(['Start', 'Ready', 'Go on', 'Done']);
  expect(await said([...session, ...command('a2')])).toHaveLength(5);
});

it('reads the reminders that attachments were rendered as, once', async () => {
  const attached = (uuid, parentUuid, attachment, content) => ({
    type: 'attachment',
    uuid,
    parentUuid,
    attachment,
    rendered: content && [{ content }],
  });
  const rows = [
    opening[0],
    attached('t1', 'u1', { type: 'date' }, 'It is Monday'),
    attached('t2', 't1', { type: 'hook_success' }),
    attached('t3', 't2', { type: 'queued_command', prompt: 'Hurry' }, [text('The user says: Hurry')]),
    reply('a1', 't3', text('Ready')),
  ];
  expect(await said(rows)).toEqual(['Start+It is Monday+The user says: Hurry', 'Ready']);
});
