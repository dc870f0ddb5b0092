import { describe, expect, it } from 'vitest';
import { reduce } from '../../src/index.ts';
import { assistant, exchange, image, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { log, numbered, prose, sample } from '../support/texts.ts';
import { byAge, chat, later, passesOf, resultOf } from './shown.ts';

const run = (id, text, options) => exchange(id, 'shell', { command: `make ${id}` }, text, options);

describe('ageing', () => {
  const output = `${sample(log, 200)}\nError: disk quota exceeded\n${sample(log, 200, 1)}\nTests: 1 failed, 8 passed`;
  const aged = (turns) => resultOf(byAge(chat(run('a', output), later(turns))), 'a');

  it('steps a result down from whole to an excerpt to one line, and then lets it leave', () => {
    expect(aged(1)).toBe(output);
    expect(aged(3)).toMatch(/Error: disk quota exceeded\n[\s\S]*Tests: 1 failed, 8 passed\n\[contextfold: Excerpt/);
    expect(aged(10)).toMatch(/^Tests: 1 failed, 8 passed\n\[contextfold: Output omitted[^\n]*$/);
    expect(aged(42)).toBeUndefined();
  });

  it('accounts for every line of an excerpt', () => {
    const lines = aged(3).split('\n').slice(0, -1);
    const sizes = lines.map((line) => Number(/^\[… (\d+) lines? omitted …\]$/.exec(line)?.[1] ?? 1));
    expect(sizes.reduce((sum, size) => sum + size)).toBe(output.split('\n').length);
  });
});

describe('repetitive tools', () => {
  const polls = (count) => chat(times(count, (i) => exchange(`p${i}`, 'poll', { i }, sample(log, 80, i))));

  it('takes all but the last three results of a tool called six times straight to one line', () => {
    const outcome = byAge(polls(6));
    expect(passesOf(outcome)).toContain('repetitive-tools');
    expect(times(6, (i) => resultOf(outcome, `p${i}`).includes('Output omitted'))).toEqual([
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  it('leaves a tool called five times to ageing', () => {
    expect(passesOf(byAge(polls(5)))).toEqual(['ageing']);
  });
});

describe('superseded lines', () => {
  const file = sample(numbered, 60).split('\n');
  const renumbered = file.slice(10, 50).map((line, i) => line.replace(/\d+/, String(i + 14)));
  const twoReads = (second, options) =>
    byAge(chat(run('a', file.join('\n')), run('b', second.join('\n'), options), later(3)), {
      disable: ['ageing', 'ledger'],
    });

  it('takes from the older copy the lines that a later one repeats, whatever their numbers', () => {
    const outcome = twoReads(renumbered);
    expect(resultOf(outcome, 'b')).toBe(renumbered.join('\n'));
    expect(resultOf(outcome, 'a').split('\n').slice(0, -1)).toEqual([
      ...file.slice(0, 10),
      '[… 40 lines repeated in a later result …]',
      ...file.slice(50),
    ]);
  });

  it('keeps lines whose indentation has changed', () => {
    expect(passesOf(twoReads(renumbered.map((line) => line.replace('  let', '    let'))))).toEqual([]);
  });
});

describe('old narration', () => {
  const openingOf = (reply) =>
    byAge(chat(assistant(reply), user('Go on.'), later(3))).body.messages.find(
      (message) => message.role === 'assistant',
    ).content;
  const rest = sample(prose, 60).replaceAll('.', ',');
  const first = 'The import fails because the lease ends before the job does.';

  it.each([
    ['a sentence', `${first} ${rest}`, first],
    ['a sentence, not at the number of a list', `${first}\n\nWhy:\n\n1. ${rest}`, first],
    ['a sentence, not at a heading', `${first}\n\n## The fix\n\n${rest}`, first],
    ['the line before a code block', `${first}\n\`\`\`ts\n${'run();\n'.repeat(200)}\`\`\``, first],
    ['a short lead-in to a code block', `Here it is:\n\`\`\`ts\n${'run();\n'.repeat(200)}\`\`\``, 'Here it is:'],
    ['a Japanese sentence', `${'あ'.repeat(60)}。${'い'.repeat(900)}`, `${'あ'.repeat(60)}。`],
  ])('ends an opening at %s, with no marker', (_, reply, opening) => {
    expect(openingOf(reply)).toBe(opening);
  });
});

describe('repeated messages', () => {
  const said = (outcome) => outcome.body.messages.map((message) => message.content);

  it('drops an assistant message that the next one repeats, and never a second "yes"', () => {
    const outcome = byAge(chat(assistant('Shall I?'), assistant('Shall I?'), user('yes'), user('yes')));
    expect(said(outcome)).toEqual(['Fix the nightly import.', 'Shall I?', 'yes', 'yes']);
  });

  it('keeps only the latest notice of a kind that the caller names', () => {
    const notice = (i) => `<status>${sample(prose, 8, i)}`;
    const request = chat(times(3, (i) => [exchange(`c${i}`, 'ls', {}, 'ok'), user(notice(i))]));
    expect(byAge(request).body).toBe(request);
    const notices = said(byAge(request, { notices: ['<status>'] })).filter((text) => text?.startsWith('<status>'));
    expect(notices).toEqual([notice(2)]);
  });
});

describe('whitespace', () => {
  const tidied = (text) => resultOf(byAge(chat(run('a', text), later(3))), 'a');

  it('takes trailing spaces and runs of blank lines from an old log', () => {
    expect(tidied('building   \n \n \n \nlinking  \ndone')).toBe('building\n\nlinking\ndone');
  });

  it('leaves code, indented lines and rows with empty cells', () => {
    for (const text of ['if (a) {  \n \n \n \n  b();  \n}', 'top:\n  inner: 1   \nname\t\t\nend'])
      expect(tidied(text)).toBe(text);
  });
});

describe('old media', () => {
  it('replaces an old attachment with a marker, and keeps those of the first and the live request', () => {
    const turns = times(3, (i) => [user(`Look at picture ${i}.`, image()), assistant('I see it.')]);
    const { body } = reduce(render('anthropic', [turns, user('And this one?', image())]));
    const attachments = body.messages.filter(({ role }) => role === 'user').map(({ content }) => content.at(-1));
    expect(attachments.map((block) => block.type)).toEqual(['image', 'text', 'text', 'image']);
    expect(attachments[1].text).toMatch(/^\[contextfold: 1 image omitted; ref m2/);
  });
});
