// What `wrap` says to the person.
import type { AdapterReport } from '../../adapters/hooks.ts';
import { dollars, plural, share, whole } from '../../replay/wording.ts';
import type { ProxyOptions } from '../../worker/proxy-options.ts';
import { comparisonOf, type Figures } from '../../worker/stats/figures.ts';
import type { Watch } from './watch.ts';

/** Nothing has come through the proxy yet, so this says what is set up and promises no cut. */
export function firstLine(title: string, { observe, summarise }: ProxyOptions): string {
  if (observe) return `starting ${title} behind the proxy, to observe. Its requests go out unchanged.`;
  const summaries = summarise
    ? 'with a summary by your model when one is ready (--no-summarise spends no tokens on that)'
    : 'with no summaries';
  return `starting ${title} behind the proxy. A history that grows long is cut, ${summaries}.`;
}

/** The line that the client shows at a cut. It may travel in a header, so it is ASCII. */
export function cutNotice({ tokensBefore, tokensAfter }: AdapterReport, liveUrl: string): string {
  // A client that takes the whole screen has covered the address that was printed at the start.
  return `Contextfold cut the history from ${whole(tokensBefore)} to ${whole(tokensAfter)} tokens. See ${liveUrl}`;
}

const summariesOf = (count: number): string => `${whole(count)} ${count === 1 ? 'summary' : 'summaries'}`;

function billOf(figures: Figures, observed: boolean): string {
  if (figures.requests === 0) return 'no bill yet';
  if (figures.withoutUsage >= figures.requests) return 'the provider reported no usage';
  const isPriced = figures.dollars > 0;
  const unit = isPriced ? 'dollars' : 'tokens';
  const amount = isPriced ? dollars : (tokens: number): string => `${whole(tokens)} input tokens`;
  const sides = comparisonOf(figures, observed);
  const [compacted, plain] = [sides.with[unit], sides.without[unit]];
  const change = `${share(Math.abs(plain - compacted), plain)} ${compacted <= plain ? 'saved' : 'more'}`;
  const left = figures.withoutUsage + (isPriced ? figures.withoutPrice : 0);
  const caveat = left > 0 ? `, not counting ${plural(left, 'request')} with no usage or price` : '';
  return observed
    ? `${amount(plain)}, against about ${amount(compacted)} with Contextfold (${change})${caveat}`
    : `${amount(compacted)}, against about ${amount(plain)} without Contextfold (${change})${caveat}`;
}

function whyNoCut({ tokensAfter, nextCut, cuts }: AdapterReport): string {
  const opening = cuts.length > 0 ? 'No new cut was needed' : 'Nothing needed cutting';
  const threshold = nextCut && nextCut > tokensAfter ? `, and a cut is due by about ${whole(nextCut)}` : '';
  return `${opening}: the longest request had ${whole(tokensAfter)} tokens${threshold}.`;
}

/** The run's requests and what they cost, and why nothing was cut if nothing was. */
export function billLine({ figures, longest }: Watch, observed: boolean): string {
  const counts = [
    plural(figures.requests, 'request') + (observed ? ' observed' : ''),
    plural(figures.cuts, observed ? 'possible cut' : 'cut'),
    figures.recalls > 0 && plural(figures.recalls, 'recall'),
    figures.summaries > 0 && summariesOf(figures.summaries),
  ];
  const bill = `${counts.filter(Boolean).join(', ')}; ${billOf(figures, observed)}.`;
  return figures.cuts === 0 && longest?.fits && !longest.cut ? `${bill} ${whyNoCut(longest)}` : bill;
}

/** A sentence for each kind of thing that went wrong. */
export function warningsOf({ figures, floor }: Watch): string[] {
  const { overBudget, summaryFailures, skipped, refused } = figures;
  return [
    overBudget > 0 && `${plural(overBudget, 'request')} did not fit the budget${floor ? `: ${floor.message}` : '.'}`,
    summaryFailures > 0 && `${summariesOf(summaryFailures)} failed.`,
    skipped > 0 && `${plural(skipped, 'request')} could not be read, and went out uncompacted.`,
    refused > 0 && `The provider refused ${plural(refused, 'request')}.`,
  ].filter((warning) => warning !== false);
}
