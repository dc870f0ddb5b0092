import { expect, it } from 'vitest';
import { read } from './read-text.ts';

const tool_calls = [{ id: 'c1', type: 'function', function: { name: 'bash', arguments: '{"command":"ls"}' } }];
const messages = [
  { role: 'system', content: 'Fix bugs.' },
  { role: 'user', content: 'The task' },
  { role: 'assistant', content: 'Listing', tool_calls },
  { role: 'tool', tool_call_id: 'c1', content: 'a.py' },
];
const exit = { role: 'exit', content: 'diff --git', extra: { exit_status: 'Submitted' } };
const mini = (recorded) =>
  JSON.stringify({
    info: { config: { model: { model_name: 'openai/gpt-5' } } },
    messages: [...recorded, exit],
    trajectory_format: 'mini-swe-agent-1.1',
  });

it("reads SWE-agent's history without its own fields", async () => {
  const history = [
    { ...messages[0], agent: 'main', message_type: 'system_prompt' },
    { ...messages[1], agent: 'main', tool_calls: null },
    { role: 'user', content: 'For another', agent: 'reviewer' },
    { ...messages[2], agent: 'main', thought: 'Listing', action: 'ls' },
    { role: 'tool', content: 'a.py', agent: 'main', tool_call_ids: ['c1'] },
  ];
  const replay_config = JSON.stringify({ agent: { model: { name: 'gpt-4o' } } });
  const { kind, request, notes } = await read(JSON.stringify({ trajectory: [], history, replay_config }));
  expect([kind, request]).toEqual(['SWE-agent trajectory', { model: 'gpt-4o', messages }]);
  expect(notes).toEqual(['Subagent messages left out: 1.']);
});

it("reads mini-swe-agent's messages without the exit, and takes their times", async () => {
  const recorded = messages.map((message, i) => (i < 2 ? message : { ...message, extra: { timestamp: 1.7e9 + i } }));
  const { kind, request, times } = await read(mini(recorded));
  expect([kind, request]).toEqual(['mini-swe-agent trajectory', { model: 'openai/gpt-5', messages }]);
  expect(times.map((time) => time - 1.7e12)).toEqual([2000, 2000, 2000, 3000]);
});

it('reads a run of mini-swe-agent on the Responses API', async () => {
  const output = [
    { type: 'reasoning', id: 'r1', summary: [] },
    { type: 'function_call', call_id: 'c1', name: 'bash', arguments: '{}' },
  ];
  const result = { type: 'function_call_output', call_id: 'c1', output: 'a.py' };
  const { request } = await read(mini([messages[1], { object: 'response', output }, { ...result, extra: {} }]));
  expect(request.input).toEqual([messages[1], ...output, result]);
});
