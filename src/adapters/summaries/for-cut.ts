// A cut takes the latest summary that there is, and never waits for one.
import { createCounter } from '../../counting/counter.ts';
import { fittedBlock } from '../../summaries/note.ts';
import { summaryReserve } from '../../summaries/size.ts';
import { type CompactedCall, compacted } from '../compacting.ts';
import type { Call } from '../send.ts';
import { ATTEMPTS, CHOICES, type Choice, SUMMARIES } from './sections.ts';

export interface WithSummary {
  readonly call: CompactedCall;
  /** What the latest cut took. */
  readonly choice?: Choice;
}

const showing = (call: Call, choice?: Choice): CompactedCall =>
  compacted({ ...call, additions: { ...call.additions, summary: choice?.note } });

/** Whether the cut left free the tokens that were reserved. What must stay may have taken them. */
function hasPlace({ report: { tokensAfter, budget = 0 }, additions }: CompactedCall): boolean {
  return tokensAfter + (additions?.reserve?.(budget) ?? 0) <= budget;
}

/** Settles what the cut takes, and notes that in the tally. `plain` shows no summary. */
function choose(plain: CompactedCall, cut: number, budget: number, previous: Choice | undefined): Choice {
  const { record, tally, tokenizer, transcript, options } = plain;
  const latest = hasPlace(plain) ? record.read(SUMMARIES).findLast(({ count }) => count < cut) : undefined;
  const attempt = record.read(ATTEMPTS).at(-1)?.value;
  if (latest && latest.count !== previous?.end) tally.summaries = 1;
  else if (attempt) {
    tally.summaryError = attempt.until ? 'the summary was not ready when the cut came' : attempt.error;
  }
  if (!latest) return { cut, budget };
  const { text: count } = createCounter(tokenizer, transcript, options);
  const note = fittedBlock(latest.value, latest.count, summaryReserve(budget), count);
  return { cut, budget, note, end: note ? latest.count : undefined };
}

/** The call, compacted, with the summary of its latest cut. */
export function withSummaryOfCut(given: Call): WithSummary {
  const { record } = given;
  const choices = record.read(CHOICES).map(({ value }) => value);
  // A summary moves no cut, so the latest choice can be tried first. It is the right one except at a cut.
  const likely = choices.at(-1);
  const tried = showing(given, likely);
  const { cuts, budget } = tried.report;
  const cut = cuts.at(-1);
  if (!cut || !budget) return { call: tried };

  let choice = choices.findLast((each) => each.cut === cut && each.budget === budget);
  if (!choice) {
    choice = choose(likely?.note ? showing(given) : tried, cut, budget, likely);
    record.write(CHOICES, Math.max(record.settled, choice.end ?? 0), choice, `${cut} ${budget}`);
  }
  return { call: choice.note === likely?.note ? tried : showing(given, choice), choice };
}
