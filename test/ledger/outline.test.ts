import { describe, expect, it } from 'vitest';
import { assistant, times, user } from '../support/conversation.ts';
import { notes, notesWithin, step } from './notes.ts';

const shell = (command, output, more = {}) => step('shell', { command, ...more }, output);
const routine = (from) => times(150, (i) => ` ✓ test/part${from + i}.test.ts ${i + 100}ms`);

describe('the outline', () => {
  it('gives each step with its reference and outcome, in the order of the work', () => {
    const find = step('find_order', { customer: 'c_9921' }, 'None is open.');
    expect(notes(shell('npm test', 'Tests: 2 failed, 40 passed'), find)).toBe(
      '[m1] $ npm test → Tests: 2 failed, 40 passed\n[m3] find_order {customer: c_9921} → None is open.',
    );
  });

  it('names the request that each run of steps served, and counts the steps that it has no room for', () => {
    const looks = (from) => times(40, (i) => shell(`ls folder${from + i}`, 'a.txt'));
    const text = notesWithin(
      200,
      looks(0),
      shell('git push', 'Pushed.'),
      assistant('Done.'),
      user('Now tidy up.'),
      looks(40),
    );
    expect(text).toMatch(
      /^Asked: Go\.\n\[m81\] \$ git push → Pushed\.\nAsked: Now tidy up\.\n[\s\S]*\nNot listed: \d+ of these 81 steps$/,
    );
  });

  it('sees the calls inside a script', () => {
    const code = 'const r = await tools.exec_command({ cmd: "cargo test", workdir: "/w" }); text(r)';
    expect(notes(step('exec', { code }, 'test result: ok. 9 passed'))).toBe(
      '[m1] $ cargo test → test result: ok. 9 passed',
    );
  });

  it('gives an error from the middle of a log as its outcome', () => {
    const text = notes(shell('deploy', [...routine(0), 'FATAL: the disk is full', ...routine(150)].join('\n')));
    expect(text).toContain('$ deploy → FATAL: the disk is full');
  });

  it('keeps the error of a result in JSON, and the directory of a command when another has none', () => {
    const text = notes(
      shell('make', '{"output":"","stderr":null,"error":"disk full","exitCode":2}', { cwd: '/api' }),
      shell('make', 'ok'),
    );
    expect(text).toBe('[m1] $ make (in /api) → exit code 2: Error: "disk full"\n[m3] $ make → ok');
  });

  it('shows a short argument after long ones', () => {
    const long = Object.fromEntries(times(4, (i) => [`part${i}`, 'Dear all, here is the news. '.repeat(20)]));
    expect(notes(step('send', { ...long, to: 'ann@mail.example' }, 'Sent.'))).toContain('to: ann@mail.example');
  });

  it('never shows a failure without the later run of the same command', () => {
    const others = times(40, (i) => shell(`tool${i} run`, `step ${i} is over`));
    const steps = [shell('npm test', 'Tests: 3 failed'), others, shell('npm test', 'Tests: 9 passed')];
    const shown = times(30, (i) => notesWithin(100 + 50 * i, steps)).filter((text) => text.includes('3 failed'));
    expect(shown.length).toBeGreaterThan(0);
    for (const text of shown) expect(text).toContain('9 passed');
  });

  it('quotes a short result whole, with each value as the tool wrote it', () => {
    const rows = times(9, (i) => `{"id": "INV-${i}", "owed": -65.${i}0, "zip": "007", "note": "paid in part"}`);
    expect(notes(step('list', {}, `[${rows}]`))).toContain(
      '{id: INV-4, owed: -65.40, zip: "007", note: "paid in part"}',
    );
  });

  it('prefers an old short result to pieces of many later long ones', () => {
    const schema = times(14, (i) => `column_${i} text not null`).join('\n');
    const queries = times(200, (i) =>
      step('query', { month: i }, times(120, (row) => `${i}-${row} | ${row * 977 * i}`).join('\n')),
    );
    expect(notes(step('layout', { table: 'orders' }, schema), queries)).toContain(schema);
  });

  it('keeps the one result of a seldom-called tool whole, even where it takes most of a small ledger', () => {
    const profile = times(20, (i) => `card_${i}: ${100 + i} left`).join('\n');
    const orders = times(8, (i) =>
      step('get_order', { id: i }, times(20, (row) => `item ${i}-${row}: sent`).join('\n')),
    );
    expect(notesWithin(400, step('get_profile', {}, profile), orders)).toContain(profile);
  });

  it.each([
    '[The user sent this message while you were working]',
    '<system-reminder>\nThe user sent the following message:',
    '<user_message>',
    '**User message:**',
    '[Nachricht des Benutzers]',
    '[用户发来的消息]',
  ])("keeps the person's words at the end of a result, under the label %j", (label) => {
    const words = 'Leave the billing folder alone.';
    const log = (from, end = '') => shell(`make part${from}`, routine(from).join('\n') + end);
    const text = notesWithin(
      500,
      log(0, `\n\n${label}\n${words}`),
      times(60, (i) => log(i + 1)),
    );
    expect(text).toContain(`${label.split('\n').at(-1)}\n${words}`);
  });
});

describe('the task list', () => {
  it('is the latest whole list', () => {
    const list = (status) =>
      step(
        'update_plan',
        {
          plan: [
            { step: 'Survey', status },
            { step: 'Move', status: 'pending' },
          ],
        },
        'Plan updated',
      );
    expect(notes(list('in_progress'), list('completed'))).toContain(
      'Task list: as it stood after the steps above\n- completed: Survey\n- pending: Move',
    );
  });

  it('follows items that are made and changed one at a time', () => {
    const create = (id, subject) => step('TaskCreate', { subject }, `Task #${id} created`);
    const text = notes(
      create(1, 'Survey'),
      create(2, 'Move'),
      step('TaskUpdate', { taskId: '1', status: 'completed' }, 'Updated'),
    );
    expect(text).toContain('- completed: #1 Survey\n- created: #2 Move');
  });
});

describe('a credential', () => {
  const filler = times(30, (i) => `setting number ${i} is as it was`).join('\n');
  it.each([
    ['read', { path: 'deploy/.env.local' }, 'SOMETHING=made0up0value0here', 'made0up0value0here'],
    ['shell', { command: 'printenv' }, 'STRIPE_KEY=made0up0value0here', 'made0up0value0here'],
    ['read', { path: 'config.yml' }, `${filler}\n  password: hunter2madeup\n${filler}`, 'hunter2madeup'],
    ['shell', { command: 'git remote -v' }, 'origin https://ann:madeup2pass@git.example/a.git', 'madeup2pass'],
    ['get_settings', {}, `{"apiKey": "made0up0value0here", "about": "${'x '.repeat(200)}"}`, 'made0up0value0here'],
    ['shell', { command: 'mysql --password madeUpWord' }, 'ok', 'madeUpWord'],
    ['shell', { command: 'curl -u ann:madeUpWord a.example' }, 'ok', 'madeUpWord'],
    ['shell', { command: 'curl -i a.example' }, 'Set-Cookie: session=madeUpWord; Path=/', 'madeUpWord'],
    ['shell', { command: 'gh auth token' }, 'madeUpWord', 'madeUpWord'],
    ['grep', { pattern: 'SMTP' }, './.env:3:SMTP=madeUpWord', 'madeUpWord'],
    ['shell', { command: 'cat .env*' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['shell', { command: 'cd app\ncat .env' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['shell', { command: 'ls\nsource ./"my app"/.env && set' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['shell', { command: 'grep -rh SMTP --include=.env* .' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['grep', { pattern: 'SMTP', path: 'app/.env' }, '3:SMTP=madeUpWord', 'madeUpWord'],
    ['grep', { pattern: 'SMTP', glob: '**/.env*' }, '3:SMTP=madeUpWord', 'madeUpWord'],
    ['shell', { command: 'ssh box "cat /srv/.env | head"' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['shell', { command: 'echo $DB_PASSWORD' }, 'madeUpWord', 'madeUpWord'],
    ['login', { user: 'ann', password: 'madeUpWord' }, 'ok', 'madeUpWord'],
    ['type_text', { element: 'Password field', text: 'madeUpWord' }, 'ok', 'madeUpWord'],
    ['get_account', {}, `{"password": "madeUpWord", "about": "${'x '.repeat(200)}"}`, 'madeUpWord'],
    ['read', { path: 'prod.env' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['read', { path: 'a.yml' }, 'password: madeUpWord\nDB_PASSWORD: madeUpWord', 'madeUpWord'],
    ['read', { path: 'a.py' }, "SECRET_KEY = 'madeUpWord'", 'madeUpWord'],
    ['read', { path: 'a.txt' }, `-----BEGIN PRIVATE KEY-----\n${`${'madeUpXY'.repeat(8)}\n`.repeat(25)}`, 'madeUpXY'],
  ])('is not noted from %s %j', (tool, input, output, secret) => {
    const text = notes(step(tool, input, output));
    expect(text).toMatch(/^\[m1\] /);
    expect(text).not.toContain(secret);
  });

  it('is not noted from a tool that fetches one', () => {
    expect(notes(step('get_setting', { name: 'db' }, 'madeUpWord'))).toContain('madeUpWord');
    expect(notes(step('get_secret', { name: 'db' }, 'madeUpWord'))).not.toContain('madeUpWord');
  });

  it('is told from code that only handles one', () => {
    const code =
      'const token = await readToken(config.secret);\nconst password = form.password;\nconst maxTokens = 4096;\nSTORAGE_KEY = "settings"\npassword = form_value';
    expect(notes(step('read', { path: 'a.ts' }, code))).toContain(code);
  });
});

it.each(['host', 'workingDirectory', 'project'])('keeps the outcomes of one command apart by its %s', (key) => {
  const run = (place, output) => step('run', { command: 'npm test', [key]: place }, output);
  expect(notes(run('api', '7 failed'), run('web', '12 passed'))).toContain('(in api) → 7 failed');
});

it.each([
  ['task_tracker', { command: 'plan', task_list: [{ title: 'Ship it', status: 'todo' }] }, 'todo'],
  ['todowrite', { todos: '[{"content":"Ship it","status":"pending"}]' }, 'pending'],
  ['todo_write', { content: '1. [ ] Ship it' }, '[ ]'],
])('reads the task list of %s', (tool, input, status) => {
  expect(notes(step(tool, input, 'ok'))).toContain(`- ${status}: Ship it`);
});

it.each([
  ['add_to_list', { to: 'ann' }],
  ['mcp__search__send_report', { to: 'ann' }],
  ['send_file', { to: 'ann', path: 'a.pdf', text: 'Here it is.' }],
  ['shell', { command: 'set -e\necho hi | mail ann' }],
])('notes each time that %s changed something', (tool, input) => {
  expect(notes(step(tool, input, 'ok'), step(tool, input, 'ok')).match(/^\[m\d+\] .*ann/gm)).toHaveLength(2);
});
