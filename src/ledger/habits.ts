// Lines that the model has typed in several calls are conventions of the work, such as how a commit message is signed.
// It will type them again, and the headings of old calls are too short to hold them.

import { recencyOf, scoreOf } from '../salience/salience.ts';
import { type Draft, valueFrom } from './entry.ts';
import { HEADINGS } from './labels.ts';
import type { Step } from './record.ts';

const LINE_LENGTH = { least: 20, most: 160 };
/** What such a line is worth in the account. */
const WEIGHT = 6;

/** The lines of a call of several lines, without those that went into a file: the file's own entry has them. */
function ownLines({ call, actions }: Step, { usage }: Draft): string[] {
  const written = call?.part.kind === 'call' ? usage.itemOf(call).text.value : '';
  if (actions.some(({ access }) => access))
    return written.includes('\n*** ') ? (written.match(/^\*\*\* \w+ File: .*/gm) ?? []) : [];
  return actions.flatMap(({ kind, subject }) =>
    kind === 'command' && subject.includes('\n') ? subject.split('\n') : [],
  );
}

export function addHabits(draft: Draft): void {
  const { record, moment, visibleLines, candidates, measured } = draft;
  const uses = new Map<string, { count: number; message: number }>();
  for (const event of record.events) {
    if (event.kind !== 'step') continue;
    for (const line of new Set(ownLines(event, draft))) {
      if (line.length < LINE_LENGTH.least || line.length > LINE_LENGTH.most) continue;
      uses.set(line, { count: (uses.get(line)?.count ?? 0) + 1, message: event.message });
    }
  }
  const repeated = [...uses].filter(
    ([line, { count }]) => count > 1 && !visibleLines.has(measured(line).scan.lines[0]),
  );
  const passages = repeated.map(([text]) => ({ text, joint: undefined }));
  const entry = { heading: `${HEADINGS.habits}lines from more than one call`, order: record.events.length, passages };
  for (const [passage, [, { count, message }]] of repeated.entries()) {
    const signals = { recency: recencyOf(message, moment), relevance: 0, utility: 1 - 1 / count, redundancy: 0 };
    candidates.account.push({
      entry,
      passage,
      value: valueFrom({ score: scoreOf(signals, moment.weights), ...signals }, WEIGHT),
    });
  }
}
