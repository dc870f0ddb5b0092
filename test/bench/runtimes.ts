// Each runtime answers the commands of contests.ts. All are timed from outside, as workerd's own clock stands still.
import { launchChromium } from '../browser/browser.ts';
import { bundle, importBundled, workerStarter } from './bundle.ts';
import { peers } from './peers.ts';

export interface Runtime {
  readonly name: string;
  ask(command: string, ...values: unknown[]): Promise<unknown>;
  close(): unknown;
}

async function node(): Promise<Runtime> {
  const { commands } = await importBundled('contests.ts');
  return {
    name: `Node ${process.versions.node}`,
    ask: async (command, ...values) => commands[command](...values, peers),
    close() {},
  };
}

async function workerd(): Promise<Runtime> {
  const worker = (await workerStarter('worker.ts'))();
  return {
    name: 'workerd',
    async ask(...message) {
      const response = await worker.dispatchFetch('http://localhost/', {
        method: 'POST',
        body: JSON.stringify(message),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    close: () => worker.dispose(),
  };
}

async function chromium(): Promise<Runtime | undefined> {
  const browser = await launchChromium().catch((error) => console.error(`Skipping Chromium. ${error.message}`));
  if (!browser) return undefined;
  const { outputFiles } = await bundle('contests.ts', { globalName: 'bench' });
  const page = await browser.newPage();
  await page.addScriptTag({ content: `(() => { ${outputFiles[0].text}; globalThis.bench = bench; })()` });
  return {
    name: `Chromium ${browser.version().split('.')[0]}`,
    ask: (command, ...values) =>
      page.evaluate(
        ([name, json]) => globalThis.bench.commands[name](...JSON.parse(json)),
        [command, JSON.stringify(values)],
      ),
    close: () => browser.close(),
  };
}

export const RUNTIMES = { node, workerd, chromium };
