// A user's machine for one test: an empty home, a project, and the installed clients on the path.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { INSTALLED } from './clients.ts';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run this with `npm run test:clients`.');

// opencode would download ripgrep, which Codex happens to ship.
const vendor = join(INSTALLED, `node_modules/@openai/codex-linux-${process.arch}/vendor`);
const codexTools = join(vendor, readdirSync(vendor)[0], 'codex-path');
const PATH = [join(INSTALLED, 'node_modules/.bin'), codexTools, '/usr/bin', '/bin'].join(':');

export function newMachine() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'contextfold-client-')));
  const [home, project, TMPDIR, logFile] = ['home', 'project', 'tmp', 'log'].map((part) => join(root, part));
  for (const folder of [home, project, TMPDIR]) mkdirSync(folder);

  /** Resolves to `code`, `stdout` and `stderr`. */
  const run = (command, args, env) =>
    new Promise((done) => {
      const options = { cwd: project, env: { PATH, HOME: home, TMPDIR, ...env }, timeout: 600_000, maxBuffer: 2 ** 28 };
      const onExit = (error, stdout, stderr) =>
        done({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr });
      execFile(command, args, options, onExit).stdin.end();
    });

  return {
    home,
    project,
    run,
    wrap: (args, env) => run(process.execPath, [resolve('dist/cli/main.js'), 'wrap', '--log', logFile, ...args], env),
    /** The proxy's lines, over all runs. */
    log: () => (readFileSync(logFile, 'utf8').match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line)),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export const lastLine = ({ stderr }) => stderr.trim().split('\n').at(-1);
