// The tables and notes that `replay` prints.
import type { Replay } from '../replay/replay.ts';
import type { Sweep } from '../replay/sweep.ts';
import { addTotals, billShare, type Totals } from '../replay/totals.ts';
import { dollars, plural, share, whole } from '../replay/wording.ts';
import { table } from './io.ts';

export type NamedReplay = Replay & { readonly name: string };

const BILL_HEADINGS = ['Cuts', 'Bill without', 'Bill with', 'Share'];

function billCells(totals: Totals, inMoney: boolean): string[] {
  const { cuts, billBefore, billAfter, dollarsBefore = 0, dollarsAfter = 0 } = totals;
  const bills = inMoney ? [dollars(dollarsBefore), dollars(dollarsAfter)] : [whole(billBefore), whole(billAfter)];
  return [whole(cuts), ...bills, billBefore ? share(billShare(totals), 1) : '–'];
}

function pricesNote({ model, caching }: Replay): string {
  const { name, prices, cache, surcharge } = model;
  const input = prices ? `$${prices.input} a million tokens` : 'no known price';
  const write = caching.lifetime === 'long' ? cache.longWrite : cache.write;
  const step = surcharge ? `, and all ×${surcharge.factor} above ${whole(surcharge.above)} tokens` : '';
  return `  ${name ?? 'No model named'}: ${input}, cache reads ×${cache.read}, writes ×${write}${step}.`;
}

/** What the bills rest on. */
function assumptions(replays: readonly Replay[], inMoney: boolean): string[] {
  const { clientCompactions } = addTotals(replays.map(({ totals }) => totals));
  const compacting = replays.filter(({ totals }) => totals.clientCompactions > 0);
  const limits = [...new Set(compacting.map(({ clientLimit }) => whole(clientLimit)))].join(' or ');
  const notes = [
    `Bills are for input, ${inMoney ? 'in US dollars' : 'in tokens at the ordinary input price'}:`,
    ...new Set(replays.map(pricesNote)),
    replays.some(({ caching }) => caching.assumesMarker) &&
      'Where a request for Claude has no cache marker, one is assumed on its last message. Without it nothing is cached.',
    replays.some(({ caching }) => !caching.cachesHistory) &&
      'Where a request for Claude marks only its system text or tools, its history is billed uncached.',
    clientCompactions > 0 &&
      `Without Contextfold, the client is taken to compact by itself past ${limits} tokens, which is ${plural(clientCompactions, 'time')} here. --client-limit sets another size.`,
    replays.some(({ isTimed }) => !isTimed) && 'Where a file has no times, the cache never expires.',
  ];
  return notes.filter((note) => note !== false);
}

export function describeReplays(replays: readonly NamedReplay[]): string {
  const total = addTotals(replays.map(({ totals }) => totals));
  const inMoney = total.dollarsBefore !== undefined;
  const row = (name: string, budget: string, totals: Totals): string[] => [
    name,
    budget,
    whole(totals.requests),
    ...billCells(totals, inMoney),
  ];
  return [
    table([
      ['Conversation', 'Budget', 'Requests', ...BILL_HEADINGS],
      ...replays.map(({ name, budget = 0, totals }) => row(name, whole(budget), totals)),
      ...(replays.length > 1 ? [row('Total', '', total)] : []),
    ]),
    '',
    `${whole(total.tokensAfter)} tokens are sent in place of ${whole(total.tokensBefore)}.`,
    ...assumptions(replays, inMoney),
    ...(total.overBudget > 0 ? [`${plural(total.overBudget, 'request')} could not be brought within the budget.`] : []),
  ].join('\n');
}

export function describeSweep({ rows, recommended }: Sweep, replays: readonly Replay[]): string {
  const inMoney = rows[0].totals.dollarsBefore !== undefined;
  return [
    table([
      ['Budget', ...BILL_HEADINGS, 'Dearer', 'Over budget'],
      ...rows.map(({ budget, totals, dearer }) => [
        budget === 'auto' ? budget : whole(budget),
        ...billCells(totals, inMoney),
        whole(dearer),
        whole(totals.overBudget),
      ]),
    ]),
    '',
    recommended === 'auto'
      ? 'Recommended: --budget auto. A fixed budget would save little more.'
      : `Recommended: --budget ${recommended}, the largest that gives three quarters of the best saving.`,
    '"Dearer" counts the conversations that cost over 5% more than without Contextfold, and "Over budget" counts requests.',
    ...assumptions(replays, inMoney),
  ].join('\n');
}
