import { expect, it } from 'vitest';
import { compact } from '../../src/index.ts';
import { assistant, call, result, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { japanese, log, sample } from '../support/texts.ts';
import { requestsOf, saidBy } from '../support/wire.ts';

it.each(['gpt-4o', 'claude-opus-5-5'])(
  'fits a chat whose answers cost far more than its questions, for %s',
  (model) => {
    const turns = times(200, (i) => [user(`質問${i}`), assistant(sample(japanese, 9, i).replaceAll('。', '、'))]);
    const requests = requestsOf(render('openai-chat', [turns, user('最後')], { model }));
    expect(requests.filter((request) => !compact(request, { budget: 4000 }).report.fits)).toEqual([]);
  },
);

it('fits when output is fed back and user text comes beside every result', () => {
  const step = (i) => [
    assistant(call(`c${i}`, 'shell', { command: `make ${i}` })),
    user(
      result(`c${i}`, sample(log, 12, i)),
      `<reminder>Step ${i}: keep the list of tasks up to date as you go on.</reminder>`,
    ),
  ];
  const { messages, ...head } = render('anthropic', [user('Build it all.'), times(200, step)]);
  let history = [messages[0]];
  for (let at = 1; at < messages.length; at += 2) {
    const { body, report } = compact(
      { ...head, messages: [...history, ...messages.slice(at, at + 2)] },
      { budget: 3000 },
    );
    expect([at, report.fits, saidBy('user', 'anthropic', body)[0]]).toEqual([at, true, 'Build it all.']);
    history = body.messages;
  }
});
