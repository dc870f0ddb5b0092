// Each real client, unmodified, through `contextfold wrap` and a scripted conversation. Start it with run.ts.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sharedStart } from '../support/prompt-cache.ts';
import { violations } from '../support/validate.ts';
import { CLIENTS, INSTALLED, KEY } from './clients.ts';
import { lastLine, newMachine } from './machine.ts';
import { BURIED, MODULES, SKILL_RULES, writeFiles, writeProject } from './project.ts';
import { CLOSING, STEP_OUTPUT, SUMMARY, startModel } from './scripted-model.ts';

describe.each(Object.entries(CLIENTS))('%s', (name, client) => {
  let machine: ReturnType<typeof newMachine>;
  let files: Record<string, unknown>;
  let printed: { stdout: string; stderr: string };
  let requests = [];
  let log = [];
  const ofKind = (wanted) => requests.filter(({ kind }) => kind === wanted);
  const lineOf = ({ step }) => log.find(({ outputTokens }) => outputTokens === STEP_OUTPUT + step);

  beforeAll(async () => {
    machine = newMachine();
    const { home, project } = machine;
    const model = await startModel(client, { home, project });
    requests = model.requests;
    const url = `${model.url}/gateway`;
    files = client.files({ home, url });
    writeFiles(files);
    writeProject(project);

    printed = await machine.wrap(['--budget', String(client.budget), name, ...client.args], client.env({ url }));
    model.close();
    // For a look at what the model was sent.
    writeFileSync(join(INSTALLED, `${name}.json`), JSON.stringify(requests.map(({ kind, body }) => ({ kind, body }))));
    log = machine.log();
    console.log(`${name}: ${lastLine(printed)}`);
  });
  afterAll(() => machine.remove());

  test('does every step through the proxy, and ends with a line of savings', () => {
    expect(printed.stdout).toContain(CLOSING);
    expect(ofKind('step').filter(lineOf)).toHaveLength(MODULES + 2);
    expect(printed.stderr).toMatch(
      /\ncontextfold: \d+ requests, \d+ cuts, 1 recall, \d+ summaries; .* without Contextfold.*\n$/,
    );
  });

  test("reaches the user's own base URL with their key, and leaves their files as they were", () => {
    for (const { url, headers } of requests) {
      expect(url).toMatch(/^\/gateway\/v1/);
      expect(JSON.stringify(headers)).toContain(KEY);
      expect(Object.keys(headers).join()).not.toContain('contextfold');
    }
    for (const [path, content] of Object.entries(files)) {
      expect(readFileSync(path, 'utf8')).toBe(typeof content === 'string' ? content : JSON.stringify(content));
    }
  });

  // Without a terminal, only Claude Code leaves a trace of what it showed.
  test.runIf(name === 'claude')('shows a notice at each cut, which the model does not see', () => {
    const folder = join(machine.home, '.claude/projects');
    const transcript = readdirSync(folder, { recursive: true }).find((file) => file.endsWith('.jsonl'));
    const notices = readFileSync(join(folder, transcript), 'utf8').match(/Contextfold cut the history from [\d,]+/g);
    expect(new Set(notices).size).toBe(log.filter(({ cut }) => cut).length);
    expect(requests.filter(({ text }) => text.includes('Contextfold cut'))).toEqual([]);
  });

  test('gives up on a WebSocket after one try, if it tries one', () => {
    expect(log.filter(({ status }) => status === 426).length).toBe(name === 'codex' ? 1 : 0);
  });

  test('sends only valid requests, which fit the budget', () => {
    expect(requests.flatMap(({ body, unbound }) => [...violations(client.format, body), ...unbound])).toEqual([]);
    expect(ofKind('step').filter((request) => !lineOf(request).fits)).toEqual([]);
  });

  test('extends each request with the next, except at several cuts', () => {
    const steps = ofKind('step');
    const breaks = steps.filter(({ body }, i) => i > 0 && !sharedStart(steps[i - 1].body, body).isWhole);
    const cuts = steps.filter((request) => lineOf(request).cut);
    expect(breaks.map(({ step }) => step)).toEqual(cuts.map(({ step }) => step));
    expect(cuts.length).toBeGreaterThanOrEqual(2);
  });

  test('has a recall answered, of which the client sees nothing', () => {
    expect(requests.find(({ isLookUp }) => isLookUp).text).not.toContain(BURIED);
    expect(ofKind('recall').map(({ text }) => text.includes(BURIED))).toEqual([true]);
    expect(printed.stdout + printed.stderr).not.toContain('recall_context');
  });

  test('still has the loaded skill at the end, beside a summary', () => {
    const [first, last] = [ofKind('step')[0].text, ofKind('step').at(-1).text];
    expect(SKILL_RULES.filter((rule) => first.includes(rule))).toEqual([]);
    expect([...SKILL_RULES, SUMMARY].filter((text) => !last.includes(text))).toEqual([]);
  });
});
