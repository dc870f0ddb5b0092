// Claude Code and Codex with default settings, once alone and once through `wrap` with its defaults. The conversation
// passes the client's own limit, is resumed at once, and is resumed again after the provider's cache has expired.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { billingModel } from './billing-model.ts';
import { CLIENTS, KEY } from './clients.ts';
import { startCompanyProxy } from './company-proxy.ts';
import { lastLine, newMachine } from './machine.ts';
import { CLOSING } from './scripted-model.ts';

const TWO_DAYS = 48 * 3_600_000;
const clockAhead = (ms) =>
  `--import=data:text/javascript,${encodeURI(`const { now } = Date; Date.now = () => now() + ${ms};`)}`;

const AGENTS = {
  claude: {
    env: { ANTHROPIC_API_KEY: KEY },
    start: ['-p'],
    resume: ['--continue', '-p'],
    files: [100, 6, 6],
    isCompaction: (headers) => headers['x-claude-code-request-class'] === 'compaction',
  },
  codex: {
    env: { CODEX_API_KEY: KEY },
    start: ['exec', '--skip-git-repo-check'],
    resume: ['exec', '--skip-git-repo-check', 'resume', '--last'],
    files: [48, 6, 6],
    isCompaction: (headers) => headers['x-codex-turn-metadata']?.includes('"request_kind":"compaction"'),
  },
};

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const billOf = ({ requests }) => sum(requests.map(({ dollars }) => dollars));
const ofKind = (wanted, ...runs) => runs.flatMap(({ requests }) => requests).filter(({ kind }) => kind === wanted);

describe.each(Object.entries(AGENTS))('%s with default settings', (name, agent) => {
  const machines = [];
  /** Three runs each, with what was printed and what the provider was sent. */
  let alone = [];
  let wrapped = [];

  async function converse(isWrapped) {
    const machine = newMachine();
    machines.push(machine);
    const model = billingModel({ ...CLIENTS[name], ...agent }, machine.project);
    const proxy = await startCompanyProxy(model.answer);
    const runs = [];
    for (const [index, files] of agent.files.entries()) {
      const isAfterGap = index === 2;
      if (isAfterGap) model.expireCache();
      model.willRead(files);
      const args = [...(index === 0 ? agent.start : agent.resume), `Read part ${index + 1} of the handbook.`];
      const env = { ...agent.env, ...proxy.env, NODE_OPTIONS: clockAhead(isAfterGap ? TWO_DAYS : 0) };
      const before = model.requests.length;
      const printed = await (isWrapped ? machine.wrap([name, ...args], env) : machine.run(name, args, env));
      expect(printed.stdout, printed.stderr.slice(-2000)).toContain(CLOSING);
      runs.push({ ...printed, requests: model.requests.slice(before) });
    }
    proxy.close();
    return runs;
  }

  beforeAll(async () => {
    alone = await converse(false);
    wrapped = await converse(true);
    for (const [index, run] of wrapped.entries()) {
      const [bill, plain] = [run, alone[index]].map((each) => billOf(each).toFixed(2));
      console.log(`${name}, billed $${bill} and alone $${plain}: ${lastLine(run)}`);
    }
  });
  afterAll(() => {
    for (const machine of machines) machine.remove();
  });

  test('is cut before it would compact by itself', () => {
    expect(ofKind('compaction', ...alone)).not.toEqual([]);
    expect(ofKind('compaction', ...wrapped)).toEqual([]);
    expect(lastLine(wrapped[0])).toMatch(/, [1-9]\d* cuts?[,;]/);
  });

  test('picks up its cached history when it is resumed in a new wrap', () => {
    const [last, first] = [ofKind('step', wrapped[0]).at(-1), ofKind('step', wrapped[1])[0]];
    expect(first.cached).toBeGreaterThanOrEqual(last.input);
  });

  test('is cut at once after the idle gap, when that is free, and keeps its cache from there', () => {
    const [first, ...later] = ofKind('step', wrapped[2]);
    expect(wrapped[2].requests[0]).toBe(first);
    expect(first.input).toBeLessThan(0.75 * ofKind('step', wrapped[1]).at(-1).input);
    expect(later.map(({ cached }) => cached)).toEqual([first, ...later].slice(0, -1).map(({ input }) => input));
  });

  test('reports the bill that the provider counted, and a saving within 5 points of the true one', () => {
    const reported = wrapped.map((run) =>
      /\$([\d.]+), against about \$([\d.]+)/.exec(lastLine(run)).slice(1).map(Number),
    );
    const [bill, baseline] = [0, 1].map((side) => sum(reported.map((pair) => pair[side])));
    const [trueBill, trueBaseline] = [wrapped, alone].map((runs) => sum(runs.map(billOf)));
    expect(Math.abs(bill / trueBill - 1)).toBeLessThan(0.02);
    expect(Math.abs(bill / baseline - trueBill / trueBaseline)).toBeLessThan(0.05);
    const [, percent, word] = /\((\d+)% (saved|more)\)/.exec(lastLine(wrapped[0]));
    const trueSaving = 100 * (1 - billOf(wrapped[0]) / billOf(alone[0]));
    expect(Math.abs((word === 'saved' ? percent : -percent) - trueSaving)).toBeLessThan(5);
  });
});
