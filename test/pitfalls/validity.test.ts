import { describe, expect, it } from 'vitest';
import { compact, countRequest } from '../../src/index.ts';
import {
  assistant,
  call,
  exchange,
  FORMATS,
  result,
  serverSearch,
  thinking,
  times,
  user,
} from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { checked, sweep } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { log, prose, sample } from '../support/texts.ts';
import { BindingProvider, violations } from '../support/validate.ts';
import { callsOf, messagesOf, read, requestsOf, resultsOf, saidBy, withMessages } from '../support/wire.ts';

const output = (seed) => sample(log, 40, seed);
const signedStep = (i, options) => [
  assistant(thinking(i % 2 ? '' : sample(prose, 3, i), options), sample(prose, 12, i), call(`t${i}`, 'bash', { i })),
  user(result(`t${i}`, output(i))),
];

describe.each(FORMATS)('in %s', (format) => {
  it('keeps every call with its result, beside user text and through a second compaction', () => {
    const steps = times(6, (i) => [
      assistant(call(`a${i}`, 'bash', { i }), call(`b${i}`, 'grep', { i })),
      user(result(`a${i}`, output(i)), result(`b${i}`, output(i + 50)), i % 2 ? `Also check case ${i}.` : []),
    ]);
    const outcomes = sweep(format, render(format, [user('Fix it.'), steps]));
    for (const { body, report } of outcomes) {
      const again = compact(body, { format, budget: Math.ceil(report.tokensAfter / 2) });
      expect(violations(format, again.body)).toEqual([]);
    }
    expect(callsOf(format, outcomes[0].body).length).toBeLessThan(12);
  });

  it('leaves a trailing open call alone, so that its result can follow', () => {
    const open = [user('Go.'), work(6), assistant('Now the last step.', call('last', 'bash', { command: 'make' }))];
    const request = render(format, open);
    const answer = messagesOf(render(format, [open, user(result('last', output(1)))])).at(-1);
    for (const { body } of sweep(format, request)) {
      expect(messagesOf(body).at(-1)).toBe(messagesOf(request).at(-1));
      const next = compact(withMessages(body, [...messagesOf(body), answer]), { format, budget: 1500 });
      expect(violations(format, next.body)).toEqual([]);
    }
  });

  it('reports an older call that was never answered, and invents no result', () => {
    const request = render(format, [user('Go.'), assistant(call('lost', 'grep')), user('Never mind.'), work(6)]);
    const { body, report } = checked(format, request, { budget: 1800 });
    expect(report.unanswered).toEqual([1]);
    expect(messagesOf(body)).toContain(messagesOf(request)[1]);
    expect(resultsOf(format, body).map(({ id }) => id)).not.toContain('lost');
  });

  const signs = format !== 'ollama';

  it.runIf(signs)('keeps a signed step byte for byte or removes it whole, with empty and redacted thinking too', () => {
    const request = render(format, [user('Go.'), times(8, (i) => signedStep(i, { redacted: i % 3 === 0 }))]);
    const outcomes = sweep(format, request);
    for (const { body } of outcomes) {
      const steps = read(format, body).filter(({ role }) => role === 'model');
      expect(steps.length).toBeGreaterThan(0);
      for (const { raw } of steps) expect(messagesOf(request)).toContain(raw);
    }
    expect(callsOf(format, outcomes[0].body).length).toBeLessThan(8);
  });

  it.runIf(signs)('keeps the one signed step that opens the current tool round', () => {
    const request = render(format, [user('Go.'), signedStep(0), work(12)]);
    const { body } = checked(format, request, { budget: 3000 });
    expect(messagesOf(body)).toContain(messagesOf(request)[1]);
  });

  it('keeps the answer that a search by the provider led to', () => {
    const turns = times(8, (i) => [
      user(`Question ${i}?`),
      assistant(serverSearch(`srv_${i}`, sample(prose, 8, i)), `Answer ${i}. ${sample(prose, 40, i)}`),
    ]);
    const { body } = checked(format, render(format, [turns, user('And now?')]), { budget: 2500, counter: 'o200k' });
    expect(saidBy('model', format, body).map((said) => said.slice(0, 9))).toEqual(times(8, (i) => `Answer ${i}.`));
  });
});

it('keeps a call, its approval and its result together', () => {
  const approved = (i) => [
    assistant(call(`a${i}`, 'deploy', { i }, { approval: true })),
    user(result(`a${i}`, output(i))),
  ];
  const pending = [assistant(call('last', 'deploy', {}, { approval: true })), user()];
  for (const { body } of sweep('ai-sdk', render('ai-sdk', [user('Ship it.'), times(6, approved), pending]))) {
    const parts = messagesOf(body).flatMap(({ content }) => (Array.isArray(content) ? content : []));
    const count = (type) => parts.filter((part) => part.type === type).length;
    expect(parts.slice(-3).map(({ type }) => type)).toEqual([
      'tool-call',
      'tool-approval-request',
      'tool-approval-response',
    ]);
    expect([count('tool-approval-request'), count('tool-approval-response'), count('tool-result') + 1]).toEqual(
      times(3, () => count('tool-call')),
    );
  }
});

it('keeps a running call for as long as a later result needs it', () => {
  const request = render('anthropic', [
    user('Go.'),
    exchange('slow', 'bash', { command: 'make all' }, 'started', { running: true }),
    work(6),
    assistant(call('wait', 'sleep')),
    user(result('wait', 'ok'), result('slow', output(1))),
    work(3, { from: 6 }),
  ]);
  for (const { body } of sweep('anthropic', request)) expect(callsOf('anthropic', body)[0].id).toBe('slow');
});

describe('thinking that is bound to its prefix', () => {
  const request = render('anthropic', [user('Go.'), times(14, (i) => signedStep(i))], { model: 'claude-opus-5-5' });

  function play(options) {
    const provider = new BindingProvider();
    return requestsOf(request).map((history) => {
      const { body, report } = checked('anthropic', history, options);
      const count = history.messages.length;
      const unbound = provider.unbound(body);
      provider.answer(body, request.messages.slice(count, count + 1));
      return { unbound, report, hasLatest: body.messages.includes(history.messages.at(-2)) };
    });
  }

  it('is removed, and listed, once anything before it has changed', () => {
    const played = play({ budget: 8000 });
    expect(played.flatMap(({ unbound }) => unbound)).toEqual([]);
    expect(played.at(-1).report.edits.map(({ pass }) => pass)).toContain('bound-thinking');
  });

  it('stays between cuts when every request is compacted', () => {
    const played = play({ budget: 8000, everyRequest: true }).slice(1);
    expect(played.flatMap(({ unbound }) => unbound)).toEqual([]);
    expect(played.filter(({ hasLatest }) => !hasLatest)).toHaveLength(played.at(-1).report.cuts.length);
  });

  it('stays bound in bare messages that name no model, when it first appears after a repeat', () => {
    const reads = ['a', 'b'].map((id) => exchange(id, 'read_file', {}, output(1)));
    const all = render('anthropic', [user('Go.'), reads, signedStep(0)], { bare: true });
    const provider = new BindingProvider();
    for (const history of requestsOf(all)) {
      const { body } = compact(history, { everyRequest: true });
      expect(provider.unbound(body)).toEqual([]);
      provider.answer(body, all.slice(history.length, history.length + 1));
    }
  });

  it('is refused by the model of the provider when a result before it is shortened', () => {
    const provider = new BindingProvider();
    provider.answer(request.messages.slice(0, 1), [request.messages[1]]);
    provider.answer(request.messages.slice(0, 3), [request.messages[3]]);
    const shortened = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't0', content: 'less' }] };
    expect(provider.unbound(request.messages.slice(0, 5))).toEqual([]);
    expect(provider.unbound(request.messages.slice(0, 5).with(2, shortened))).toHaveLength(1);
  });
});

it('shortens structured output into a shape that its format allows, and leaves the stored object alone', () => {
  const rows = { status: 'ok', rows: times(300, (id) => ({ id, title: sample(prose, 1, id) })) };
  const stored = structuredClone(rows);
  const shortened = (format) => {
    const request = render(format, [user('List.'), exchange('q', 'query', {}, rows)]);
    const { body } = checked(format, request, { budget: Math.floor(countRequest(request).total / 4) });
    return resultsOf(format, body)[0].raw;
  };
  expect(shortened('gemini').functionResponse.response).toEqual({ output: expect.stringContaining('"status":"ok"') });
  expect(shortened('ai-sdk').output).toEqual({ type: 'text', value: expect.stringContaining('"status":"ok"') });
  expect(rows).toEqual(stored);
});
