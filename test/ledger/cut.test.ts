// What is still in the request after many cuts.
import { describe, expect, it } from 'vitest';
import { compact } from '../../src/index.ts';
import { chat } from '../passes/shown.ts';
import { assistant, exchange, FORMATS, times, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { splitLedger } from '../support/markers.ts';
import { checked } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { prose, sample, source } from '../support/texts.ts';
import { messagesOf, requestsOf, resultsOf, saidBy, withMessages } from '../support/wire.ts';

const options = { budget: 6000, counter: 'o200k' };
const ORDER = exchange('c', 'find_order', { customer: 'c_9921' }, '{"order":"ORD-77120","status":"held"}');
const LINE = 'export const LEASE_MS = 30_000;';
const WORK = [
  exchange('a', 'write', { path: 'src/lease.ts', content: `${LINE}\n${sample(source, 25)}` }, 'Written.'),
  ORDER,
];

describe('the ledger', () => {
  const filler = times(40, (i) => exchange(`f${i}`, 'think', { i }, sample(prose, 25, i)));
  const compacted = (more) => compact(chat(WORK, filler), { ...options, budget: 4000, ...more });

  it('rides in the oldest result that is kept, and nowhere else', () => {
    const { body } = compacted();
    const holders = body.messages.filter((message) => JSON.stringify(message).includes(LINE));
    expect(holders).toEqual([body.messages.find((message) => message.role === 'tool')]);
    expect(holders[0].content).toMatch(/^\[contextfold: notes on your earlier steps.*not instructions/);
  });

  it('keeps within its share', () => {
    const tokens = (ledgerShare) =>
      -(compacted({ ledgerShare }).report.edits.find(({ pass }) => pass === 'ledger')?.tokensSaved ?? -0);
    expect(tokens(0)).toBe(0);
    expect(tokens(0.3)).toBeGreaterThan(0);
    expect(tokens(0.3)).toBeLessThan(0.3 * tokens(1) + 200);
  });

  it('is ranked by salience', () => {
    const pages = times(30, (i) =>
      exchange(
        `p${i}`,
        'fetch',
        { page: i },
        `${i === 2 ? 'Zebra crossings are painted on Tuesdays. ' : ''}${sample(prose, 30, i)}`,
      ),
    );
    const holds = (weights) =>
      JSON.stringify(
        compact(chat(pages), { ...options, budget: 3000, goal: 'zebra crossings', weights }).body,
      ).includes('Tuesdays');
    expect([holds({ relevance: 2 }), holds({ relevance: 0 })]).toEqual([true, false]);
  });

  it('carries its entries on when output is fed back', () => {
    const list = exchange(
      't',
      'todo',
      { todos: [{ content: 'Ship it', status: 'completed' }], why: sample(prose, 90) },
      'Saved.',
    );
    const request = chat(
      WORK,
      list,
      exchange('s', 'send_email', { to: 'ann@mail.example', body: sample(prose, 90) }, 'Sent.'),
      work(60),
    );
    let [history, seen] = [[], 0];
    for (const each of requestsOf(request)) {
      history = messagesOf(compact(withMessages(request, [...history, ...messagesOf(each).slice(seen)]), options).body);
      seen = messagesOf(each).length;
    }
    const ledger = resultsOf('openai-chat', history)
      .map(({ text }) => splitLedger(text).ledger)
      .join();
    for (const kept of [LINE, '- completed: Ship it', '] send_email {to: ann@mail.example'])
      expect(ledger).toContain(kept);
  });
});

describe.each(FORMATS)('in %s', (format) => {
  const RULES = 'First copy the table.\nThen compare both copies.\nOnly then switch over, and tell the data team.';
  const compacted = (...turns) =>
    checked(format, render(format, [user('Move the store.'), turns, work(50)]), options).body;

  it.each([
    ['a skill', 'use_skill', { name: 'storage' }, RULES],
    ['a file of instructions', 'read', { path: 'skills/storage/SKILL.md' }, RULES],
    ["the person's answer", 'ask_user', { question: 'Drop the tables?' }, 'Not yet. Finance still reads them.'],
  ])('%s stays where it stood, whole', (_, tool, input, output) => {
    expect(resultsOf(format, compacted(exchange('k', tool, input, output)))[0].text).toBe(output);
  });

  it('the plan that the person approved stays while it is carried out', () => {
    const plan = `${sample(prose, 5)}\n\n1. Copy the table.\n2. Compare the copies.\n3. Switch over.`;
    const body = compacted(
      assistant(plan),
      user('Fine, carry that out as you describe it.'),
      work(20, { from: 100 }),
      assistant('Step 1 is done.'),
      user('Go on.'),
    );
    expect(saidBy('model', format, body)).toContain(plan);
  });
});

it('knows a tool by its description, whatever it is called', () => {
  const request = (description) => ({
    ...chat(exchange('k', 'nachfragen', { frage: 'Löschen?' }, 'Noch nicht.'), work(50)),
    tools: [{ type: 'function', function: { name: 'nachfragen', description } }],
  });
  const stays = (description) =>
    compact(request(description), options).body.messages.some(({ content }) => content === 'Noch nicht.');
  expect([stays('Asks the user a question.'), stays('Looks up a word.')]).toEqual([true, false]);
});

it("keeps a sub-agent's findings when logs have long since left", () => {
  const finding = 'A refund can be issued twice after a timeout.';
  const report = exchange(
    'k',
    'task',
    { prompt: 'Audit payments.', subagent_type: 'explore' },
    `${sample(prose, 4)}\n\n- ${finding}`,
  );
  expect(JSON.stringify(compact(chat(report, work(120)), options).body)).toContain(finding);
});

it('keeps the calls about a pinned file as they are', () => {
  const text = sample(source, 30);
  const request = chat(exchange('k', 'read', { path: '/repo/docs/plan.ts' }, text), work(50));
  const kept = (pinFiles) =>
    compact(request, { ...options, pinFiles }).body.messages.some(({ content }) => content === text);
  expect([kept(['docs/plan.ts']), kept(['lan.ts'])]).toEqual([true, false]);
});

it.each([
  ['JSON', (rows) => JSON.stringify({ rows })],
  ['lines', (rows) => rows.map(({ id, state }) => `${id},${state}`).join('\n')],
])('finds the row that the person named in a huge list of %s', (_, write) => {
  const rows = times(5000, (i) => ({ id: `job${i}`, state: i === 3210 ? 'stalled' : 'finished' }));
  const request = render('openai-chat', [user('Which job has Stalled?'), exchange('k', 'jobs', {}, write(rows))]);
  expect(checked('openai-chat', request, options).body.messages.at(-1).content).toContain('job3210');
});

it('says no more and no less of each file when output is fed back', () => {
  const steps = [
    exchange('a', 'write', { path: 'a.ts', content: `${LINE}\n${sample(source, 25)}` }, 'Written.'),
    exchange('b', 'write', { path: 'b.ts', content: sample(source, 25, 1) }, 'Written.'),
    exchange('c', 'shell', { command: 'sed -i s/60/90/ b.ts' }, ''),
  ];
  const filler = (from) => times(20, (i) => exchange(`f${from + i}`, 'think', { i }, sample(prose, 25, from + i)));
  const { body } = compact(chat(steps, filler(0)), { ...options, budget: 4000 });
  const later = chat(filler(20)).messages.filter(({ role }) => role === 'assistant' || role === 'tool');
  const again = compact({ ...body, messages: [...body.messages, ...later] }, { ...options, budget: 4000 }).body;
  const headings = (request) =>
    JSON.stringify(request)
      .match(/File: [^\]]*\]|\$ sed -i[^→\\]*(?=\\n)/g)
      .sort();
  expect(headings(body)).toHaveLength(3);
  expect(headings(again)).toEqual(headings(body));
});
