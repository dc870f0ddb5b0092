// The checks would be worth nothing if they could not fail, so each is shown a compactor that cheats.
import { describe, expect, it } from 'vitest';
import { assistant, exchange, FORMATS, thinking, user } from './conversation.ts';
import { infidelities } from './faithful.ts';
import { render } from './render.ts';
import { violations } from './validate.ts';
import { messagesOf } from './wire.ts';

describe.each(FORMATS)('in %s', (format) => {
  const turns = [
    user('Fix it.'),
    exchange('a', 'bash', { command: 'make' }, 'one\ntwo'),
    assistant('Fixed.'),
    user('Thanks.'),
  ];
  const history = render(format, turns, { bare: true });
  const all = [...history.keys()];
  const without = (...gone) => all.filter((at) => !gone.includes(at));
  const only = (kept) => kept.map((at) => history[at]);
  const replaced = (from, to) => JSON.parse(JSON.stringify(history).replace(from, to));

  it('the rules notice half of a pair, of a call or of a character', () => {
    expect(violations(format, history)).toEqual([]);
    expect(violations(format, only(without(1)))).toContain('a result has no call');
    expect(violations(format, only([0, 1, 4]))).toContain('a call has no result');
    expect(violations(format, replaced('two', '\\ud83d'))).toContain('half of a surrogate pair');
  });

  it.each([
    ['Fix it.', 'Fix.', 'user or system text was reworded'],
    ['make', 'ma', 'a call was edited'],
    ['Fixed.', 'Done.', 'assistant text is not the opening of the original'],
    ['\\ntwo', '', 'a result was shortened without a marker'],
    ['two', 'too\\n[contextfold: Excerpt; ref m2 #aaaa]', 'a kept line is not exact: too'],
    ['two', '[contextfold: Excerpt; ref m1 #aaaa]', 'a reference does not recall its original'],
    ['one\\ntwo', '[contextfold: the result 1 back]', 'a back-reference does not lead to its text'],
  ])('the comparison notices %j becoming %j', (from, to, fault) => {
    expect(infidelities(format, history, replaced(from, to), all)).toContain(fault);
  });

  it('the comparison notices a request or an answer that is missing', () => {
    const faultsWithout = (...gone) => infidelities(format, history, only(without(...gone)), without(...gone));
    expect(faultsWithout(1, 2)).toEqual([]);
    expect(faultsWithout(0)).toContain('the first or the live request left');
    expect(faultsWithout(3)).toContain('a request stayed without its answer');
  });
});

it('the rules notice reasoning and its item apart', () => {
  const items = messagesOf(
    render('openai-responses', [user('Go.'), assistant(thinking('Hm.'), 'Done.'), user('More.')]),
  );
  expect(violations('openai-responses', items.toSpliced(1, 1))).toEqual(['an item lacks its reasoning']);
  expect(violations('openai-responses', items.toSpliced(2, 1))).toEqual(['reasoning lacks its following item']);
});
