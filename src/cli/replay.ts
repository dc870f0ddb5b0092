import type { CacheLifetime } from '../billing/caching.ts';
import { DEFAULT_BUDGET, type Replay, type ReplayOptions, replay, replayOptionsFor } from '../replay/replay.ts';
import { type BudgetTotals, replayAtEachBudget, sweepOf } from '../replay/sweep.ts';
import { addTotals } from '../replay/totals.ts';
import { share } from '../replay/wording.ts';
import type { Command, Invocation } from './command.ts';
import { COMPACT_FLAGS, decimalFlag, usageError } from './flags.ts';
import { eachConversation, type Named, print } from './io.ts';
import { progressLine } from './progress.ts';
import { describeReplays, describeSweep, type NamedReplay } from './replay-text.ts';

const { everyRequest: _alwaysTrueInAReplay, ...SHARED_FLAGS } = COMPACT_FLAGS;

function readLifetime(uses: string[]): CacheLifetime {
  const text = uses[uses.length - 1];
  if (text === 'short' || text === 'long') return text;
  throw new Error(`expected short or long, got "${text}"`);
}

function optionsFor({ options, values }: Invocation, recording: Named): ReplayOptions {
  const { cacheRead, cacheWrite, price } = values as Partial<Record<string, number>>;
  const prices = Object.entries({ cacheRead, cacheWrite, inputPrice: price }).filter(([, each]) => each !== undefined);
  return replayOptionsFor(recording, {
    ...options,
    modelInfo: { ...options.modelInfo, ...Object.fromEntries(prices) },
    cacheLifetime: values.cacheLifetime as CacheLifetime | undefined,
    summarise: Boolean(values.summarise),
  });
}

/** Runs `visit` on each conversation, and shows how far it has got. */
function withProgress(
  invocation: Invocation,
  visit: (named: Named, options: ReplayOptions, onProgress: (done: number, all: number) => void) => void,
): Promise<number> {
  const progress = progressLine(process.stderr);
  let number = 0;
  return eachConversation(invocation, (named) => {
    number++;
    visit(named, optionsFor(invocation, named), (done, all) =>
      progress.show(`Replaying conversation ${number}: ${share(done, all)} of ${named.name}`),
    );
    progress.clear();
  });
}

async function replayAll(invocation: Invocation): Promise<number> {
  const replays: NamedReplay[] = [];
  const exit = await withProgress(invocation, ({ name, request }, options, onProgress) => {
    replays.push({ name, ...replay(request, options, onProgress) });
  });
  const { budget = DEFAULT_BUDGET } = invocation.options;
  const totals = addTotals(replays.map((each) => each.totals));
  if (invocation.values.json) print(JSON.stringify({ budget, conversations: replays, totals }));
  else if (replays.length > 0) print(describeReplays(replays));
  return exit;
}

async function sweepAll(invocation: Invocation): Promise<number> {
  if (invocation.options.budget !== undefined) throw usageError('--sweep tries its own budgets; leave out --budget');
  const replays: Replay[] = [];
  const conversations: BudgetTotals[] = [];
  const exit = await withProgress(invocation, ({ request }, options, onProgress) => {
    const { automatic, totals } = replayAtEachBudget(request, options, onProgress);
    replays.push(automatic);
    conversations.push(totals);
  });
  if (conversations.length === 0) return exit;
  const sweep = sweepOf(conversations);
  print(invocation.values.json ? JSON.stringify(sweep) : describeSweep(sweep, replays));
  return exit;
}

export const replayCommand: Command = {
  usage: 'replay [FILE…] [--budget N | --sweep]',
  summary: 'Show what conversations would have cost, request by request, with Contextfold and without.',
  flags: {
    ...SHARED_FLAGS,
    budget: { ...COMPACT_FLAGS.budget, help: `Tokens, a share of the window, or auto (default ${DEFAULT_BUDGET}).` },
    sweep: { help: 'Try a range of budgets, and recommend one.' },
    summarise: { help: "Price a model's summary at each cut." },
    cacheLifetime: {
      value: 'NAME',
      help: "short or long. By default, what the request's cache markers ask for.",
      read: readLifetime,
    },
    cacheRead: decimalFlag("What a cached token costs, as a multiple of plain input. By default, the model's price."),
    cacheWrite: decimalFlag('What writing a token to the cache costs, likewise.'),
    price: decimalFlag("What a million plain input tokens cost. By default, the model's list price."),
    json: { help: 'Write one JSON document, with every request.' },
  },
  run: (invocation) => (invocation.values.sweep ? sweepAll(invocation) : replayAll(invocation)),
};
