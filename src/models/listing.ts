// The rows that scripts/build-models.ts writes into generated/.

/** What a token costs in the prompt cache, as multiples of ordinary input. */
export interface CachePrices {
  readonly read: number;
  readonly write: number;
  /** A write with the provider's longer lifetime, such as Anthropic's hour. */
  readonly longWrite: number;
}

/** Every input token of a request that has more than `above` of them costs `factor` times as much. */
export interface Surcharge {
  readonly above: number;
  readonly factor: number;
}

/** All that compacting needs of the catalogue. Prices in money are listed apart, to keep them out of small bundles. */
export interface Listing {
  readonly window?: number;
  readonly cache: CachePrices;
  readonly surcharge?: Surcharge;
}

/** List prices in US dollars for a million tokens. */
export interface ListPrice {
  /** The name that the model's maker gives it. */
  readonly name: string;
  readonly provider: string;
  readonly input: number;
  readonly output: number;
  /** The output of a request that pays the surcharge. */
  readonly surchargedOutput: number;
}
