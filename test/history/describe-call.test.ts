import { expect, it } from 'vitest';
import { describeCall } from '../../src/history/describe-call.ts';
import { readScript } from '../../src/history/shell.ts';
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
  ['grep -rn "a > b; rm c" src | head -5', []],
  ['for f in *.ts; do wc -l "$f" 2>/dev/null; done # rm', []],
  ['find . -name "*.go" | xargs -0 grep -l main 2>&1', []],
  ['CI=1 npm test 2>&1 | tail', ['npm test']],
  ['echo done > status.txt', ['echo done > status.txt']],
  ['cd app\ngit stash && (make -j2)', ['git stash', 'make -j2']],
  ["sed -n 1p a; sed -E -i 's/a/b/' b", ['sed -E -i s/a/b/ b']],
  ['ls $(rm a); echo "$(rm b)"', ['rm a', 'echo $(rm b)']],
  ["python - <<'EOF'\nrm = 1\nEOF\nls; git push", ['python -', 'git push']],
])('the effects of %j are %j', (command, effects) => {
  expect(readScript(command).effects).toEqual(effects);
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
