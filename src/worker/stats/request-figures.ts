// The figures of one proxied request.
import type { AdapterReport } from '../../adapters/hooks.ts';
import type { NotedRequest } from '../../adapters/usage.ts';
import { dollarsFor, inputTokensOf, type PricedModel, pricedModel, type Usage } from '../../models/prices.ts';
import type { Iteration } from '../../models/usage.ts';
import { type Figures, sumOf } from './figures.ts';
import type { Meter } from './meter.ts';

function dollarsOf(model: PricedModel, usage: Usage): number {
  const { input = 0, output = 0 } = dollarsFor(model, usage) ?? {};
  return input + output;
}

export const billedFigures = (model: PricedModel, usage: Usage): Partial<Figures> => ({
  inputTokens: inputTokensOf(usage),
  cacheReadTokens: usage.cacheRead,
  cacheWriteTokens: usage.cacheWrite + usage.longCacheWrite,
  outputTokens: usage.output,
  dollars: dollarsOf(model, usage),
});

const estimatedFigures = (model: PricedModel, usage: Usage): Partial<Figures> => ({
  estimatedInputTokens: Math.round(inputTokensOf(usage)),
  estimatedDollars: dollarsOf(model, usage),
});

const iterationsOf = ({ usage, iterations }: NotedRequest): Iteration[] => iterations ?? (usage ? [{ usage }] : []);

/** The requests that the provider billed for a reply, which are more than one after a look-up. */
const roundsOf = ({ requests }: AdapterReport): Iteration[][] =>
  requests.filter(({ usage }) => usage).map(iterationsOf);

/** The usage of the request as the report describes it. */
export const firstUsageOf = (report: AdapterReport): Usage | undefined => roundsOf(report)[0]?.[0].usage;

/** What the provider billed, and what it would have billed the other way. Nothing if it stated no usage. */
export function billOf(report: AdapterReport, { model, otherWay }: Meter): Figures | undefined {
  const rounds = roundsOf(report);
  if (rounds.length === 0) return undefined;
  const modelOf = (iteration: Iteration): PricedModel => (iteration.model ? pricedModel(iteration.model) : model);
  // The other way there would have been no look-up, so one round, with the last answer and the provider's own calls.
  const [[first], [answer]] = [rounds[0], rounds[rounds.length - 1]];
  const providersOwn = rounds.flatMap((iterations) => iterations.slice(1));
  const usages = otherWay(first.usage);
  const withAnswer = usages.with(-1, { ...usages[usages.length - 1], output: answer.usage.output });
  return sumOf([
    ...rounds.flat().map((iteration) => billedFigures(modelOf(iteration), iteration.usage)),
    ...withAnswer.map((usage) => estimatedFigures(model, usage)),
    ...providersOwn.map((iteration) => estimatedFigures(modelOf(iteration), iteration.usage)),
    { withoutPrice: model.prices ? 0 : 1 },
  ]);
}
