import { dollars, plural, share, whole } from '../../replay/wording.ts';
import { comparisonOf, type Figures } from '../../worker/stats/figures.ts';

function billOf(figures: Figures, observed: boolean): string {
  if (figures.inputTokens === 0) return 'the provider reported no usage';
  const isPriced = figures.dollars > 0;
  const unit = isPriced ? 'dollars' : 'tokens';
  const amount = isPriced ? dollars : (tokens: number): string => `${whole(tokens)} input tokens`;
  const sides = comparisonOf(figures, observed);
  const [compacted, plain] = [sides.with[unit], sides.without[unit]];
  const change = `${share(Math.abs(plain - compacted), plain)} ${compacted <= plain ? 'saved' : 'more'}`;
  const left = figures.withoutUsage + (isPriced ? figures.withoutPrice : 0);
  const caveat = left > 0 ? `, not counting ${plural(left, 'request')} with no usage or price` : '';
  return observed
    ? `${amount(plain)}, against about ${amount(compacted)} with compaction (${change})${caveat}`
    : `${amount(compacted)}, against about ${amount(plain)} without compaction (${change})${caveat}`;
}

/** One line on a run's requests and what they cost. */
export function savingsLine(figures: Figures, observed: boolean): string {
  const counts = [
    plural(figures.requests, 'request') + (observed ? ' observed' : ''),
    plural(figures.cuts, observed ? 'possible cut' : 'cut'),
    figures.recalls > 0 && plural(figures.recalls, 'recall'),
    figures.summaries > 0 && `${whole(figures.summaries)} ${figures.summaries === 1 ? 'summary' : 'summaries'}`,
    figures.skipped > 0 && `${whole(figures.skipped)} sent uncompacted`,
  ];
  return `${counts.filter(Boolean).join(', ')}; ${billOf(figures, observed)}.`;
}
