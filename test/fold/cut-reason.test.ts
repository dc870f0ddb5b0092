import { expect, it } from 'vitest';
import { cutReason } from '../../src/fold/cut-reason.ts';

const pricing = { read: 0.05, write: 2, leastHistory: 120_000 };
const PAYS = { history: 150_000, left: 30_000, price: 60_000, reads: 90_000, credit: 70_000 };

it.each([
  ['cost', 'once the reads outweigh the cut', {}],
  [undefined, 'for a short history, whatever its reads', { history: 119_000, reads: 1e9 }],
  [undefined, 'while the reads are less than the price', { reads: 59_000 }],
  [undefined, 'while ending here would be too great a loss', { credit: 59_000 }],
  [undefined, 'where prices are not weighed', { isCold: true }, { pricing: undefined }],
  ['cold', 'at a cold cache, with no reads at all', { history: 50_000, reads: 0, credit: 0, isCold: true }],
  [undefined, 'at a cold cache, if little would leave', { history: 39_000, isCold: true }],
  ['window', 'for a history that does not fit', { reads: 0 }, { longest: 149_999, pricing: undefined }],
  [undefined, 'for one that just fits', { reads: 0 }, { longest: 150_000 }],
  ['asked', 'on request', { history: 1000, isAsked: true }, { pricing: undefined }],
])('gives %s %s', (reason, _, sizes, limits) =>
  expect(cutReason({ ...PAYS, ...sizes }, { longest: 800_000, pricing, ...limits })).toBe(reason),
);
