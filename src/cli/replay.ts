import type { Budget } from '../models/budget.ts';
import { type CachePrices, DEFAULT_PRICES } from '../replay/bill.ts';
import { type Replay, replay, type Totals } from '../replay/replay.ts';
import { plural, share, whole } from '../replay/wording.ts';
import type { Command } from './command.ts';
import { COMPACT_FLAGS, decimalFlag } from './flags.ts';
import { eachConversation, print, table } from './io.ts';
import { progressLine } from './progress.ts';

const DEFAULT_BUDGET = 32_000;
const { everyRequest: _alwaysTrueInAReplay, ...SHARED_FLAGS } = COMPACT_FLAGS;

type NamedReplay = Replay & { readonly name: string };

function totalOf(replays: readonly Replay[]): Totals {
  const sum = (key: keyof Totals): number => replays.reduce((total, { totals }) => total + totals[key], 0);
  return {
    requests: sum('requests'),
    cuts: sum('cuts'),
    overBudget: sum('overBudget'),
    tokensBefore: sum('tokensBefore'),
    tokensAfter: sum('tokensAfter'),
    billBefore: sum('billBefore'),
    billAfter: sum('billAfter'),
  };
}

function describe(replays: readonly NamedReplay[], budget: Budget, prices: CachePrices, price?: number): string {
  const total = totalOf(replays);
  const cost = (bill: number): string => (price === undefined ? whole(bill) : ((bill * price) / 1e6).toFixed(2));
  const row = (name: string, { requests, cuts, billBefore, billAfter }: Totals): string[] => [
    name,
    whole(requests),
    whole(cuts),
    cost(billBefore),
    cost(billAfter),
    share(billAfter, billBefore),
  ];
  return [
    table([
      ['Conversation', 'Requests', 'Cuts', 'Bill without', 'Bill with', 'Share'],
      ...replays.map(({ name, totals }) => row(name, totals)),
      ...(replays.length > 1 ? [row('Total', total)] : []),
    ]),
    '',
    `At a budget of ${typeof budget === 'number' ? whole(budget) : budget}, ${whole(total.tokensAfter)} tokens are sent in place of ${whole(total.tokensBefore)}.`,
    `Bills are for input only, ${price === undefined ? 'in uncached tokens' : `at ${price} a million tokens`}, with cache reads at ×${prices.read} and writes at ×${prices.write}.`,
    ...(total.overBudget > 0 ? [`${plural(total.overBudget, 'request')} could not be brought within the budget.`] : []),
  ].join('\n');
}

export const replayCommand: Command = {
  usage: 'replay [FILE…] [--budget N]',
  summary: 'Show what conversations would have cost, request by request, with and without compaction.',
  flags: {
    ...SHARED_FLAGS,
    budget: { ...COMPACT_FLAGS.budget, help: `Tokens for each request (default ${DEFAULT_BUDGET}).` },
    cacheRead: decimalFlag(`What a cached token costs, as a multiple of plain input (default ${DEFAULT_PRICES.read}).`),
    cacheWrite: decimalFlag(`What writing a token to the cache costs, likewise (default ${DEFAULT_PRICES.write}).`),
    price: decimalFlag('What a million plain input tokens cost, to show bills as money.'),
    json: { help: 'Write one JSON document, with every request.' },
  },
  async run(invocation) {
    const {
      cacheRead = DEFAULT_PRICES.read,
      cacheWrite = DEFAULT_PRICES.write,
      price,
    } = invocation.values as Partial<Record<string, number>>;
    const prices = { read: cacheRead, write: cacheWrite };
    const options = { budget: DEFAULT_BUDGET, ...invocation.options };
    const replays: NamedReplay[] = [];
    const progress = progressLine(process.stderr);
    const exit = await eachConversation(invocation, ({ name, request }) => {
      const onProgress = (done: number, all: number): void =>
        progress.show(`Replaying conversation ${replays.length + 1}: ${share(done, all)} of ${name}`);
      replays.push({ name, ...replay(request, options, prices, onProgress) });
      progress.clear();
    });
    const { budget } = options;
    if (invocation.values.json)
      print(
        JSON.stringify({
          budget,
          prices: { ...prices, input: price },
          conversations: replays,
          totals: totalOf(replays),
        }),
      );
    else if (replays.length > 0) print(describe(replays, budget, prices, price));
    return exit;
  },
};
