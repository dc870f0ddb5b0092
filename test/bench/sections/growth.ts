// Whether time and memory follow the input, for inputs that are large in different ways.
import { importBundled } from '../bundle.ts';
import { bestOf, figure, inChild, progress, type Run, table, timed, times, withFile } from '../measure.ts';
import { SCALES } from '../synthetic.ts';

const { compact, forgetEverything } = await importBundled('library.ts');

/** Makes V8 collect as it must in a Worker's isolate. */
const SMALL_HEAP = ['--max-old-space-size=128', '--max-semi-space-size=2'];

export async function growth({ rounds, only }: Run): Promise<string> {
  const rows = [];
  for (const [name, [budget, make]] of Object.entries(SCALES).filter(([name]) => only.test(name))) {
    progress(`Large inputs: ${name}`);
    const run = (request) => async () => {
      const body = JSON.parse(JSON.stringify(request));
      forgetEverything('wasm');
      return { ms: await timed(() => compact(body, { budget })) };
    };
    const whole = make(10);
    const { small, large } = await bestOf(rounds, { small: run(make(1)), large: run(whole) });
    const confined = await withFile(whole, (path) => inChild(SMALL_HEAP, 'compact', path, String(budget)));
    const inSmallHeap = confined ? figure(confined.ms) : 'out of memory';
    rows.push([name, figure(budget), figure(large.ms), times(large.ms / small.ms), inSmallHeap]);
  }
  return table(['Input', 'Budget', 'ms', '÷ a tenth of it', 'ms in a new process with a heap of 128 MB'], rows);
}
