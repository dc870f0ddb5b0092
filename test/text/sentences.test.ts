import { expect, it } from 'vitest';
import { eachSentence, sentencesOf } from '../../src/text/sentences.ts';

it.each([
  ['Ask Dr. Okafor for 2.5 mg. Why?', ['Ask Dr. Okafor for 2.5 mg.', 'Why?']],
  ['好的。行！\r\n\nठीक है। हाँ ', ['好的。', '行！', 'ठीक है।', 'हाँ']],
  ['Steps:\n1. Mix it. It takes 2. Wait.', ['Steps:', '1. Mix it.', 'It takes 2.', 'Wait.']],
])('splits %j', (text, sentences) => {
  expect(sentencesOf(text)).toEqual(sentences);
  for (const { text: sentence, end } of eachSentence(text)) expect(text.slice(0, end).endsWith(sentence)).toBe(true);
});
