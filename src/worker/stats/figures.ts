// What is counted for each caller. The Worker, the command line and the page all add it up with these functions.

/** Every figure, with its meaning. Each is a sum over requests. */
export const FIGURES = {
  requests: 'Requests for a reply from a model.',
  cuts: 'Requests at which the history was cut.',
  recalls: "The model's look-ups in the history that the proxy answered.",
  overBudget: 'Requests that could not be brought within the budget, and were sent all the same.',
  summaries: 'Summaries that a model wrote.',
  summaryFailures: 'Summaries that were asked for and not written.',
  recoveries: 'Requests that the provider refused, and that were mended and sent again.',
  skipped: 'Requests whose body could not be read, and went on as it came.',
  withoutUsage: 'Requests whose reply reported no usage. They are in neither the bill nor the estimate.',
  refused: 'Those of them that the provider answered with an error.',
  usageNotAsked: 'Those of them that were Chat Completions streams without `stream_options.include_usage`.',
  withoutPrice: 'Requests to a model with no known price. Their tokens are counted, but no dollars.',
  inputTokens: 'All input that the provider reported, with that of recalls and summaries.',
  cacheReadTokens: 'The part of the input that was read from the cache.',
  cacheWriteTokens: 'The part of the input that was written to the cache.',
  outputTokens: 'The output that the provider reported.',
  dollars: "Those tokens at the model's list prices, in US dollars.",
  estimatedInputTokens: 'The input from the client alone or, for observed requests, with compaction.',
  estimatedDollars: 'The bill from the client alone or, for observed requests, with compaction.',
} as const;

export type Figures = Record<keyof typeof FIGURES, number>;
export const FIGURE_NAMES = Object.keys(FIGURES) as (keyof Figures)[];

export interface StatsRow extends Figures {
  /** The date in UTC, such as `2026-12-31`. */
  day: string;
  model: string;
  /** The requests were only observed, and went to the provider unchanged. */
  observed: boolean;
}

export interface Stats {
  /** The first and the last day that are covered. */
  from: string;
  to: string;
  /** This caller may ask for the rows of all callers. */
  operator: boolean;
  /** Among the rows of all callers, each has the name of its caller's key. */
  rows: (StatsRow & { caller?: string })[];
  /** The sum of the rows that were compacted. */
  compacted: Figures;
  /** The sum of the rows that were only observed. */
  observed: Figures;
}

/** Keeps each caller's figures apart, for at least `KEPT_DAYS`. */
export interface StatsStore {
  /** Adds to the row of this day, model and mode. One request may add twice, and correct its first figures. */
  add(caller: string, row: StatsRow): Promise<void>;
  /** The caller's rows from the day `from` on, with one row for each day, model and mode. */
  read(caller: string, from: string): Promise<StatsRow[]>;
}

export const KEPT_DAYS = 366;
const DAY_MS = 86_400_000;

/** The date in UTC, `days` after the time or date that is given. */
export const dayOf = (time: number | string, days = 0): string =>
  new Date(new Date(time).getTime() + days * DAY_MS).toISOString().slice(0, 10);

export function sumOf(parts: readonly Partial<Figures>[]): Figures {
  const sums = FIGURE_NAMES.map((name) => [name, parts.reduce((sum, part) => sum + (part[name] ?? 0), 0)]);
  return Object.fromEntries(sums);
}

export const differenceOf = (later: Figures, earlier: Figures): Figures =>
  Object.fromEntries(FIGURE_NAMES.map((name) => [name, later[name] - earlier[name]])) as Figures;

/** Requests name their model freely, so a day has only this many rows of their choosing. Later names become `other`. */
const MOST_ROWS = 100;

/** Adds a request's figures to the rows of its day, in place. */
export function addToDay(rows: StatsRow[], added: StatsRow): void {
  const rowFor = (model: string) => rows.find((row) => row.model === model && row.observed === added.observed);
  const model = rowFor(added.model) || rows.length < MOST_ROWS ? added.model : 'other';
  const row = rowFor(model);
  if (row) Object.assign(row, sumOf([row, added]));
  else rows.push({ day: added.day, model, observed: added.observed, ...sumOf([added]) });
}

/** The bill and the input with compaction and without it. One side of each pair is an estimate. */
export function comparisonOf(
  figures: Figures,
  observed: boolean,
): Record<'with' | 'without', { dollars: number; tokens: number }> {
  const billed = { dollars: figures.dollars, tokens: figures.inputTokens };
  const estimated = { dollars: figures.estimatedDollars, tokens: figures.estimatedInputTokens };
  return observed ? { with: estimated, without: billed } : { with: billed, without: estimated };
}
