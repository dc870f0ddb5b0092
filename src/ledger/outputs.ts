// What a tool returned. It is quoted under the step's line: whole if it is short, and otherwise as an excerpt.
import { excerpt } from '../excerpts/excerpt.ts';
import { isJson } from '../excerpts/json.ts';
import { HIT } from '../excerpts/shape.ts';
import { OUTCOME_LENGTH } from '../history/ending.ts';
import type { Step } from '../history/step.ts';
import { Text } from '../history/text.ts';
import { plainJson } from '../json/plain.ts';
import { recencyOf, saliences, worthOf } from '../salience/salience.ts';
import { boundary, flatten } from '../text/clip.ts';
import { GAP, quotable, withoutDoubleGaps } from '../text/note-wording.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { type Draft, shortlist } from './draft.ts';
import type { Entry } from './entry.ts';
import { MOST_OPENED } from './fragments.ts';
import { Piece } from './selection.ts';
import { EXCERPT_WEIGHT, LEAST_SALIENCE, OPENED, QUESTION_LENGTH, RARE_TOOL, SHARES, SHORT_TEXT } from './tuning.ts';

const JSON_GAP = /(\n\[… .*…\]\n)/;

/** An output without what it showed of files that have been changed since. */
function stillTrue({ ending: { text }, intent, message }: Step, { files }: Draft): string {
  const opened = text.slice(0, boundary(text, MOST_OPENED));
  if (intent.effects.length) return opened;
  const hasChanged = (path = ''): boolean => files.hasChanged(path, message);
  if (intent.words.some(hasChanged)) return '';
  if (!/[:-]\d+[:-]/.test(opened)) return opened;
  return withoutDoubleGaps(opened.split('\n').map((line) => (hasChanged(HIT.exec(line)?.[1]) ? GAP : line))).join('\n');
}

/** JSON, or an excerpt of it, in its plain form. Secrets are masked first, since some are known by their quotes. */
const plainData = (json: string): string =>
  withoutSecrets(json)
    .split(JSON_GAP)
    .map((piece, at) => (at % 2 ? piece : plainJson(piece)))
    .join('');

/** An output whole if it has at most `whole` characters, and otherwise an excerpt of `part` characters. */
function quoteOf(step: Step, whole: number, part: number, draft: Draft): string {
  const text = stillTrue(step, draft);
  // The step's line may already quote all of it.
  if (step.ending.outcome.endsWith(flatten(text, 2 * OUTCOME_LENGTH))) return '';
  const isData = isJson(text);
  const all = isData && text.length <= 3 * whole ? plainData(text) : text;
  if (all.length <= whole) return quotable(all.trimEnd());
  const some = excerpt(text, part, step.ending.verdict === 'refused', step.asked.slice(-QUESTION_LENGTH));
  return quotable(isData ? plainData(some) : some);
}

/** It is known without opening the output. */
const lengthOf = ({ step }: Entry): number => (step.output?.part ?? step.ending).text.length;
const isLong = (entry: Entry): boolean => lengthOf(entry) > (entry.step.output ? OUTCOME_LENGTH : 0);

/** Adds what could not be fetched again, or has had to be. Returns whether the step's output is such a thing. */
function addReport(entry: Entry, draft: Draft): boolean {
  const { step, line } = entry;
  const { candidates, lookedUp, moment, tokens } = draft;
  const { personsMessage } = step;
  const recency = recencyOf(step.message, moment);
  if (personsMessage) {
    entry.personsMessage = new Piece(() => quotable(personsMessage.trimEnd()), line);
    candidates.reports.push({ piece: entry.personsMessage, value: 3 + recency });
  }
  // One report may fill about half of the reports' share.
  const most = Math.max(SHORT_TEXT, 2 * tokens * SHARES.reports);
  const isKnown = step.role || lookedUp.has(step.message) || lookedUp.has(step.output?.message ?? -1);
  // A tool that is seldom called often returns what the rest of the work rests on, whatever it is named.
  const isRare =
    step.actions[0].kind === 'call' && entry.rarity > RARE_TOOL && isLong(entry) && lengthOf(entry) <= most;
  if (!isKnown && !isRare) return false;
  if (isLong(entry)) entry.output = new Piece(() => quoteOf(step, most, most / 2, draft), line);
  const value = isKnown ? 1 + Number(step.role === 'answer') + recency : 1 / lengthOf(entry);
  candidates.reports.push({ piece: entry.output ?? line, value });
  return true;
}

export function addOutputs(entries: readonly Entry[], draft: Draft): void {
  const { moment, context, tokens, candidates } = draft;
  const isFileText = ({ step: { actions } }: Entry): boolean => actions.length === 1 && actions[0].kind === 'file';
  const others = entries.filter((entry) => !addReport(entry, draft) && isLong(entry) && !isFileText(entry));
  // A large ledger has room for longer outputs.
  const whole = Math.max(SHORT_TEXT, (4 * tokens * SHARES.outputs) / Math.max(1, others.length));
  const perSize = (entry: Entry): number => {
    const length = lengthOf(entry);
    return entry.rarity * (length > whole ? EXCERPT_WEIGHT / Math.sqrt(whole) : 1 / Math.sqrt(length + OUTCOME_LENGTH));
  };
  const guess = (entry: Entry): number => perSize(entry) * (LEAST_SALIENCE + recencyOf(entry.step.message, moment));
  // Outputs get the share of code too where there is none.
  const room = candidates.code.length ? tokens * SHARES.outputs : Math.max(2 * tokens, OPENED.least);
  const chosen = shortlist(others, guess, (entry) => Math.min(lengthOf(entry), whole), room);
  const items = chosen.map(({ step: { ending, message } }) => ({
    text: new Text(ending.text.slice(0, 2 * whole), context),
    message,
  }));
  for (const [at, salience] of saliences(items, moment, context).entries()) {
    const entry = chosen[at];
    const { step, line } = entry;
    // A command that only looks most often prints files.
    const printsFiles = step.actions[0].kind === 'command' && !step.intent.effects.length;
    const later = printsFiles ? draft.laterCommands.from(step) : undefined;
    entry.output = new Piece(() => quoteOf(step, whole, whole / 2, draft), line, later);
    candidates.outputs.push({
      piece: entry.output,
      value: perSize(entry) * (LEAST_SALIENCE + worthOf(salience)),
    });
  }
}
