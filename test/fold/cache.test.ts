import { afterEach, expect, it, vi } from 'vitest';
import { cachedBytes } from '../../src/fold/cache.ts';
import { createJob } from '../../src/fold/job.ts';
import { compact, setCacheSize } from '../../src/index.ts';
import { upTo, work } from './work.ts';

vi.mock('../../src/fold/job.ts', { spy: true });
afterEach(() => vi.clearAllMocks());

/** Compacts, and says whether that began from an earlier request, whose measured texts it then has. */
const known = new WeakSet();
function isResumed(request) {
  compact(request, { budget: 4000 });
  const [first] = createJob.mock.results.at(-1).value.texts;
  const wasKnown = known.has(first);
  known.add(first);
  return wasKnown;
}

const conversations = Array.from({ length: 10 }, (_, at) => work(30, { lines: 10 + at }));

it('keeps nothing at a size of 0', () => {
  setCacheSize(0);
  expect([1, 2].map(() => isResumed(conversations[0]))).toEqual([false, false]);
  expect(cachedBytes()).toBe(0);
});

it('resumes every conversation that it has room for', () => {
  setCacheSize(20e6);
  for (const each of conversations) isResumed(upTo(each, 21));
  expect(conversations.every(isResumed)).toBe(true);
});

it('still resumes many when there is room for only most of those that take turns', () => {
  setCacheSize(4.5e6);
  const rounds = Array.from({ length: 20 }, (_, round) =>
    conversations.map((each) => isResumed(upTo(each, 23 + 2 * round))),
  );
  const resumed = rounds.flat().filter(Boolean).length;
  expect(cachedBytes()).toBeLessThanOrEqual(4.5e6 / 2);
  expect(resumed).toBeGreaterThan(60);
  expect(resumed).toBeLessThan(190);
});

it('keeps a conversation that is larger than itself until another one comes, and loses no other for it', () => {
  setCacheSize(1e6);
  const [small, large] = [conversations[0], work(200)];
  expect([small, upTo(large, 399), large, small, large].map(isResumed)).toEqual([false, false, true, true, false]);
});

it.each([-1, Number.NaN, '1'])('refuses a size of %j', (size) =>
  expect(() => setCacheSize(size)).toThrow(expect.objectContaining({ code: 'invalid_option' })),
);
