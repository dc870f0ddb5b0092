import { describe, expect, it } from 'vitest';
import { times } from '../support/conversation.ts';
import { notes, notesWithin, step } from './notes.ts';

const shell = (command, output, more = {}) => step('shell', { command, ...more }, output);
const routine = (from) => times(150, (i) => ` ✓ test/part${from + i}.test.ts ${i + 100}ms`);

describe('the account', () => {
  it('gives each step with its outcome, in the order of the work', () => {
    expect(
      notes(
        shell('npm test', 'Tests: 2 failed, 40 passed'),
        step('find_order', { customer: 'c_9921' }, 'None is open.'),
      ),
    ).toBe(
      'Ran: npm test\nEnded: Tests: 2 failed, 40 passed\n\nCalled: find_order {customer: c_9921}\nEnded: None is open.',
    );
  });

  it('gives only the latest outcome of a command that ran twice, but every time that something was sent', () => {
    const send = () => step('send_email', { to: 'ann@mail.example' }, 'Sent.');
    const text = notes(shell('npm test', '2 failed'), send(), send(), shell('npm test', '42 passed'));
    expect(text).not.toContain('2 failed');
    expect(text.match(/Called: send_email {to: ann@mail.example}/g)).toHaveLength(2);
  });

  it.each([
    [
      'an argument',
      [shell('npm test', '7 failed', { cwd: '/api' }), shell('npm test', '9 passed', { cwd: '/web' })],
      'npm test (in /api)',
    ],
    [
      'an earlier cd',
      [shell('cd api', ''), shell('npm test', '7 failed'), shell('cd ../web', ''), shell('npm test', '9 passed')],
      'npm test (after cd api)',
    ],
  ])('keeps apart one command in two directories that %s names', (_, steps, heading) => {
    expect(notes(steps)).toContain(`Ran: ${heading}\nEnded: 7 failed`);
  });

  it('gives scripts that begin and end alike headings of their own', () => {
    const script = (middle) =>
      [
        'python - <<EOF',
        ...times(20, (i) => `import module${i}`),
        middle,
        ...times(12, (i) => `close(${i})`),
        'EOF',
      ].join('\n');
    const headings = notes(shell(script('migrate()'), 'refused'), shell(script('lint()'), 'clean')).match(/^Ran: .*/gm);
    expect(new Set(headings).size).toBe(2);
  });

  it('sees the calls inside a script', () => {
    const code = 'const r = await tools.exec_command({ cmd: "cargo test", workdir: "/w" }); text(r)';
    expect(notes(step('exec', { code }, 'test result: ok. 9 passed'))).toBe(
      'Ran: cargo test\nEnded: test result: ok. 9 passed',
    );
  });

  it('gives an error from the middle of a log as its outcome, and none of the routine lines or their timings', () => {
    const text = notes(shell('deploy', [...routine(0), 'FATAL: the disk is full', ...routine(150)].join('\n')));
    expect(text).toContain('Ended: FATAL: the disk is full');
    expect(text.match(/\dms/g)?.length ?? 0).toBeLessThan(12);
  });

  it('never shows a failure without the later success of the same program', () => {
    const others = times(40, (i) => shell(`tool${i} run`, `step ${i} is over`));
    const steps = [shell('npm test -- a', 'Tests: 3 failed'), shell('npm test', 'Tests: 9 passed'), others];
    const shown = times(30, (i) => notesWithin(100 + 30 * i, steps)).filter((text) => text.includes('3 failed'));
    expect(shown.length).toBeGreaterThan(0);
    for (const text of shown) expect(text).toContain('9 passed');
  });

  it("keeps a record's fields together, with each value as the tool wrote it", () => {
    const rows = times(9, (i) => `{"id": "INV-${i}", "owed": -65.${i}0, "zip": "007", "note": "paid in part"}`);
    expect(notes(step('list', {}, `[${rows}]`))).toContain(
      '\n{id: INV-4, owed: -65.40, zip: "007", note: "paid in part"}\n',
    );
  });

  it('lists no line ranges, timings, hyphenated words or plain members as names', () => {
    const output = [
      'ok 108-116 in 607ms',
      'ok well-known rows.length',
      'ok parseHeader',
      ...times(40, () => 'ok'),
    ].join('\n');
    expect(notes(shell('make', `${output}\n${'-'.repeat(30)}\n43 passed`))).toBe(
      'Ran: make\nEnded: 43 passed\nNames: parseHeader',
    );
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
    expect(notes(list('in_progress'), list('completed'))).toBe(
      'Task list: as it last stood\n- completed: Survey\n- pending: Move',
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
    ['read', { path: 'prod.env' }, 'SMTP=madeUpWord', 'madeUpWord'],
    ['read', { path: 'a.yml' }, 'password: madeUpWord\nDB_PASSWORD: madeUpWord', 'madeUpWord'],
    ['read', { path: 'a.py' }, "SECRET_KEY = 'madeUpWord'", 'madeUpWord'],
    ['read', { path: 'a.txt' }, `-----BEGIN PRIVATE KEY-----\n${`${'madeUpXY'.repeat(8)}\n`.repeat(25)}`, 'madeUpXY'],
  ])('is not noted from %s %j', (tool, input, output, secret) => {
    const text = notes(step(tool, input, output));
    expect(text).toMatch(/^(File|Ran|Called): /);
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
  expect(notes(run('api', '7 failed'), run('web', '12 passed'))).toContain('(in api)\nEnded: 7 failed');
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
  expect(notes(step(tool, input, 'ok'), step(tool, input, 'ok')).match(/^(Called|Ran): .*ann/gm)).toHaveLength(2);
});
