import { expect, it } from 'vitest';
import { progressLine } from '../../src/cli/progress.ts';

function writtenAt(times: number[], isTTY: boolean) {
  const written = [];
  let time = 0;
  const progress = progressLine({ isTTY, columns: 12, write: (text) => written.push(text) > 0 }, () => time);
  for (time of times) progress.show(`at ${time} of a long run`);
  progress.clear();
  return written;
}

it('says nothing during a short run', () => {
  expect(writtenAt([10, 150], true)).toEqual([]);
});

it('keeps one line on a terminal, no wider than it, and clears it', () => {
  expect(writtenAt([250, 300, 500], true)).toEqual(['\r\u001b[Kat 250 of a', '\r\u001b[Kat 500 of a', '\r\u001b[K']);
});

it('gives a log a plain line every few seconds', () => {
  expect(writtenAt([250, 3000, 4000, 6500], false)).toEqual(['at 3000 of a long run\n', 'at 6500 of a long run\n']);
});
