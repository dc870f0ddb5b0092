import { describe, expect, test } from 'vitest';
import { HISTORY, instance, localProvider, requestOf } from './remembering.ts';

const tooLarge = () => new Response('Request Entity Too Large', { status: 413 });
const options = { budget: 100_000, summarise: false };
const LIMIT = JSON.stringify(requestOf(61)).length - 100;
const strictProvider = () => localProvider({ refuse: ({ text }) => text.length > LIMIT && tooLarge() });

test.each([100_000, 'auto'])(
  'at a budget of %s, a limit that one instance learns spares the next a refusal',
  async (budget) => {
    const [provider, state] = [strictProvider(), new Map()];
    const recoveries = [];
    for (const length of [61, 63])
      recoveries.push((await instance(provider, { ...options, budget, state })(requestOf(length))).recovered);
    expect(recoveries).toEqual(['overflow', undefined]);
  },
);

test('where the system text keeps changing, a limit holds from the second refusal on', async () => {
  const post = instance(strictProvider(), options);
  const recoveries = [];
  for (const length of [61, 63, 65])
    recoveries.push((await post(requestOf(length, { system: `Item ${length}.` }))).recovered);
  expect(recoveries).toEqual(['overflow', 'overflow', undefined]);
});

const greeting = [
  { role: 'user', content: 'Hi' },
  { role: 'assistant', content: 'How can I help?' },
];
const paste = { role: 'user', content: JSON.stringify(HISTORY.slice(0, 21)) };

test.each([
  ['another end user', requestOf(61, { metadata: { user_id: 'a' } }), requestOf(63, { metadata: { user_id: 'b' } })],
  ['another system text', requestOf(61, { system: 'For Ada.' }), requestOf(63, { system: 'For Bob.' })],
  ['another model', requestOf(61), requestOf(63, { model: 'claude-opus-5-5' })],
  ['another beginning', requestOf(61), requestOf(0, { messages: HISTORY.slice(0, 63).with(0, greeting[0]) })],
  [
    'only the greeting in common',
    requestOf(0, { messages: [...greeting, paste] }),
    requestOf(0, { messages: [...greeting, ...HISTORY.slice(0, 63)] }),
  ],
])("one conversation's refusal does not shrink one with %s", async (_, refused, other) => {
  const provider = localProvider({ refuse: () => provider.replies.length === 1 && tooLarge() });
  const post = instance(provider, options);
  await post(refused);
  expect(await post(other)).toMatchObject({ budget: options.budget, cuts: [] });
});

describe('a client with a sliding window', () => {
  const windowAt = (by, pinned, fields) =>
    requestOf(0, { messages: [...HISTORY.slice(0, pinned), ...HISTORY.slice(pinned + by, 81 + by)], ...fields });

  test.each([
    ['keeps its task', 1, () => ({}), 1],
    ['keeps its first steps', 5, () => ({}), 1],
    ['changes its system text too', 1, (by) => ({ system: `Item ${by}.` }), 2],
  ])('that %s is not refused again and again', async (_, pinned, fields, refusals) => {
    const post = instance(strictProvider(), options);
    const recoveries = [];
    // By the end, nothing is left of the window that was refused.
    for (let by = 0; by < 100; by += 4) recoveries.push((await post(windowAt(by, pinned, fields(by)))).recovered);
    expect(recoveries.filter(Boolean)).toHaveLength(refusals);
  });

  test.each([
    ['another end user', windowAt(2, 1, { metadata: { user_id: 'b' } })],
    ['another system text', windowAt(2, 1, { system: 'For Bob.' })],
    ['only its task and last steps', requestOf(0, { messages: [HISTORY[0], ...HISTORY.slice(75, 83)] })],
  ])('passes no limit on to a request with %s', async (_, other) => {
    const provider = localProvider({ refuse: () => provider.replies.length === 1 && tooLarge() });
    const post = instance(provider, options);
    await post(windowAt(0, 1));
    expect(await post(other)).toMatchObject({ budget: options.budget });
  });
});
