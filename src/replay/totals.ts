/**
 * Sums over the requests of a replay. `Before` is without compaction and `After` with it. Tokens, bills and dollars are
 * those of the requests that fit the model's window uncompacted, since only they could have been sent both ways.
 */
export interface Totals {
  readonly requests: number;
  readonly cuts: number;
  readonly overBudget: number;
  /** How many of the requests are too large for the window without compaction. */
  readonly beyondWindow: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  /** In tokens at the model's ordinary input price. */
  readonly billBefore: number;
  readonly billAfter: number;
  /** Absent unless every model has a price. */
  readonly dollarsBefore?: number;
  readonly dollarsAfter?: number;
}

export function addTotals(all: readonly Totals[]): Totals {
  const sum = (key: keyof Totals): number => all.reduce((total, totals) => total + (totals[key] ?? 0), 0);
  const isPriced = all.every(({ dollarsBefore }) => dollarsBefore !== undefined);
  return {
    requests: sum('requests'),
    cuts: sum('cuts'),
    overBudget: sum('overBudget'),
    beyondWindow: sum('beyondWindow'),
    tokensBefore: sum('tokensBefore'),
    tokensAfter: sum('tokensAfter'),
    billBefore: sum('billBefore'),
    billAfter: sum('billAfter'),
    ...(isPriced && { dollarsBefore: sum('dollarsBefore'), dollarsAfter: sum('dollarsAfter') }),
  };
}

/** The bill with compaction as a share of the bill without. Money weighs several models truly, so it is preferred. */
export function billShare({ billBefore, billAfter, dollarsBefore, dollarsAfter = 0 }: Totals): number {
  return dollarsBefore ? dollarsAfter / dollarsBefore : billBefore ? billAfter / billBefore : 1;
}
