import { describe, expect, it } from 'vitest';
import { clearCache } from '../../src/fold/cache.ts';
import { compact } from '../../src/index.ts';
import { compact as compactLite } from '../../src/lite.ts';
import { assistant, exchange, FORMATS, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { prose, sample } from '../support/texts.ts';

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
  'Finnish, which has no cue words': {
    lasting: ['Älä koskaan käytä lyhenteitä.', 'Tyttäreni ei siedä pähkinöitä.'],
    fact: 'Vara-avain on sinisen kukkaruukun alla.',
    question: 'Missä vara-avain on?',
    filler: (i) => `Joen rannalla oli mukava kävellä, kierros ${i}.`,
    padding: 3,
  },
  Chinese: {
    lasting: ['以后请都用简体中文回答。', '我对海鲜过敏。'],
    fact: '备用钥匙放在蓝色花盆下面。',
    question: '备用钥匙在哪里？',
    filler: (i) => `今天沿着河边散步很舒服，第${i}圈。`,
  },
};
const options = { budget: 3000 };
const turn = ({ filler }, i, said = filler(i)) => [user(said), assistant(times(3, (n) => filler(3 * i + n)).join(' '))];
const padded = (words, sentence) => `${times(words.padding ?? 14, words.filler).join(' ')} ${sentence}`;
const turnsIn = (words) => [
  times(5, (i) => turn(words, i)),
  words.lasting.map((sentence, i) => turn(words, 5 + i, padded(words, sentence))),
  times(5, (i) => turn(words, 7 + i)),
  turn(words, 12, `${words.fact} ${times(3, words.filler).join(' ')}`),
  times(85, (i) => turn(words, 13 + i)),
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
      expect(content).toContain(`m24 user: ${words.fact}`);
      expect(report.recalled).toContain(24);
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
});

it("in an agent's work, brings turns back for a question but not for a statement", () => {
  const work = times(50, (i) => exchange(`c${i}`, 'shell', { command: `make part${i}` }, `built part ${i}`));
  const after = (said) =>
    compact(render('openai-chat', [turnsIn(English), work, assistant('Built.'), user(said)]), {
      budget: 4000,
    }).body.messages.at(-1).content;
  expect(after(English.question)).toContain(English.fact);
  expect(after('Fetch the spare key from the blue flowerpot.')).not.toContain(English.fact);
});

const textOf = ({ messages }) => messages.map(({ content }) => content).join('\n');
const chatter = (count, from = 0) => times(count, (i) => turn(English, from + i));

it('keeps a rule and the turn after it in place where nothing may be quoted', () => {
  const said = ['Always give prices in euros.', 'Or rather in crowns.'];
  const request = render('openai-chat', [
    chatter(3),
    said.map((each) => turn(English, 0, each)),
    chatter(120, 3),
    user('Hi'),
  ]);
  const { body } = compact(request, { ...options, recall: false });
  expect(body.messages.map(({ content }) => content.split('\n')[0])).toEqual(expect.arrayContaining(said));
});

it.each([
  ['a name', (content) => ({ role: 'user', name: 'Odile', content }), 'user (Odile): '],
  ['a prefix', (content) => ({ role: 'user', content: `Odile: ${content}` }), 'user: Odile: '],
  ['a date', (content) => ({ role: 'user', content: `[3 May, 09:15]\n${content}` }), 'user: [3 May, 09:15]'],
  [
    "a host's timestamp",
    (text) => ({
      role: 'user',
      content: ['<context>2031-05-03</context>', text].map((each) => ({ type: 'text', text: each })),
    }),
    'user: <context>2031-05-03</context>',
  ],
])('quotes a piece of a long message under %s, also once the output is fed back', (_, messageOf, label) => {
  const { messages } = render('openai-chat', [chatter(120), user('Hi')]);
  messages[10] = messageOf(padded(English, 'I start my insulin tomorrow.'));
  const once = compact({ messages }, options).body;
  const more = render('openai-chat', [assistant('Hello'), chatter(80, 200), user('Bye')]).messages;
  for (const body of [once, compact({ messages: [...once.messages, ...more] }, options).body]) {
    const quote = textOf(body)
      .split(/\n(?! {2})/)
      .find((line) => line.includes('insulin tomorrow'));
    expect(quote).toContain(label);
  }
});

it.each([
  ['before', (question, passages) => [`${passages}\n\n${question}`]],
  ['after', (question, passages) => [`${question}\n\n${passages}`]],
  ['in blocks of their own after', (question, passages) => [question, passages.slice(0, 1500), passages.slice(1500)]],
])('lets untagged passages %s a question go before any question does', (_, textsOf) => {
  const questions = times(16, (i) => `What is the rule for ${'abcdefghijklmnop'[i]}-class freight?`);
  const messages = questions.flatMap((question, i) => [
    { role: 'user', content: textsOf(question, sample(prose, 40, i)).map((text) => ({ type: 'text', text })) },
    { role: 'assistant', content: `See section ${i}.` },
  ]);
  const { body, report } = compact([...messages, { role: 'user', content: 'Sum up.' }], { budget: 7000 });
  expect([report.fits, report.tokensBefore > 7000]).toEqual([true, true]);
  const inPlace = body.map(({ content }) => JSON.stringify(content).split('[contextfold: a record')[0]).join();
  for (const question of questions) expect(inPlace).toContain(question);
});

it('keeps the latest turns of a game whose moves repeat, and answers a question that is asked a third time', () => {
  const moves = times(150, (i) =>
    turn(English, i, `I search the ${['cellar', 'attic', 'stable'][i % 3]} very carefully.`),
  );
  const asked = turn(English, 0, English.question);
  const { messages } = render('openai-chat', [
    moves.slice(0, 9),
    [user('Look around.'), assistant(English.fact)],
    asked,
    moves.slice(9, 50),
    asked,
    moves.slice(50),
    user(English.question),
  ]);
  const { body, report } = compact(messages, options);
  expect(report.sources.slice(-20)).toEqual(times(20, (i) => messages.length - 20 + i));
  expect(body.at(-1).content).toContain(English.fact);
});
