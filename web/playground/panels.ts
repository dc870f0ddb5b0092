import type { Replay } from '../../src/replay/replay.ts';
import { breakdownRows, plural, share, whole } from '../../src/replay/wording.ts';
import { lineChart } from '../chart.ts';
import { byId, element } from '../dom.ts';
import type { Heat, Result } from './protocol.ts';

/** Shows a message in one of the page's alerts, or hides the alert if there is none. */
export function showAlert(id: string, message?: string): void {
  Object.assign(byId(id), { textContent: message ?? '', hidden: message === undefined });
}

/** A table row with two bars, the second drawn over the first. Shares are between 0 and 1. */
function meterRow(name: string, shares: [plain: number, folded: number], ...cells: string[]): HTMLElement {
  const bars = ['plain', 'folded'].map((kind, index) => {
    const bar = element('span', kind);
    bar.style.width = `${shares[index] * 100}%`;
    return bar;
  });
  return element(
    'tr',
    '',
    Object.assign(element('th', '', name), { scope: 'row' }),
    element('td', '', element('span', 'meter', ...bars)),
    ...cells.map((cell) => element('td', '', cell)),
  );
}

export function showResult({ report, before, after }: Result): void {
  byId('after').textContent = whole(report.tokensAfter);
  byId('before').textContent = `of ${whole(report.tokensBefore)}`;
  byId('counting').textContent = report.exact ? 'Exact o200k counts' : 'Estimated for this model, erring high';
  showAlert('floor', report.floor && `It does not fit: ${report.floor.message}.`);
  const most = Math.max(...Object.values(before), ...Object.values(after));
  byId('breakdown').replaceChildren(
    ...breakdownRows(before, after).map(([label, from, to]) =>
      meterRow(label, [from / most, to / most], whole(from), whole(to)),
    ),
  );
}

export function showReplay({ steps, totals }: Replay, budget: number): void {
  const series = (key: 'tokensBefore' | 'tokensAfter' | 'billBefore' | 'billAfter'): number[] =>
    steps.map((step) => step[key]);
  byId('bill').textContent = share(totals.billAfter, totals.billBefore);
  byId('cuts').textContent = whole(totals.cuts);
  byId('requests').textContent = `in ${plural(totals.requests, 'request')}`;
  const labels = steps.map((_, index) => `Request ${index + 1}`);
  const chart = (name: string, before: number[], after: number[], limit?: { name: string; value: number }) =>
    lineChart({
      name,
      labels,
      limit,
      format: whole,
      series: [
        { name: 'Everything', kind: 'plain', values: before },
        { name: 'Compacted', kind: 'folded', values: after },
      ],
    });
  byId('token-chart').replaceChildren(
    chart('Tokens in each request', series('tokensBefore'), series('tokensAfter'), { name: 'budget', value: budget }),
  );
  byId('bill-chart').replaceChildren(chart('Bill so far', series('billBefore'), series('billAfter')));
}

/** Without heats, the invitation to race. */
export function showRace(heats?: readonly Heat[]): void {
  const place = byId('race-result');
  if (!heats) {
    place.replaceChildren(element('p', 'muted', 'Times both engines on this conversation, in this browser.'));
    return;
  }
  const titles = ['Job', '', 'JS', 'WASM', 'Speed-up'].map((title) => element(title ? 'th' : 'td', '', title));
  const rows = heats.map(({ name, wasm, js }) => {
    const slower = Math.max(wasm, js);
    return meterRow(name, [js / slower, wasm / slower], js.toFixed(1), wasm.toFixed(1), `${(js / wasm).toFixed(1)}×`);
  });
  place.replaceChildren(
    element('table', 'meters', element('thead', '', element('tr', '', ...titles)), element('tbody', '', ...rows)),
    heats.every((heat) => heat.agree)
      ? element('p', 'muted', 'Median milliseconds. Both engines gave the same answers.')
      : element('p', 'alert', 'The engines gave different answers, which is a fault in Contextfold.'),
  );
}
