// Writes the ledger: first an account of the work, then the files as they last stood, then other names.

import { WHOLE } from '../history/block.ts';
import { Text } from '../history/text.ts';
import { addAccount } from './account.ts';
import type { Candidate, Candidates, Draft, Sources } from './entry.ts';
import { addFiles } from './files.ts';
import { HEADINGS } from './labels.ts';
import { chooseNames } from './names.ts';
import { Selection } from './selection.ts';
import { FINISHED } from './tasks.ts';

/** Each kind's first call on the ledger, in this order. What one leaves unused goes to the others. */
const SHARES: Readonly<Record<keyof Candidates, number>> = {
  essential: 0.2,
  code: 0.36,
  account: 0.17,
  findings: 0.15,
};
/** Names have what the others leave, and no more than this. */
const NAMES_SHARE = { least: 0.12, most: 0.2 };
/** The ledger looks further back than the window does, so recency halves this many times more slowly in it. */
const HORIZON = 4;
const MOST_TASKS = 40;
const MOST_DRAFTS = 6;

function addTaskList({ record, visible, candidates }: Draft): void {
  const { tasks, givenBy } = record.tasks;
  if (!tasks.length || (givenBy && visible.has(givenBy))) return;
  // Of a long list, the oldest finished items make way.
  const finished = tasks.filter(({ status }) => FINISHED.test(status));
  const dropped = new Set(finished.slice(0, Math.max(0, tasks.length - MOST_TASKS)));
  const shown = tasks.filter((task) => !dropped.has(task)).slice(0, 2 * MOST_TASKS);
  const title =
    shown.length < tasks.length ? `${shown.length} of ${tasks.length} items, as they last stood` : 'as it last stood';
  const heading = [HEADINGS.tasks + title, ...shown.map(({ status, text }) => `- ${status}: ${text}`)].join('\n');
  candidates.essential.push({ entry: { heading, order: record.events.length, passages: [] }, value: Number.MAX_VALUE });
}

function select(draft: Draft, shown: readonly Text[], tokens: number): string {
  const selection = new Selection(draft.context.counter);
  const kinds = Object.keys(SHARES) as (keyof Candidates)[];
  const limit = tokens * (1 - NAMES_SHARE.least);
  for (const kind of kinds)
    selection.fill(draft.candidates[kind], Math.min(limit, selection.tokens + SHARES[kind] * tokens));
  // What is left is shared out evenly, and what is left after that goes to whichever kind can use it.
  for (const [at, kind] of kinds.entries()) {
    selection.fill(
      draft.candidates[kind],
      selection.tokens + (limit - selection.tokens) / Math.min(2, kinds.length - at),
    );
  }
  for (const kind of kinds) selection.fill(draft.candidates[kind], limit);
  const scans = [...shown, draft.measured(selection.write())].map(({ scan }) => scan);
  return selection.write(
    chooseNames(draft, scans, 0.95 * Math.min(tokens - selection.tokens, NAMES_SHARE.most * tokens)),
  );
}

/** The ledger's text within `tokens`, which may be nothing. `sizeOf` gives what a text costs where it will stand. */
export function writeLedger(sources: Sources, tokens: number, sizeOf: (ledger: string) => number): string {
  const { usage, visible, context, moment } = sources;
  const shown = [...visible].map(([block, form]) => (form.level === WHOLE ? usage.itemOf(block).text : form.text));
  const visibleLines = new Set<number>();
  for (const { scan } of shown) for (const line of scan.lines) visibleLines.add(line);
  const draft: Draft = {
    ...sources,
    moment: { ...moment, halfLife: HORIZON * moment.halfLife },
    tokens,
    visibleLines,
    candidates: { essential: [], account: [], code: [], findings: [] },
    entryOf: new Map(),
    measured: (text) => new Text(text, context),
  };
  addTaskList(draft);
  addAccount(draft);
  addFiles(draft);
  for (const list of Object.values(draft.candidates) as Candidate[][]) list.sort((a, b) => b.value - a.value);

  // Pieces are counted one by one, so the whole may come out a little larger.
  for (let attempt = 0, allowed = tokens; attempt < MOST_DRAFTS; attempt++) {
    const ledger = select(draft, shown, allowed);
    const size = ledger ? sizeOf(ledger) : 0;
    if (size <= tokens) return ledger;
    allowed *= (0.98 ** (attempt + 1) * tokens) / size;
  }
  return '';
}
