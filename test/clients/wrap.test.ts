// Each real client, unmodified, through `contextfold wrap` and a scripted conversation. Start it with run.ts.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sharedStart } from '../support/prompt-cache.ts';
import { violations } from '../support/validate.ts';
import { CLIENTS, INSTALLED, KEY } from './clients.ts';
import { BURIED, MODULES, SKILL_RULES, writeFiles, writeProject } from './project.ts';
import { CLOSING, STEP_OUTPUT, SUMMARY, startModel } from './scripted-model.ts';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run this with `npm run test:clients`.');

const vendor = join(INSTALLED, `node_modules/@openai/codex-linux-${process.arch}/vendor`);
const codexTools = join(vendor, readdirSync(vendor)[0], 'codex-path');

describe.each(Object.entries(CLIENTS))('%s', (name, client) => {
  let scratch: string;
  let files: Record<string, unknown>;
  let printed: { stdout: string; stderr: string };
  let requests = [];
  let log = [];
  const ofKind = (wanted) => requests.filter(({ kind }) => kind === wanted);
  const lineOf = ({ step }) => log.find(({ outputTokens }) => outputTokens === STEP_OUTPUT + step);

  beforeAll(async () => {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), 'contextfold-client-')));
    const [home, project, temporary, logFile] = ['home', 'project', 'tmp', 'log'].map((part) => join(scratch, part));
    const model = await startModel(client, { home, project });
    requests = model.requests;
    const url = `${model.url}/gateway`;
    files = client.files({ home, url });
    writeFiles(files);
    writeProject(project);
    mkdirSync(temporary);

    // opencode would download ripgrep, which Codex happens to ship.
    const PATH = [join(INSTALLED, 'node_modules/.bin'), codexTools, '/usr/bin', '/bin'].join(':');
    const env = { PATH, HOME: home, TMPDIR: temporary, ...client.env({ url }) };
    const flags = ['--budget', String(client.budget), '--log', logFile];
    const args = [resolve('dist/cli/main.js'), 'wrap', ...flags, name, ...client.args];
    const running = promisify(execFile)(process.execPath, args, { cwd: project, env, timeout: 120_000 });
    running.child.stdin.end();
    printed = await running.finally(() => {
      model.close();
      // For a look at what the model was sent.
      writeFileSync(
        join(INSTALLED, `${name}.json`),
        JSON.stringify(requests.map(({ kind, body }) => ({ kind, body }))),
      );
    });
    log =
      readFileSync(logFile, 'utf8')
        .match(/^\{.*/gm)
        ?.map((line) => JSON.parse(line)) ?? [];
    console.log(`${name}: ${printed.stderr.trim().split('\n').at(-1)}`);
  });
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));

  test('does every step through the proxy, and ends with a line of savings', () => {
    expect(printed.stdout).toContain(CLOSING);
    expect(ofKind('step').filter(lineOf)).toHaveLength(MODULES + 2);
    expect(printed.stderr).toMatch(
      /\ncontextfold: \d+ requests, \d+ cuts, 1 recall, \d+ summaries; .* without compaction.*\n$/,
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
