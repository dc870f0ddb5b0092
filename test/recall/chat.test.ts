import { describe, expect, it } from 'vitest';
import { clearCache } from '../../src/fold/cache.ts';
import { compact } from '../../src/index.ts';
import { compact as compactLite } from '../../src/lite.ts';
import { assistant, exchange, FORMATS, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';

const LANGUAGES = {
  English: {
    lasting: ['Always give prices in euros.', 'I am allergic to shellfish.'],
    fact: 'We left the spare key under the blue flowerpot.',
    question: 'Where did we leave the spare keys?',
    filler: (i) => `That was a pleasant walk along the river, round ${i}.`,
  },
  German: {
    lasting: ['Antworte immer in Stichpunkten.', 'Ich habe eine Nussallergie.'],
    fact: 'Der Ersatzschlüssel liegt unter dem blauen Blumentopf.',
    question: 'Wo liegt der Ersatzschlüssel?',
    filler: (i) => `Das war ein schöner Spaziergang am Fluss, Runde ${i}.`,
  },
  Chinese: {
    lasting: ['以后请都用简体中文回答。', '我对海鲜过敏。'],
    fact: '备用钥匙放在蓝色花盆下面。',
    question: '备用钥匙在哪里？',
    filler: (i) => `今天沿着河边散步很舒服，第${i}圈。`,
  },
};
const options = { budget: 2000 };
/** The replies are long, so that a turn with a rule is too dear to stay whole. */
const turn = ({ filler }, i, said = filler(i)) => [user(said), assistant(times(3, (n) => filler(3 * i + n)).join(' '))];
const padded = (words, sentence) => `${times(14, words.filler).join(' ')} ${sentence}`;
const turnsIn = (words) => [
  times(5, (i) => turn(words, i)),
  words.lasting.map((sentence, i) => turn(words, 5 + i, padded(words, sentence))),
  turn(words, 7, words.fact),
  times(90, (i) => turn(words, 8 + i)),
];
const { English } = LANGUAGES;
const asking = (words, format = 'openai-chat') => render(format, [turnsIn(words), user(words.question)]);

describe.each([
  ['compact', compact],
  ['lite', compactLite],
])('%s', (_name, run) => {
  it.each(Object.entries(LANGUAGES))(
    'keeps what lasts and brings back what is asked for, in %s',
    (_language, words) => {
      const { body, report } = run(asking(words), options);
      expect(report.fits).toBe(true);
      for (const sentence of words.lasting) expect(JSON.stringify(body)).toContain(sentence);
      const { content } = body.messages.at(-1);
      expect(content.startsWith(words.question)).toBe(true);
      expect(content).toContain(`m14 user: ${words.fact}`);
      expect(report.recalled).toContain(14);
    },
  );
});

it.each(FORMATS)('quotes within the last message of a %s request', (format) => {
  const { body, report } = compact(asking(English, format), options);
  expect(JSON.stringify(body).split(English.question)[1]).toContain(English.fact);
  expect(report.fits).toBe(true);
});

it('adds nothing with recall: false, or to a message that nothing bears on', () => {
  const off = compact(asking(English), { ...options, recall: false });
  expect([JSON.stringify(off.body).includes(English.fact), off.report.recalled]).toEqual([false, []]);
  const question = 'Who painted Guernica?';
  expect(compact(asking({ ...English, question }), options).body.messages.at(-1).content).toBe(question);
});

it('keeps the quotes until the next cut, so that each request extends the last, with or without the cache', () => {
  const { messages } = render('openai-chat', [
    turnsIn(English),
    times(30, (i) => turn(English, 100 + i, i % 20 ? undefined : English.question)),
  ]);
  let before = [];
  for (let end = 197; end < messages.length; end += 2) {
    const { body, report } = compact(messages.slice(0, end), options);
    if (report.cuts.at(-1) !== end) expect(body.slice(0, before.length)).toEqual(before);
    if (messages[end - 1].content === English.question) expect(JSON.stringify(body)).toContain(English.fact);
    before = body;
  }
  clearCache();
  expect(compact(messages.slice(0, -1), options).body).toEqual(before);
});

it('carries lasting sentences through output that is fed back again and again', () => {
  let { messages } = compact(asking(English), options).body;
  expect(compact(messages, options).body).toBe(messages);
  for (let i = 0; i < 120; i++) {
    const added = [
      { role: 'assistant', content: English.filler(500 + i) },
      { role: 'user', content: English.filler(i) },
    ];
    messages = compact([...messages, ...added], options).body;
  }
  for (const sentence of English.lasting) expect(JSON.stringify(messages).split(sentence)).toHaveLength(2);
  expect(JSON.stringify(messages)).not.toContain(English.fact);
});

it("in an agent's work, brings turns back for a question but not for a statement", () => {
  const work = times(50, (i) => exchange(`c${i}`, 'shell', { command: `make part${i}` }, `built part ${i}`));
  const after = (said) =>
    compact(render('openai-chat', [turnsIn(English), work, assistant('Built.'), user(said)]), {
      budget: 3000,
    }).body.messages.at(-1).content;
  expect(after(English.question)).toContain(English.fact);
  expect(after('Fetch the spare key from the blue flowerpot.')).not.toContain(English.fact);
});
