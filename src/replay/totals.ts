/** Sums over the requests of a replay. `Before` is the client alone, and `After` is with Contextfold. */
export interface Totals {
  readonly requests: number;
  readonly cuts: number;
  readonly overBudget: number;
  /** How many times the client alone would have compacted its history. */
  readonly clientCompactions: number;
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
    clientCompactions: sum('clientCompactions'),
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
