// `npm run test:clients [-- NAME…]`: installs real coding agents, then runs their test with no network but loopback.
// It needs Linux, for `unshare`.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { CLIENTS, INSTALLED } from './clients.ts';
import { writeFiles } from './project.ts';

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CLIENTS);
const unknown = names.find((name) => !(name in CLIENTS));
if (unknown) throw new Error(`"${unknown}" is not one of ${Object.keys(CLIENTS).join(', ')}`);

// The clients need a later Node than the project does. These three packages put their program in place with a script.
const allowScripts = { node: true, 'opencode-ai': true, '@anthropic-ai/claude-code': true };
const packages = ['node@24.24.0', ...Object.values(CLIENTS).map((client) => client.package)];
const dependencies = Object.fromEntries(packages.map((specifier) => specifier.split(/(?!^)@/)));
writeFiles({ [join(INSTALLED, 'package.json')]: { private: true, dependencies, allowScripts } });
// `npm run` describes the checkout in these, which would steer the npm that is run from here.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package_|config_(local_prefix|allow_scripts))/i.test(name)),
);
execFileSync('npm', ['install', '--no-audit', '--no-fund', '--loglevel=error'], {
  cwd: INSTALLED,
  env,
  stdio: 'inherit',
});

const namespace = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
const vitest = ['npx', 'vitest', 'run', '--config', 'test/clients/vitest.config.ts', '-t', `^(${names.join('|')}) `];
const withLoopback = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const { status, error } = spawnSync('unshare', [...namespace, ...withLoopback, ...vitest], { stdio: 'inherit' });
if (error) throw error;
process.exitCode = status ?? 1;
