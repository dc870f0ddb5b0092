import { expect, it } from 'vitest';
import { compact, recall, reduce } from '../../src/index.ts';
import { exchange } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { referenceIn, splitLedger } from '../support/markers.ts';
import { sample, source } from '../support/texts.ts';
import { chat, later, resultOf } from './shown.ts';

const STUB = 'File unchanged since last read.';
const file = sample(source, 80);
const read = (id, output) => exchange(id, 'read', { path: 'a.ts' }, output);
const options = { budget: 6000, counter: 'o200k' };

it('leaves a stub alone while the read that it points to is shown', () => {
  const request = chat(read('a', file), later(2), read('b', STUB));
  expect(compact(request, options).body).toBe(request);
});

it('gives a stub the text that a cut took, and recalls that text once the stub has aged', () => {
  const history = chat(read('a', file), work(30), read('b', STUB));
  const filled = compact(history, options);
  expect(resultOf(filled, 'a')).toBeUndefined();
  expect(resultOf(filled, 'b')).toContain(`${STUB}\n${file}`);

  const more = chat(later(12)).messages.slice(1);
  const aged = resultOf(reduce({ ...filled.body, messages: [...filled.body.messages, ...more] }), 'b');
  expect(splitLedger(aged).own).not.toContain(file);
  expect(recall(history, referenceIn(aged)).text).toBe(file);
});
