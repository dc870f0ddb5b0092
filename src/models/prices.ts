// Prices in money. Compacting needs none of them, so nothing that `contextfold/lite` bundles may import this file.
import listPrices from './generated/list-prices.ts';
import type { ListPrice } from './listing.ts';
import { type Model, type ModelInfo, modelFor } from './model.ts';

/** US dollars for a million tokens. */
export interface Prices {
  readonly input: number;
  readonly output: number;
  readonly surchargedOutput: number;
}

export interface PricedModel extends Model {
  /** Absent when neither the table nor the caller has a price. */
  readonly prices: Prices | undefined;
}

/** The tokens of one request and its reply. No token is in two fields. */
export interface Usage {
  /** Input that was neither read from the cache nor written to it. */
  readonly uncached: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** Written with the provider's longer lifetime. */
  readonly longCacheWrite: number;
  readonly output: number;
}

const byName = new Map<string | undefined, ListPrice>(
  listPrices.flatMap(([names, price]) => names.split(' ').map((name) => [name, price])),
);

/** A model with the caller's prices, or else its maker's list prices. */
export function withPrices(model: Model, info: ModelInfo = {}): PricedModel {
  const listed = byName.get(model.name);
  const input = info.inputPrice ?? listed?.input;
  const output = info.outputPrice ?? listed?.output ?? 0;
  const surchargedOutput = listed?.output ? (output * listed.surchargedOutput) / listed.output : output;
  return { ...model, prices: input === undefined ? undefined : { input, output, surchargedOutput } };
}

export const pricedModel = (name: string | undefined, format?: string, info?: ModelInfo): PricedModel =>
  withPrices(modelFor(name, format, info), info);

/** Every model that has a list price, under its maker's name for it. */
export function listModels(): (PricedModel & { readonly name: string; readonly provider: string })[] {
  return listPrices.map(([, { name, provider }]) => ({ ...pricedModel(name), name, provider }));
}

export const inputTokensOf = (usage: Partial<Usage>): number =>
  (usage.uncached ?? 0) + (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0) + (usage.longCacheWrite ?? 0);

const paysSurcharge = ({ surcharge }: Model, usage: Partial<Usage>): boolean =>
  surcharge !== undefined && inputTokensOf(usage) > surcharge.above;

/** What a request's input costs, in tokens at the model's ordinary input price. It needs no price in money. */
export function inputBill(model: Model, usage: Partial<Usage>): number {
  const { uncached = 0, cacheRead = 0, cacheWrite = 0, longCacheWrite = 0 } = usage;
  const { read, write, longWrite } = model.cache;
  const bill = uncached + cacheRead * read + cacheWrite * write + longCacheWrite * longWrite;
  return paysSurcharge(model, usage) ? bill * (model.surcharge?.factor ?? 1) : bill;
}

/** What a request and its reply cost in US dollars, or nothing for a model without a price. */
export function dollarsFor(model: PricedModel, usage: Partial<Usage>): { input: number; output: number } | undefined {
  const { prices } = model;
  if (!prices) return undefined;
  const outputPrice = paysSurcharge(model, usage) ? prices.surchargedOutput : prices.output;
  return { input: (inputBill(model, usage) * prices.input) / 1e6, output: ((usage.output ?? 0) * outputPrice) / 1e6 };
}
