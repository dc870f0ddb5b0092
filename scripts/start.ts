// `npm start`: builds, then serves the Worker on loopback until it is interrupted.
import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const USAGE = `Usage: npm start -- [--port N] [--state DIRECTORY] [--no-build]

  --port      The port on 127.0.0.1 (default 8787; 0 takes any free one)
  --state     Where stored conversations and stats are kept (default .wrangler/state/conversations)
  --no-build  Serve what the last build made

Settings are read from CONTEXTFOLD_* variables and from .dev.vars. See docs/server.md.`;

/** workerd would report a taken port as a crash, and only after the build. */
async function checkPort(port: number): Promise<void> {
  const probe = createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening').catch((error) => {
    throw error.code === 'EADDRINUSE' ? new Error(`port ${port} is in use; choose another with --port`) : error;
  });
  await once(probe.close(), 'close');
}

/** A signal sent to npm alone ends the shell that it ran this script in, and never arrives here. */
function stopWithParent(): void {
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.exit(), 250).unref();
}

async function start(): Promise<void> {
  const { values } = parseArgs({
    options: {
      port: { type: 'string', default: '8787' },
      state: { type: 'string', default: join(ROOT, '.wrangler/state/conversations') },
      'no-build': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(USAGE);
  const port = Number(values.port);
  if (!/^\d+$/.test(values.port) || port > 65_535) throw new Error('--port takes a number from 0 to 65535');
  await checkPort(port);
  if (process.env.npm_lifecycle_event === 'start') stopWithParent();

  if (!values['no-build']) execSync('npm run --silent build', { cwd: ROOT, stdio: 'inherit' });
  const settings = Object.entries(process.env).filter(([name]) => name.startsWith('CONTEXTFOLD_'));
  const vars = Object.fromEntries(settings) as Record<string, string>;
  // Loading wrangler takes a while, which a mistake in the arguments need not wait for.
  const { serve } = await import('./serve.ts');
  // npm runs scripts from the project's root, and INIT_CWD is where the user typed the path.
  const server = await serve({ port, state: resolve(process.env.INIT_CWD ?? '.', values.state), vars });
  console.log(`Contextfold is ready on ${server.url}`);
}

// Miniflare stops workerd when this process is interrupted or exits.
await start().catch((error: Error) => {
  console.error(`Contextfold could not start: ${error.message}`);
  process.exit(1);
});
