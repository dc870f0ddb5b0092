import { describe, expect, it } from 'vitest';
import { readTranscript } from '../../src/formats/read.ts';
import { groupMessages } from '../../src/history/units.ts';
import { compact } from '../../src/index.ts';
import {
  assistant,
  call,
  exchange,
  FORMATS,
  image,
  png,
  result,
  system,
  times,
  user,
} from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { checked } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { log, prose, sample } from '../support/texts.ts';
import { canonical, messagesOf, requestsOf, saidBy, withMessages } from '../support/wire.ts';

const options = { budget: 4000, counter: 'o200k' };

function lastVoice(...turns) {
  const { messages } = readTranscript(render('anthropic', [user('Go.'), turns]));
  return groupMessages(messages).voiceOf.get(messages.at(-1).parts.at(-1)) ?? 'person';
}

describe('who is speaking', () => {
  const beside = (text) => [assistant(call('a', 'ls')), user(result('a', 'ok'), text)];
  const fenced = assistant('Try this:\n```\nls\n```');
  const check = 'Scheduled check: is anything due today?';

  it.each([
    ['host', 'a tagged block beside a result', beside('<todo>Keep the list up to date.</todo>')],
    ['person', 'plain text beside a result', beside('Stop. Do not drop the table.')],
    [
      'person',
      "the person's message in the host's tag",
      beside('<system-reminder>The user sent a message: stop</system-reminder>'),
    ],
    ['person', 'a task in a tag that we do not know', [assistant('Done.'), user('<ticket>Fix the import.</ticket>')]],
    ['host', 'a text that keeps coming', times(3, () => [assistant('Nothing.'), user(check)])],
    ['person', 'a short answer that keeps coming', times(5, () => [assistant('Shall I?'), user('Yes, please.')])],
    [
      'tool',
      'the answer to a call in tags',
      [assistant('<run_shell>\n<cmd>ls</cmd>\n</run_shell>'), user('[run_shell] Result:\na.ts')],
    ],
    [
      'person',
      'the answer to a question in tags',
      [assistant('<ask_user>\n<q>Which?</q>\n</ask_user>'), user('[ask_user] Result:\nThe first')],
    ],
    ['tool', 'an observation after a fenced command', [fenced, user('Observation: a.ts')]],
    ['person', 'a reply to a fenced example', [fenced, user('That prints nothing.\nWhy?')]],
    ['person', 'words that steer the model', beside('<steering>Stop.</steering>')],
    ...[
      ['<code>\nprint(1)\n</code>', 'Call id: c1\nObservation:\n1'],
      ['```py\nprint(1)\n```<end_code>', 'Observation:\n1'],
      ['{"tool": "ls", "args": {}}', '{"tool":"ls","result":"a.ts"}'],
      ['Action: search[lease]', 'Observation: a.ts'],
      ['<read>\n<path>a</path>\n</read>', 'Ergebnis von read:\nx'],
      ['<read_file>\n<path>a</path>\n</read_file>\nLet me see.', '[read_file] Result:\nx'],
      ['<list_tasks>\n<of>a</of>\n</list_tasks>', '[list_tasks] Result:\nx'],
    ].map(([said, output]) => ['tool', `the answer to ${JSON.stringify(said)}`, [assistant(said), user(output)]]),
    ['tool', 'a label that keeps coming after calls', times(2, () => [assistant('<ls>.</ls>'), user('结果：\na.ts')])],
    ['person', 'a reply to an answer in JSON', [assistant('{"name": "Ann"}'), user('Now this one:\nBo')]],
  ])('is the %s in %s', (voice, _, turns) => {
    expect(lastVoice(turns)).toBe(voice);
  });
});

describe.each(FORMATS)('in %s', (format) => {
  const said = (turns, more) => {
    const { body, report } = checked(format, render(format, turns), { ...options, ...more });
    expect(report.fits).toBe(true);
    return saidBy('user', format, body).join('\n');
  };

  it('short heartbeats leave before what the person said', () => {
    const beats = times(300, (i) => [user(`ping ${i}`), assistant('OK')]);
    const key = 'The key is in flat nine.';
    expect(
      said([user('Hi.'), assistant('Hi.'), user(key), assistant('Noted.'), beats, user('Plan it.')], {
        budget: 1500,
        recall: false,
      }),
    ).toContain(key);
  });

  it("a correction outlasts the host's reminders", () => {
    const reminded = times(60, (i) => [
      assistant(call(`c${i}`, 'ls', { i })),
      user(result(`c${i}`, sample(log, 8, i)), `<reminder>${sample(prose, 6, i)}</reminder>`),
    ]);
    expect(said([user('Drop the table.'), work(1), user('Stop. Do not drop it.'), reminded])).toContain(
      'Stop. Do not drop it.',
    );
  });

  it('the task of an agent that calls tools in text stays, and a huge output is cut', () => {
    const steps = (count, lines) =>
      times(count, (i) => [
        assistant(`<run_shell>\n<cmd>make ${i}</cmd>\n</run_shell>`),
        user(`[run_shell] Result:\n${sample(log, lines, i)}`),
      ]);
    const turns = [
      user('Look around.'),
      steps(3, 9),
      assistant('All is well.'),
      user('Now move every module, but leave billing.'),
      steps(40, 20),
      steps(1, 900),
    ];
    expect(said(turns)).toContain('leave billing');
  });

  it('heartbeats leave before what the person said', () => {
    const beats = times(300, () => [user('Scheduled check. Answer QUIET if nothing is due.'), assistant('QUIET')]);
    const text = said(
      [
        user('Hello.'),
        assistant('Hello.'),
        user('The parcel is behind the shed.'),
        assistant('Noted.'),
        beats,
        user('Well?'),
      ],
      { recall: false },
    );
    expect(text).toContain('behind the shed');
  });

  it.each([
    ['tags', (question, passages) => `<documents>\n${passages}\n</documents>\n${question}`],
    ['labels', (question, passages) => `Context:\n${passages}\n\nQuestion: ${question}`],
  ])('passages in %s leave before the questions do', (_, write) => {
    const questions = times(20, (i) => `What about ${sample(prose, 1, 50 + i)}`);
    const text = said(
      questions.flatMap((question, i) => [
        i ? assistant('It depends.') : [],
        user(`(${i})\n${write(question, sample(prose, 30, i))}`),
      ]),
      { recall: false },
    );
    for (const question of questions) expect(text).toContain(question);
  });

  it('a long paste becomes an excerpt once it has been answered, and never before', () => {
    const paste = user(`Here is the handbook. ${sample(prose, 600)} Sum it up.`);
    const request = render(format, [paste]);
    expect(compact(request, { format, ...options })).toMatchObject({ body: request, report: { fits: false } });
    expect(said([paste, assistant('It is about leases.'), user('And who wrote it?')])).toMatch(
      /^Here is the handbook[\s\S]*characters omitted[\s\S]*Sum it up/,
    );
  });
});

describe.each(['anthropic', 'openai-chat', 'ai-sdk'])('system messages in %s', (format) => {
  const run = (textOf) => {
    const steps = work(120, { lines: 10 }).map((turns, i) => [turns, system(textOf(i))]);
    const { body, report } = compact(render(format, [user('Build it.'), system('Never deploy on a Friday.'), steps]), {
      format,
      ...options,
    });
    return { fits: report.fits, texts: saidBy('system', format, body) };
  };

  it('leave when a later one supersedes them, and an instruction stays', () => {
    const { fits, texts } = run((i) => `${9000 - i} tokens left`);
    expect([fits, texts[0], texts.at(-1)]).toEqual([true, 'Never deploy on a Friday.', '8881 tokens left']);
    expect(texts.length).toBeLessThan(20);
  });

  it('do not hold every exchange in place when each is different', () => {
    expect(run((i) => sample(prose, 2, i)).fits).toBe(true);
  });
});

it('a block on the last message only moves no cut after the first', () => {
  const request = render('anthropic', [user('Build it.'), work(80, { lines: 12 })]);
  const rewrites = (passing) => {
    let previous = [];
    return requestsOf(request)
      .slice(1)
      .filter((each) => {
        const last = messagesOf(each).at(-1);
        const sent = withMessages(each, messagesOf(each).with(-1, { ...last, content: [...last.content, ...passing] }));
        const blocks = compact(sent, options)
          .body.messages.flatMap(({ content }) => content)
          .filter((block) => !passing.includes(block))
          .map(canonical);
        const isRewritten = previous.some((block, i) => block !== blocks[i]);
        previous = blocks;
        return isRewritten;
      }).length;
  };
  expect(rewrites([{ type: 'text', text: `<env>${sample(prose, 12)}</env>` }])).toBeLessThanOrEqual(rewrites([]) + 2);
});

it('old screenshots leave when the request has too many bytes, and the task stays', () => {
  const shots = times(12, (i) => [
    exchange(`c${i}`, 'click', { i }, 'Clicked.'),
    user(image(png(800, 600, 30_000 + i))),
  ]);
  const { body, report } = checked('openai-chat', render('openai-chat', [user('Book it.'), shots]), {
    maxBytes: 200_000,
  });
  expect(JSON.stringify(body).length).toBeLessThan(200_000);
  expect(JSON.stringify(body.messages.at(-1))).toContain('image_url');
  expect(report.cuts.length).toBeLessThan(5);
});
