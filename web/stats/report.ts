// Draws the totals, the charts and the table for some rows of stats.
import { dollars, plural, share, whole } from '../../src/replay/wording.ts';
import { comparisonOf, dayOf, type Figures, type Stats, sumOf } from '../../src/worker/stats/figures.ts';
import { lineChart, type Series } from '../chart.ts';
import { byId, element } from '../dom.ts';

export type Row = Stats['rows'][number];
type Columns = Record<string, (row: Row) => string>;
type Unit = 'dollars' | 'tokens';

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const dayName = (day: string): string =>
  new Date(day).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

const METHODS = {
  compacted: `The bill is the provider's own usage at list prices, with recalls and summaries. The estimate is for the
    client alone, which sends its whole history until it compacts by itself, and misses the cache after the same pauses.`,
  observed: `These requests went out unchanged, and the bill is the provider's own usage at list prices. The estimate
    has each cut write its history to the cache again, and leaves out recalls and summaries.`,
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
    figure(observed ? 'With Contextfold' : 'Without Contextfold', amount(estimated[unit]), 'estimated'),
    figure(saved < 0 ? loss : saving, amount(Math.abs(saved)), change, saved < 0 ? 'loss' : 'saving'),
    figure('Requests', whole(total.requests), `with ${plural(total.cuts, observed ? 'possible cut' : 'cut')}`),
    figure(
      'Cache hits',
      share(total.cacheReadTokens, total.inputTokens),
      `of ${short(total.inputTokens)} input tokens`,
    ),
  ];
}

function caveatsOf(figures: Figures): string[] {
  const { withoutUsage, refused, usageNotAsked, skipped, withoutPrice, overBudget, summaryFailures } = figures;
  const requests = (count: number): string => plural(count, 'request');
  const silent = withoutUsage - refused - usageNotAsked - skipped;
  return [
    refused > 0 && `The provider refused ${requests(refused)}. The server's log has the status of each.`,
    usageNotAsked > 0 &&
      `The bill leaves out ${plural(usageNotAsked, 'stream')} for which the client did not ask for usage. Have it set stream_options.include_usage.`,
    skipped > 0 && `The bill leaves out ${requests(skipped)} that could not be read, and went on uncompacted.`,
    silent > 0 && `The bill leaves out ${requests(silent)} whose reply reported no usage.`,
    withoutPrice > 0 &&
      `No price is known for ${requests(withoutPrice)}, so only the tokens are counted. If the model's name is a gateway's own, add it to CONTEXTFOLD_MODEL_ALIASES.`,
    overBudget > 0 && `${requests(overBudget)} could not be brought within the budget.`,
    summaryFailures > 0 && `${plural(summaryFailures, 'attempt')} to write a summary failed.`,
  ].filter((caveat) => caveat !== false);
}

/** The charts run from the first day with a request up to `lastDay`, idle days included. */
function chartsOf(rows: readonly Row[], lastDay: string, observed: boolean, unit: Unit): HTMLElement[] {
  const days = [rows[0].day];
  while (days[days.length - 1] < lastDay) days.push(dayOf(days[0], days.length));
  const labels = days.map(dayName);
  const daily = days.map((day) => sumOf(rows.filter((row) => row.day === day)));
  const running = daily.map((_, index) => sumOf(daily.slice(0, index + 1)));
  const compared = (points: Figures[], of: Unit): Series[] => {
    const values = (side: 'with' | 'without') => points.map((point) => comparisonOf(point, observed)[side][of]);
    return [
      { name: `Without Contextfold${observed ? '' : ', estimated'}`, kind: 'plain', values: values('without') },
      { name: `With Contextfold${observed ? ', estimated' : ''}`, kind: 'folded', values: values('with') },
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

function tableOf(rows: readonly Row[], observed: boolean): HTMLElement[] {
  const price = (row: Row, amount: number): string => (row.dollars > 0 ? dollars(amount) : '–');
  const names: Columns = {
    Day: (row) => row.day,
    Model: (row) => row.model,
    ...(rows[0].caller && { Caller: (row) => row.caller ?? '' }),
  };
  const amounts: Columns = {
    Bill: (row) => price(row, row.dollars),
    [observed ? 'With, est.' : 'Without, est.']: (row) => price(row, row.estimatedDollars),
    Requests: (row) => whole(row.requests),
    Cuts: (row) => whole(row.cuts),
    Input: (row) => short(row.inputTokens),
    Cached: (row) => share(row.cacheReadTokens, row.inputTokens),
    Output: (row) => short(row.outputTokens),
    Recalls: (row) => whole(row.recalls),
    Summaries: (row) => whole(row.summaries),
    Recoveries: (row) => whole(row.recoveries),
    Refused: (row) => whole(row.refused),
    Skipped: (row) => whole(row.skipped),
  };
  const line = (row?: Row): HTMLElement => {
    const cells = Object.entries({ ...names, ...amounts }).map(([heading, textOf]) => {
      const cell = element(row ? 'td' : 'th', heading in names ? 'name' : '', row ? textOf(row) : heading);
      // On a narrow screen each row is a card, and each cell shows its own heading.
      cell.dataset.heading = heading;
      return cell;
    });
    return element('tr', '', ...cells);
  };
  const newestFirst = rows.toSorted((a, b) => b.day.localeCompare(a.day));
  return [element('thead', '', line()), element('tbody', '', ...newestFirst.map(line))];
}

/** `rows` are in the order of their days, and are all observed or all compacted. */
export function showReport(rows: readonly Row[], lastDay: string, observed: boolean): void {
  const total = sumOf(rows);
  const unit = total.dollars > 0 ? 'dollars' : 'tokens';
  const caveats = caveatsOf(total);
  byId('totals').replaceChildren(...totalsOf(total, observed, unit));
  byId('caveats').replaceChildren(...caveats.map((caveat) => element('li', '', caveat)));
  byId('caveats').hidden = caveats.length === 0;
  byId('charts').replaceChildren(...chartsOf(rows, lastDay, observed, unit));
  byId('method').textContent = METHODS[observed ? 'observed' : 'compacted'];
  byId('table').replaceChildren(...tableOf(rows, observed));
}
