import { expect, it } from 'vitest';
import { describeCall } from '../../src/history/describe-call.ts';
import { readCommand } from '../../src/history/shell.ts';
import { roleOf } from '../../src/history/tool-roles.ts';

const about = (input, tool = 'run') =>
  describeCall({ kind: 'call', tool, input, text: '' }).map(
    ({ kind, subject, access }) => `${access?.kind ?? kind} ${subject}`,
  );

it.each([
  [{ file_path: 'a.ts' }, ['call run']],
  ['{"command":"view","path":"a.ts"}', ['read a.ts']],
  [{ path: 'a.ts', content: 'x' }, ['write a.ts']],
  [{ cmd: ['git', 'status'] }, ['command git status']],
  [{ command: ['bash', '-lc', 'cd src && cat a.ts'], workdir: '/w' }, ['read /w/src/a.ts']],
  [{ command: 'cat a.ts b.ts' }, ['command cat a.ts b.ts']],
  [{ pattern: 'TODO', path: 'src' }, ['call run']],
  ['*** Begin Patch\n*** Update File: a.ts\n-x\n+y\n*** Add File: b.ts\n+z', ['edit a.ts', 'write b.ts']],
  [
    'const cmd = `make`;\nawait tools.run({ cmd });\nawait tools.run({ "cmd": \'echo "tools.rm()"\' })',
    ['command make', 'command echo "tools.rm()"'],
  ],
])('a call is read from the shape of %j', (input, expected) => {
  expect(about(input)).toEqual(expected);
});

it.each([
  ['grep -rn "a > b" src | head -5', 'look'],
  ['git branch -a', 'look'],
  ['CI=1 npm test 2>&1 | tail', 'run'],
  ['echo done > status.txt', 'run'],
  ['cd app && git push origin main', 'change'],
  ['curl -X POST localhost/api', 'change'],
])('the effect of %s is to %s', (command, effect) => {
  expect(readCommand(command).effect).toBe(effect);
});

it('takes no more calls from a script than a heading can hold', () => {
  expect(about('tools.a();'.repeat(15_000))).toHaveLength(100);
});

it.each([
  ['instructions', 'load_skill', { path: 'upgrade' }, '# Upgrade'],
  ['instructions', 'skill', { command: 'upgrade' }, '# Upgrade'],
  ['instructions', 'SlashCommand', { command: '/upgrade' }, '# Upgrade'],
  ['instructions', 'shell', { command: 'skills read a' }, '---\nname: a\ndescription: b\n---'],
  ['answer', 'message_ask_user', { text: 'Drop it?', path: 'a.sql' }, 'Not yet.'],
  ['answer', 'read', { path: 'a.ts' }, 'The user rejected this call with the following feedback: not yet'],
])('finds the %s that %s returns', (role, tool, input, output) => {
  expect(roleOf(describeCall({ kind: 'call', tool, input, text: '' })[0], output)).toBe(role);
});
