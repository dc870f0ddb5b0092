import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { upstreamsAt } from '../adapters/provider/server.ts';

/** Runs `contextfold serve` on a free port, with every provider turned off unless `vars` names one. */
export async function startServer(state, { vars = {}, args = [], program = 'dist/cli/main.js' } = {}) {
  const env = { ...upstreamsAt(''), ...vars };
  const child = spawn(process.execPath, [program, 'serve', '--port', '0', '--state', state, ...args], { env });
  const exited = once(child, 'close');
  let [output, errors] = ['', ''];
  child.stderr.on('data', (chunk) => (errors += chunk));
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      output += chunk;
      output.replace(/(?<=ready on )\S+/, resolve);
    });
    exited.then(([code]) => reject(new Error(`${code}: ${errors}`)));
  });
  return {
    url,
    pid: child.pid,
    output: () => output,
    errors: () => errors,
    /** Resolves to the exit code. */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
