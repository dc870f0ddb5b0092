import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, it } from 'vitest';
import { compact, countRequest } from '../../src/index.ts';
import { replay } from '../../src/replay/replay.ts';
import { sampleConversation } from '../../web/playground/sample.ts';

const sample = sampleConversation(3);
const cwd = mkdtempSync(join(tmpdir(), 'contextfold-cli-'));
writeFileSync(join(cwd, 'a.json'), JSON.stringify(sample, undefined, 2));
writeFileSync(join(cwd, 'b.json.gz'), gzipSync(JSON.stringify(sample)));
writeFileSync(join(cwd, 'bad.json'), '{\n"messages": [,]}');
afterAll(() => rmSync(cwd, { recursive: true }));

function run(line: string, { input = '', closeOutput = false } = {}) {
  return new Promise<{ code; stdout: string; stderr: string }>((done) => {
    const args = [resolve('dist/cli/main.js'), ...line.split(' ').filter(Boolean)];
    const child = execFile(process.execPath, args, { cwd }, (_error, stdout, stderr) =>
      done({ code: child.exitCode, stdout, stderr }),
    );
    if (closeOutput) child.stdout.destroy();
    child.stdin.end(input);
  });
}

describe.concurrent('compact', () => {
  it('writes the body to standard output and a report to standard error', async () => {
    const { body, report } = compact(sample, { budget: 8000 });
    const { code, stdout, stderr } = await run('compact a.json --budget 8k');
    expect([code, stdout]).toEqual([0, `${JSON.stringify(body)}\n`]);
    expect(stderr).toContain(
      `a.json: ${report.tokensBefore.toLocaleString('en')} → ${report.tokensAfter.toLocaleString('en')}`,
    );
  });

  it("takes standard input and the library's options, and gives its report as JSON", async () => {
    const flags =
      '--budget 9,000 --pins 2,m4 --pin-tools edit_file --disable ledger --disable whitespace --counter o200k --engine js --keep .3 --weights recency=2 --every-request';
    const { stdout, stderr } = await run(`compact --json ${flags}`, { input: JSON.stringify(sample) });
    const options = {
      budget: 9000,
      pins: [2, 4],
      pinTools: ['edit_file'],
      disable: ['ledger', 'whitespace'],
      counter: 'o200k',
      engine: 'js',
      keep: 0.3,
      weights: { recency: 2 },
      everyRequest: true,
    };
    expect([JSON.parse(stdout), stderr]).toEqual([compact(sample, options), '']);
  });

  it('keeps large integers and key order in a body that it edits', async () => {
    const fields = '{"seed":9007199254740993,"9":1.0,"1":2,';
    const { stdout } = await run('compact - --budget 8000', { input: fields + JSON.stringify(sample).slice(1) });
    expect(stdout.slice(0, fields.length)).toBe(fields);
    expect(JSON.parse(stdout).messages.length).toBeLessThan(sample.messages.length);
  });

  it('still writes the body when it cannot fit, and exits with 3', async () => {
    const { code, stdout, stderr } = await run('compact a.json --budget 50');
    expect([code, JSON.parse(stdout).model]).toEqual([3, sample.model]);
    expect(stderr).toMatch(/It does not fit: \d+ tokens must stay/);
  });

  it('ends quietly when its reader has gone', async () => {
    expect(await run('compact a.json --json', { closeOutput: true })).toMatchObject({ code: 0, stderr: '' });
  });
});

describe.concurrent('count', () => {
  it('shows the breakdown', async () => {
    const { breakdown } = countRequest(sample);
    expect((await run('count a.json')).stdout).toMatch(
      new RegExp(`Tool results +${breakdown.results.toLocaleString('en')} +\\d+%`),
    );
  });

  it('goes on past files that cannot be read, names each cause, and exits with 1', async () => {
    const { code, stdout, stderr } = await run('count --json bad.json missing.json . b.json.gz');
    expect([code, JSON.parse(stdout)]).toEqual([1, { name: 'b.json.gz', ...countRequest(sample) }]);
    expect(stderr.trimEnd().split('\n')).toEqual([
      expect.stringMatching(/^contextfold: bad.json: line 2, column 14: expected a value/),
      'contextfold: missing.json: no such file or directory',
      'contextfold: .: is a directory; name the files in it',
    ]);
  });
});

describe.concurrent('replay', () => {
  const { totals } = replay(sample, { budget: 8000, modelInfo: { cacheRead: 0.05, cacheWrite: 2 } });
  const line = 'replay a.json b.json.gz --budget 8000 --cache-read 0.05 --cache-write 2';

  it('adds up several files at the prices given', async () => {
    const result = JSON.parse((await run(`${line} --json`)).stdout);
    expect(result.conversations.map((each) => each.totals)).toEqual([totals, totals]);
    expect(result.totals.billAfter).toBe(2 * totals.billAfter);
  });

  it('shows bills as money', async () => {
    const [before, after] = [totals.billBefore, totals.billAfter].map((bill) => ((2 * bill * 15) / 1e6).toFixed(2));
    expect((await run(`${line} --price 15`)).stdout).toMatch(
      new RegExp(`Total +${2 * totals.requests} +\\d+ +\\$${before} +\\$${after} `),
    );
  });

  it('takes prices and an automatic budget from the model', async () => {
    const { stdout } = await run(
      'replay a.json --budget auto --model us.anthropic.claude-opus-5-5-v1:0 --cache-lifetime long',
    );
    const { budget } = compact(sample, { budget: 'auto', model: 'claude-opus-5-5' }).report;
    expect(stdout).toContain(` ${budget.toLocaleString('en')} `);
    expect(stdout).toContain('$4 a million tokens, cache reads ×0.05, writes ×2.');
  });

  it('sweeps budgets and recommends one of them', async () => {
    const { rows, recommended } = JSON.parse((await run('replay a.json --sweep --json')).stdout);
    expect(rows.map((row) => row.budget)).toContain(recommended);
    expect((await run('replay a.json --sweep')).stdout).toContain(`Recommended: --budget ${recommended}`);
  });
});

describe.concurrent('usage', () => {
  it.each([
    ['', /contextfold compact/],
    ['shrink a.json', /"shrink" is not a command/],
    ['compact a.json --bugdet 5', /Unknown option '--bugdet'/],
    ['compact a.json --budget 32.000', /--budget: expected a whole number/],
    ['compact a.json --ledger-share 2', /--ledger-share: .*received 2/],
    ['compact a.json --budget 120%', /--budget: expected a whole number of tokens, "auto"/],
    ['count a.json --model-info windo=8', /--model-info: no such option/],
    ['replay a.json --sweep --budget 8k', /leave out --budget/],
    ['replay a.json --cache-read 0,1', /--cache-read: expected a number/],
  ])('refuses "%s" with exit code 2', async (line, cause) => {
    expect(await run(line)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
  });

  it.each(['compact', 'count', 'replay', 'serve', 'wrap'])(
    'documents every flag in the help of %s',
    async (command) => {
      const { stdout } = await run(`${command} --help`);
      const flags = stdout.match(/^ {2}--[a-z-]+/gm).map((flag) => flag.trim());
      expect(flags).toContain('--counter');
      expect(stdout, 'a space between each flag and its help').not.toMatch(/^ {2}--\S+ [A-Z=,…]+[A-Z][a-z]/m);
      const manual = readFileSync('docs/command-line.md', 'utf8');
      expect(flags.filter((flag) => !manual.includes(`\`${flag}`))).toEqual([]);
    },
  );
});
