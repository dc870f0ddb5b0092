// Node loads this before Gemini CLI or Qwen Code, through NODE_OPTIONS. Both start themselves again in a child process,
// which must be rerouted too. The programs that the agent runs inherit the variable as well, and must be left alone.
// So the first process notes the folder of its script, and only scripts in that folder count as the client.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { reroute } from './reroute.ts';

const folder = dirname(realpathSync(process.argv[1] ?? process.execPath));
process.env.CONTEXTFOLD_WRAP_FOLDER ||= folder;

if (folder === process.env.CONTEXTFOLD_WRAP_FOLDER) {
  reroute(globalThis);
  // Qwen Code calls the `fetch` of its own copy of undici.
  const chunks = join(folder, 'chunks');
  for (const name of existsSync(chunks) ? readdirSync(chunks) : []) {
    if (/^undici-.*\.js$/.test(name)) reroute((await import(pathToFileURL(join(chunks, name)).href)).default);
  }
}
