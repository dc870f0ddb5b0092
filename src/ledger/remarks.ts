// What the model said beside a call that has left. It is quoted before the step's line.
import { excerptCharacters } from '../excerpts/lines.ts';
import { Text } from '../history/text.ts';
import { recencyOf, saliences, worthOf } from '../salience/salience.ts';
import { HEADINGS, quotable } from '../text/note-wording.ts';
import { type Draft, shortlist } from './draft.ts';
import type { Entry } from './entry.ts';
import { Piece } from './selection.ts';
import { LEAST_SALIENCE, SHARES, SHORT_TEXT, SUBSTANTIAL_REMARK } from './tuning.ts';

const substanceOf = ({ step }: Entry): number => Math.min(1, step.said.length / SUBSTANTIAL_REMARK);

export function addRemarks(entries: readonly Entry[], { moment, context, tokens, candidates }: Draft): void {
  const gone = entries.filter(({ step }) => step.said.trim() && step.call?.hasLeft !== false);
  const chosen = shortlist(
    // Of a remark that was made several times, the latest counts.
    [...new Map(gone.map((entry) => [entry.step.said, entry])).values()],
    (entry) => substanceOf(entry) * (1 + recencyOf(entry.step.message, moment)),
    ({ step }) => step.said.length,
    tokens * SHARES.remarks,
  );
  const items = chosen.map(({ step }) => ({ text: new Text(step.said, context), message: step.message }));
  for (const [at, salience] of saliences(items, moment, context, false).entries()) {
    const entry = chosen[at];
    const write = (): string => HEADINGS.said + quotable(excerptCharacters(entry.step.said.trim(), SHORT_TEXT, ' '));
    entry.remark = new Piece(write, entry.line);
    candidates.remarks.push({
      piece: entry.remark,
      value: substanceOf(entry) * (LEAST_SALIENCE + worthOf(salience)),
    });
  }
}
