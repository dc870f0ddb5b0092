// What a report says became of each message.
import type { Edit, MessageScore, Report } from '../../src/report.ts';
import type { Outcome } from './protocol.ts';

const QUOTED = 'quoted again, whole or in part, because it still matters';

const savedBy = (edits: readonly Edit[]): number => edits.reduce((sum, edit) => sum + edit.tokensSaved, 0);

/**
 * For each message of the result, the messages of the input that it holds: its source, and any that were joined to it.
 * One that Contextfold added has no source.
 */
export function heldMessages({ sources, edits }: Report): number[][] {
  const held = sources.map((source) => (source < 0 ? [] : [source]));
  for (const { action, message } of edits) {
    if (action === 'joined' && !sources.includes(message)) held.findLast(([source]) => source < message)?.push(message);
  }
  return held;
}

export function outcomesOf(report: Report, scores: readonly MessageScore[]): Outcome[] {
  const sent = new Set(heldMessages(report).flat());
  const recalled = new Set(report.recalled);
  const editsOf = Map.groupBy(report.edits, (edit) => edit.message);
  return scores.map((score): Outcome => {
    const { message, tokens: tokensBefore } = score;
    const edits: Edit[] = editsOf.get(message) ?? [];
    const losses = edits.filter(({ action }) => action === 'shortened' || action === 'removed');
    const fate = !sent.has(message) ? 'removed' : losses.length > 0 ? 'shortened' : 'kept';
    const reasons = [...new Set(edits.map((edit) => edit.reason))];
    return {
      ...(recalled.has(message) ? { fate: 'recalled', reasons: [QUOTED, ...reasons] } : { fate, reasons }),
      score,
      tokensAfter: fate === 'removed' ? 0 : tokensBefore - savedBy(losses),
      added: -savedBy(edits.filter(({ action }) => action === 'added')),
    };
  });
}
