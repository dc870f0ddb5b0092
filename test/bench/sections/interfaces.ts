// Each interface that users call, on a small and a large conversation.
import { importBundled } from '../bundle.ts';
import { bestOf, encode, figure, median, progress, type Run, table, timed, times } from '../measure.ts';
import { conversation } from '../synthetic.ts';

const { INTERFACES, forgetEverything, roundTripBytes } = await importBundled('interfaces.ts');

/** Each size has this many calls, and a budget under which it is cut. */
const SIZES = [
  { calls: 15, budget: 6000 },
  { calls: 300, budget: 32_000 },
];
/** The next request is the median of so many, which leaves out those that make a cut. */
const NEXT_REQUESTS = 5;
const WARM_UP_ROUNDS = 3;

function measurement(open, request, budget) {
  return async () => {
    forgetEverything('wasm');
    const prepare = open(request, budget);
    const spent = [];
    for (let left = NEXT_REQUESTS; left >= 0; left--)
      spent.push(await timed(prepare(request.messages.length - 2 * left)));
    return { cold: spent[0], next: median(spent.slice(1)) };
  };
}

export async function interfaces({ rounds, only }: Run): Promise<string> {
  const rows = [];
  for (const [name, open] of Object.entries(INTERFACES).filter(([name]) => only.test(name))) {
    progress(`Interfaces: ${name}`);
    const cells = [];
    for (const { calls, budget } of SIZES) {
      const request = conversation(50, calls);
      const bytes = encode(request);
      const { own, roundTrip } = await bestOf(WARM_UP_ROUNDS + rounds, {
        own: measurement(open, request, budget),
        roundTrip: async () => ({ ms: await timed(() => roundTripBytes(bytes)) }),
      });
      cells.push(...[own.cold, own.next].map((ms) => `${figure(ms)} (${times(ms / roundTrip.ms)})`));
    }
    rows.push([name, ...cells]);
  }
  const columns = SIZES.flatMap(({ calls }) => [`${calls} steps, cold`, 'Next']);
  return table(['ms (÷ a JSON round trip)', ...columns], rows);
}
