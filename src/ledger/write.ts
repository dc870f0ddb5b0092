// Writes the ledger: first an account of the work, then the files as they last stood, then other names.

import { WHOLE } from '../history/block.ts';
import { Text } from '../history/text.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { addAccount } from './account.ts';
import type { Candidate, Candidates, Draft, Sources } from './entry.ts';
import { addFiles } from './files.ts';
import { addHabits } from './habits.ts';
import { HEADINGS } from './labels.ts';
import { chooseNames } from './names.ts';
import { Prices, Selection } from './selection.ts';
import { FINISHED } from './tasks.ts';

/** Reports have first call on the ledger, and the other kinds on what they leave. What one cannot use goes to the rest. */
const SHARES: Readonly<Record<keyof Candidates, number>> = {
  reports: 0.2,
  essential: 0.12,
  code: 0.48,
  account: 0.15,
  findings: 0.11,
};
/** Names have what the others leave. They come last in the order of memory, so in a small ledger they get less. */
const NAMES_SHARE = { inSmall: 0.05, least: 0.14, most: 0.2 };
const SMALL_LEDGER = 5000;
/** The ledger looks further back than the window does, so recency halves this many times more slowly in it. */
const HORIZON = 4;
const MOST_TASKS = 40;
const MOST_DRAFTS = 6;
/** A draft that takes this share of its tokens is good enough. */
const FULL = 0.95;

const byValue = (a: Candidate, b: Candidate): number => b.value - a.value;

function addTaskList({ record, visible, candidates }: Draft): void {
  const { tasks, givenBy } = record.tasks;
  if (!tasks.length || (givenBy && visible.has(givenBy))) return;
  // Of a long list, the oldest finished items make way.
  const finished = tasks.filter(({ status }) => FINISHED.test(status));
  const dropped = new Set(finished.slice(0, Math.max(0, tasks.length - MOST_TASKS)));
  const shown = tasks.filter((task) => !dropped.has(task)).slice(0, 2 * MOST_TASKS);
  const title =
    shown.length < tasks.length ? `${shown.length} of ${tasks.length} items, as they last stood` : 'as it last stood';
  const heading = withoutSecrets(
    [HEADINGS.tasks + title, ...shown.map(({ status, text }) => `- ${status}: ${text}`)].join('\n'),
  );
  const open = shown.filter(({ status, details }) => details && !FINISHED.test(status));
  const passages = open.map(({ text, details }) => ({
    text: `${text.split(' ')[0]} in detail: ${details}`,
    joint: '\n',
  }));
  const entry = { heading, order: record.events.length, passages };
  for (const passage of [undefined, ...passages.keys()])
    candidates.reports.push({ entry, passage, value: Number.MAX_VALUE });
}

function select(draft: Draft, shown: readonly Text[], prices: Prices, tokens: number): string {
  const namesShare = tokens < SMALL_LEDGER ? NAMES_SHARE.inSmall : NAMES_SHARE.least;
  const selection = new Selection(prices);
  const limit = tokens * (1 - namesShare);
  selection.fill(draft.candidates.reports, SHARES.reports * tokens);
  const rest = tokens - selection.tokens / (1 - namesShare);
  for (const kind of ['essential', 'code', 'account', 'findings'] as const) {
    selection.fill(draft.candidates[kind], Math.min(limit, selection.tokens + SHARES[kind] * rest));
  }
  // Half of what is left goes to the code. The account and the findings compete for the rest.
  const { reports, essential, code, account, findings } = draft.candidates;
  selection.fill(code, (selection.tokens + limit) / 2);
  for (const list of [reports, essential, [...account, ...findings].sort(byValue), code]) selection.fill(list, limit);
  const scans = [...shown, draft.measured(selection.write())].map(({ scan }) => scan);
  return selection.write(
    chooseNames(draft, scans, 0.95 * Math.min(tokens - selection.tokens, NAMES_SHARE.most * tokens)),
  );
}

/** The ledger's text within `tokens`, which may be nothing. `sizeOf` gives what a text costs where it will stand. */
export function writeLedger(sources: Sources, tokens: number, sizeOf: (ledger: string) => number): string {
  const { record, usage, visible, context, moment } = sources;
  const shown = [...visible].map(([block, form]) => (form.level === WHOLE ? usage.itemOf(block).text : form.text));
  const visibleLines = new Set<number>();
  for (const { scan } of shown) for (const line of scan.lines) visibleLines.add(line);
  const draft: Draft = {
    record,
    usage,
    visible,
    context,
    tokens,
    moment: { ...moment, halfLife: HORIZON * moment.halfLife },
    visibleLines,
    candidates: { reports: [], essential: [], account: [], code: [], findings: [] },
    entryOf: new Map(),
    measured: (text) => new Text(text, context),
  };
  addTaskList(draft);
  addAccount(draft);
  addHabits(draft);
  addFiles(draft);
  for (const list of Object.values(draft.candidates) as Candidate[][]) list.sort(byValue);

  // Pieces are counted one by one, so the whole may come out a little larger, or smaller if there are few names.
  const prices = new Prices(context.counter);
  let best = '';
  for (let attempt = 0, allowed = tokens; attempt < (best ? 2 : MOST_DRAFTS); attempt++) {
    const ledger = select(draft, shown, prices, allowed);
    const size = ledger ? sizeOf(ledger) : 0;
    if (size <= tokens) best = ledger;
    if (size <= tokens && (size >= FULL * tokens || size < (1 - NAMES_SHARE.most) * tokens)) break;
    allowed *= (0.99 ** (2 * attempt + 1) * tokens) / size;
  }
  return best;
}
