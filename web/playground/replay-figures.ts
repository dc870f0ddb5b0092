// The figures of all the requests: the bill, the charts, and what is wrong with a budget.
import type { Replay, ReplayStep } from '../../src/replay/replay.ts';
import { dollars, plural, share, whole } from '../../src/replay/wording.ts';
import { lineChart, type Series } from '../chart.ts';
import { byId } from '../dom.ts';
import { showAlert } from './alerts.ts';

type Measure = Extract<keyof ReplayStep, `tokens${string}` | `bill${string}`>;

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const shortDollars = (amount: number): string => (amount < 100 ? dollars(amount) : `$${short(amount)}`);

function warningsFor({ totals }: Replay): string[] {
  const { requests, overBudget, billBefore, billAfter } = totals;
  const extra = share(billAfter - billBefore, billBefore);
  return [
    overBudget > 0 && `${whole(overBudget)} of ${plural(requests, 'request')} did not fit the budget.`,
    billAfter > billBefore * 1.005 &&
      `Compaction costs ${extra} more here: after a cut the provider has to cache the request again, and these cuts do not earn that back. Try a larger budget.`,
  ].filter((warning) => warning !== false);
}

function remarksFor({ model, clientLimit, totals }: Replay): string[] {
  const { cuts, overBudget, clientCompactions } = totals;
  return [
    cuts === 0 && overBudget === 0 && 'Every request fits this budget, so nothing was cut. Lower it to see a cut.',
    clientCompactions > 0 &&
      `Without Contextfold, the client is taken to compact by itself past ${whole(clientLimit)} tokens, which is ${plural(clientCompactions, 'time')} here.`,
    !model.prices &&
      'There is no price for this model, so bills are in uncached tokens. Pick a model or enter a price.',
  ].filter((remark) => remark !== false);
}

export function showReplay(replay: Replay): void {
  const { model, budget, isTimed, steps, totals } = replay;
  const unitPrice = model.prices ? model.prices.input / 1e6 : 1;
  const money = model.prices ? dollars : whole;
  byId('bill').textContent = money(totals.billAfter * unitPrice);
  byId('plain-bill').textContent =
    `${share(totals.billAfter, totals.billBefore)} of ${money(totals.billBefore * unitPrice)}`;
  byId('cuts').textContent = whole(totals.cuts);
  byId('requests').textContent = `in ${plural(totals.requests, 'request')}`;
  byId('assumptions').textContent = isTimed
    ? 'The cache expires in the pauses that this log records.'
    : 'This file has no times, so the cache never expires.';
  showAlert('warnings', warningsFor(replay).join(' '));
  showAlert('remarks', remarksFor(replay).join(' '));

  const labels = steps.map(({ cut }, index) => `Request ${whole(index + 1)}${cut ? ', a cut' : ''}`);
  const series = (without: Measure, folded: Measure, scale: number): Series[] => [
    { name: 'Without Contextfold', kind: 'plain', values: steps.map((step) => step[without] * scale) },
    { name: 'With Contextfold', kind: 'folded', values: steps.map((step) => step[folded] * scale) },
  ];
  byId('charts').replaceChildren(
    lineChart({
      name: 'Tokens in each request',
      labels,
      series: series('tokensAlone', 'tokensAfter', 1),
      format: whole,
      formatTick: short,
      limit: budget === undefined ? undefined : { name: 'budget', value: budget },
    }),
    lineChart({
      name: 'Input bill so far',
      labels,
      series: series('billBefore', 'billAfter', unitPrice),
      format: money,
      formatTick: model.prices ? shortDollars : short,
    }),
  );
}
