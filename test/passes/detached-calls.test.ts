import { expect, it } from 'vitest';
import { compact } from '../../src/index.ts';
import { times } from '../support/conversation.ts';
import { log, sample } from '../support/texts.ts';

const step = (turn, n) => [
  { type: 'function_call', id: `fc_${turn}_${n}`, call_id: `c${turn}_${n}`, name: 'shell', arguments: '{}' },
  { type: 'function_call_output', call_id: `c${turn}_${n}`, output: sample(log, 15, 10 * turn + n) },
];
const input = [
  { role: 'user', content: 'Check every service.' },
  ...times(4, (turn) => [{ type: 'reasoning', id: `rs_${turn}`, summary: [] }, times(9, (n) => step(turn, n))]).flat(3),
];

it('never sends the id of a call whose reasoning has left, when parallel calls are listed one by one', () => {
  let detached = 0;
  for (let length = 10; length <= input.length; length++) {
    if (input[length - 1].type !== 'function_call_output') continue;
    const sent = compact({ model: 'gpt-5.4', input: input.slice(0, length) }, { budget: 2500 }).body.input;
    const calls = sent.filter((item) => item.type === 'function_call');
    const reasoning = sent.filter((item) => item.type === 'reasoning').map((item) => item.id);
    for (const { id } of calls) if (id) expect(reasoning).toContain(`rs_${id.split('_')[1]}`);
    detached += calls.filter((call) => !call.id).length;
  }
  expect(detached).toBeGreaterThan(0);
});
