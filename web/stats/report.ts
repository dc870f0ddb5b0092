// Draws the totals, the charts and the table for some rows of stats.
import { dollars, plural, share, whole } from '../../src/replay/wording.ts';
import { comparisonOf, dayOf, type Figures, type StatsRow, sumOf } from '../../src/worker/stats/figures.ts';
import { lineChart, type Series } from '../chart.ts';
import { byId, element } from '../dom.ts';

type Unit = 'dollars' | 'tokens';

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const dayName = (day: string): string =>
  new Date(day).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

const METHODS = {
  compacted: `The bill is the provider's own usage at list prices, with recalls and summaries. The estimate adds back what
    was removed, mostly at the price of a cache read, and never goes past the model's window.`,
  observed: `These requests went out unchanged, and the bill is the provider's own usage at list prices. The estimate
    charges each cut as a full cache miss, and leaves out recalls and summaries.`,
};

function figure(name: string, value: string, note: string, className = ''): HTMLElement {
  const content = element('dd', '', element('b', '', value), element('span', '', note));
  return element('div', className, element('dt', '', name), content);
}

function totalsOf(total: Figures, observed: boolean, unit: Unit): HTMLElement[] {
  const amount = unit === 'dollars' ? dollars : short;
  const sides = comparisonOf(total, observed);
  const [billed, estimated] = observed ? [sides.without, sides.with] : [sides.with, sides.without];
  const saved = sides.without[unit] - sides.with[unit];
  const [saving, loss] = observed ? ['Would save', 'Would cost more'] : ['Saved', 'Cost more'];
  const change = `${share(Math.abs(saved), sides.without[unit])}, estimated`;
  return [
    figure(unit === 'dollars' ? 'Bill' : 'Input tokens', amount(billed[unit]), "from the provider's usage"),
    figure(observed ? 'With compaction' : 'Without compaction', amount(estimated[unit]), 'estimated'),
    figure(saved < 0 ? loss : saving, amount(Math.abs(saved)), change, saved < 0 ? 'loss' : 'saving'),
    figure('Requests', whole(total.requests), `with ${plural(total.cuts, observed ? 'possible cut' : 'cut')}`),
    figure(
      'Cache hits',
      share(total.cacheReadTokens, total.inputTokens),
      `of ${short(total.inputTokens)} input tokens`,
    ),
  ];
}

function caveatsOf({ withoutUsage, withoutPrice }: Figures): string {
  return [
    withoutUsage > 0 && `The bill leaves out ${plural(withoutUsage, 'request')} whose reply reported no usage.`,
    withoutPrice > 0 && `No price is known for ${plural(withoutPrice, 'request')}, so only the tokens are counted.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The charts run from the first day with a request up to `lastDay`, idle days included. */
function chartsOf(rows: readonly StatsRow[], lastDay: string, observed: boolean, unit: Unit): HTMLElement[] {
  const days = [rows[0].day];
  while (days[days.length - 1] < lastDay) days.push(dayOf(days[0], days.length));
  const labels = days.map(dayName);
  const daily = days.map((day) => sumOf(rows.filter((row) => row.day === day)));
  const running = daily.map((_, index) => sumOf(daily.slice(0, index + 1)));
  const compared = (points: Figures[], of: Unit): Series[] => {
    const values = (side: 'with' | 'without') => points.map((point) => comparisonOf(point, observed)[side][of]);
    return [
      { name: `Without compaction${observed ? '' : ', estimated'}`, kind: 'plain', values: values('without') },
      { name: `With compaction${observed ? ', estimated' : ''}`, kind: 'folded', values: values('with') },
    ];
  };
  const counts: Series[] = [
    { name: 'Requests', kind: 'plain', values: daily.map(({ requests }) => requests) },
    { name: 'Cuts', kind: 'folded', values: daily.map(({ cuts }) => cuts) },
  ];
  const bill = { name: 'Bill so far', labels, series: compared(running, 'dollars'), format: dollars };
  return [
    ...(unit === 'dollars' ? [lineChart({ ...bill, formatTick: (value) => `$${short(value)}` })] : []),
    lineChart({ name: 'Input tokens', labels, series: compared(daily, 'tokens'), format: whole, formatTick: short }),
    lineChart({ name: 'Requests and cuts', labels, series: counts, format: whole, formatTick: short }),
  ];
}

function tableOf(rows: readonly StatsRow[], observed: boolean): HTMLElement[] {
  const price = (row: StatsRow, amount: number): string => (row.dollars > 0 ? dollars(amount) : '–');
  const columns: Record<string, (row: StatsRow) => string> = {
    Day: (row) => row.day,
    Model: (row) => row.model,
    Requests: (row) => whole(row.requests),
    Cuts: (row) => whole(row.cuts),
    Recalls: (row) => whole(row.recalls),
    Summaries: (row) => whole(row.summaries),
    Recoveries: (row) => whole(row.recoveries),
    Skipped: (row) => whole(row.skipped),
    Input: (row) => short(row.inputTokens),
    Cached: (row) => share(row.cacheReadTokens, row.inputTokens),
    Output: (row) => short(row.outputTokens),
    Bill: (row) => price(row, row.dollars),
    [observed ? 'With, est.' : 'Without, est.']: (row) => price(row, row.estimatedDollars),
  };
  const line = (tag: 'th' | 'td', texts: string[]) => element('tr', '', ...texts.map((text) => element(tag, '', text)));
  const cellsOf = (row: StatsRow): string[] => Object.values(columns).map((cell) => cell(row));
  const newestFirst = rows.toSorted((a, b) => b.day.localeCompare(a.day));
  return [
    element('thead', '', line('th', Object.keys(columns))),
    element('tbody', '', ...newestFirst.map((row) => line('td', cellsOf(row)))),
  ];
}

/** `rows` are in the order of their days, and are all observed or all compacted. */
export function showReport(rows: readonly StatsRow[], lastDay: string, observed: boolean): void {
  const total = sumOf(rows);
  const unit = total.dollars > 0 ? 'dollars' : 'tokens';
  const caveats = caveatsOf(total);
  byId('totals').replaceChildren(...totalsOf(total, observed, unit));
  Object.assign(byId('caveats'), { textContent: caveats, hidden: !caveats });
  byId('charts').replaceChildren(...chartsOf(rows, lastDay, observed, unit));
  byId('method').textContent = METHODS[observed ? 'observed' : 'compacted'];
  byId('table').replaceChildren(...tableOf(rows, observed));
}
