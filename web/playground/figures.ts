// The numbers: tokens, the bill, the charts, and what is wrong with a budget.
import type { Replay } from '../../src/replay/replay.ts';
import { breakdownRows, dollars, plural, share, whole } from '../../src/replay/wording.ts';
import { lineChart, type Series } from '../chart.ts';
import { byId } from '../dom.ts';
import { showAlert } from './alerts.ts';
import { meterRow } from './meters.ts';
import type { Result } from './protocol.ts';

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const shortDollars = (amount: number): string => (amount < 100 ? dollars(amount) : `$${short(amount)}`);

export function showResult({ report, before, after }: Result): void {
  byId('after').textContent = whole(report.tokensAfter);
  byId('before').textContent = `of ${plural(report.tokensBefore, 'token')}`;
  byId('counting').textContent = report.exact ? 'Exact counts' : 'Estimated for this model';
  showAlert('floor', report.floor && `The last request does not fit: ${report.floor.message}.`);
  const most = Math.max(...Object.values(before), ...Object.values(after));
  byId('breakdown').replaceChildren(
    ...breakdownRows(before, after).map(([label, from, to]) =>
      meterRow(label, [from / most, to / most], whole(from), whole(to)),
    ),
  );
}

function warningsFor({ totals }: Replay): string[] {
  const { requests, overBudget, billBefore, billAfter } = totals;
  const extra = share(billAfter - billBefore, billBefore);
  return [
    overBudget > 0 && `${whole(overBudget)} of ${plural(requests, 'request')} did not fit the budget.`,
    billAfter > billBefore * 1.005 &&
      `Compaction costs ${extra} more here: after a cut the provider has to cache the request again, and these cuts do not earn that back. Try a larger budget.`,
  ].filter((warning) => warning !== false);
}

function remarksFor({ model, totals }: Replay): string[] {
  const { cuts, overBudget, beyondWindow } = totals;
  return [
    cuts === 0 && overBudget === 0 && 'Every request fits this budget, so nothing was cut. Lower it to see a cut.',
    beyondWindow > 0 &&
      `Without compaction, ${plural(beyondWindow, 'request')} would be too large for this model. Neither bill counts those.`,
    !model.prices &&
      'There is no price for this model, so bills are in uncached tokens. Pick a model or enter a price.',
  ].filter((remark) => remark !== false);
}

export function showReplay(replay: Replay): void {
  const { model, budget, steps, totals } = replay;
  const unitPrice = model.prices ? model.prices.input / 1e6 : 1;
  const money = model.prices ? dollars : whole;
  byId('bill').textContent = money(totals.billAfter * unitPrice);
  byId('plain-bill').textContent =
    `${share(totals.billAfter, totals.billBefore)} of ${money(totals.billBefore * unitPrice)}`;
  byId('cuts').textContent = whole(totals.cuts);
  byId('requests').textContent = `in ${plural(totals.requests, 'request')}`;
  showAlert('warnings', warningsFor(replay).join(' '));
  showAlert('remarks', remarksFor(replay).join(' '));

  const labels = steps.map(({ cut }, index) => `Request ${whole(index + 1)}${cut ? ', a cut' : ''}`);
  const series = (measure: 'tokens' | 'bill', scale: number): Series[] => [
    { name: 'Without compaction', kind: 'plain', values: steps.map((step) => step[`${measure}Before`] * scale) },
    { name: 'With Contextfold', kind: 'folded', values: steps.map((step) => step[`${measure}After`] * scale) },
  ];
  byId('charts').replaceChildren(
    lineChart({
      name: 'Tokens in each request',
      labels,
      series: series('tokens', 1),
      format: whole,
      formatTick: short,
      limit: budget === undefined ? undefined : { name: 'budget', value: budget },
    }),
    lineChart({
      name: 'Input bill so far',
      labels,
      series: series('bill', unitPrice),
      format: money,
      formatTick: model.prices ? shortDollars : short,
    }),
  );
}
