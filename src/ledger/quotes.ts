// What the outline quotes: before a step's line what the model said, and under it what the tool returned.
import { excerpt } from '../excerpts/excerpt.ts';
import { isJson } from '../excerpts/json.ts';
import { excerptCharacters } from '../excerpts/lines.ts';
import { HIT } from '../excerpts/shape.ts';
import { OUTCOME_LENGTH } from '../history/output.ts';
import type { Step } from '../history/step.ts';
import { Text } from '../history/text.ts';
import { plainJson } from '../json/plain.ts';
import { recencyOf, saliences, worthOf } from '../salience/salience.ts';
import { boundary, flatten } from '../text/clip.ts';
import { GAP, HEADINGS, quotable } from '../text/note-wording.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { type Draft, shortlist } from './draft.ts';
import { MOST_OPENED } from './fragments.ts';
import { Piece } from './selection.ts';
import { TUNING } from './tuning.ts';

/** The pieces that tell of one step. */
export interface Entry {
  readonly step: Step;
  /** It names the request that the step served. */
  readonly request: Piece | undefined;
  remark?: Piece;
  readonly line: Piece;
  readonly quotes: Piece[];
  /** One output among many of its program is less the point than the only one. This is 1 for the only one. */
  readonly rarity: number;
}

/** A remark shorter than this mostly announces the next call, which its line shows anyway. */
const SUBSTANTIAL_REMARK = 300;
/** An excerpt begins with the rows that hold a rare word from this much of the request that the step served. */
const QUESTION_LENGTH = 200;
const JSON_GAP = /(\n\[… .*…\]\n)/;

const quoted = (text: string): string => quotable(withoutSecrets(text.trimEnd().replace(/^\s*\n/, '')));

export function addRemarks(entries: readonly Entry[], { moment, context, tokens, candidates }: Draft): void {
  const substanceOf = ({ step }: Entry): number => Math.min(1, step.said.length / SUBSTANTIAL_REMARK);
  const chosen = shortlist(
    entries.filter(({ step }) => step.said.trim() && step.call?.hasLeft !== false),
    (entry) => substanceOf(entry) * (1 + recencyOf(entry.step.message, moment)),
    ({ step }) => step.said.length,
    tokens * TUNING.shares.remarks,
  );
  const items = chosen.map(({ step }) => ({ text: new Text(step.said, context), message: step.message }));
  for (const [at, salience] of saliences(items, moment, context, false).entries()) {
    const entry = chosen[at];
    const text = excerptCharacters(entry.step.said.trim(), TUNING.short, ' ');
    entry.remark = new Piece(() => HEADINGS.said + quoted(text), entry.request);
    candidates.remarks.push({ piece: entry.remark, value: substanceOf(entry) * (0.5 + worthOf(salience)) });
  }
}

/** An output without what it showed of files that have been changed since. */
function stillTrue({ ending: { text }, intent, message }: Step, { files }: Draft): string {
  const opened = text.slice(0, boundary(text, MOST_OPENED));
  if (intent.effects.length) return opened;
  const hasChanged = (path = ''): boolean => files.hasChanged(path, message);
  if (intent.words.some(hasChanged)) return '';
  if (!/[:-]\d+[:-]/.test(opened)) return opened;
  const lines = opened.split('\n').map((line) => (hasChanged(HIT.exec(line)?.[1]) ? GAP : line));
  return lines.filter((line, at) => line !== GAP || lines[at - 1] !== GAP).join('\n');
}

/** An output whole if it has at most `whole` characters, and otherwise an excerpt of `part` characters. */
function quoteOf(step: Step, whole: number, part: number, draft: Draft): string {
  const text = stillTrue(step, draft);
  const isData = isJson(text);
  // The step's line may already quote all of it.
  if (step.ending.outcome.endsWith(flatten(text, 2 * OUTCOME_LENGTH))) return '';
  const plain = isData ? plainJson(text, undefined, whole) : text;
  if (plain.length <= whole) return quoted(plain);
  const some = excerpt(text, part, step.ending.verdict === 'refused', step.asked.slice(-QUESTION_LENGTH));
  return quoted(
    isData
      ? some
          .split(JSON_GAP)
          .map((each, at) => (at % 2 ? each : plainJson(each)))
          .join('')
      : some,
  );
}

export function addOutputs(entries: readonly Entry[], draft: Draft): void {
  const { moment, context, tokens, candidates, lookedUp } = draft;
  const addQuote = (entry: Entry, write: () => string): Piece => {
    const piece = new Piece(write, entry.line);
    entry.quotes.push(piece);
    return piece;
  };
  const lengthOf = ({ step }: Entry): number => step.output?.part.text.length ?? step.ending.text.length;
  const others: Entry[] = [];
  for (const entry of entries) {
    const { step } = entry;
    const { text, personsMessage } = step.ending;
    const recency = recencyOf(step.message, moment);
    const wasLookedUp = lookedUp.has(step.message) || lookedUp.has(step.output?.message ?? -1);
    const isLong = text.length > OUTCOME_LENGTH || (!step.output && text !== '');
    if (step.role || wasLookedUp) {
      // What could not be fetched again, or had to be, may fill a good part of its share.
      const most = Math.max(TUNING.short, tokens * TUNING.shares.reports);
      const piece = isLong ? addQuote(entry, () => quoteOf(step, most, most, draft)) : entry.line;
      candidates.reports.push({ piece, value: recency + Number(step.role === 'answer') });
    } else if (isLong && !(step.actions.length === 1 && step.actions[0].access)) others.push(entry);
    if (personsMessage)
      candidates.reports.push({ piece: addQuote(entry, () => quoted(personsMessage)), value: 2 + recency });
  }

  // A large ledger has room for longer outputs.
  const whole = Math.max(TUNING.short, (4 * tokens * TUNING.shares.outputs) / Math.max(1, others.length));
  const perSize = (entry: Entry): number =>
    entry.rarity *
    (lengthOf(entry) > whole
      ? TUNING.excerptWeight / Math.sqrt(whole)
      : 1 / Math.sqrt(lengthOf(entry) + OUTCOME_LENGTH));
  const guess = (entry: Entry): number => perSize(entry) * (0.5 + recencyOf(entry.step.message, moment));
  const chosen = shortlist(others, guess, (entry) => Math.min(lengthOf(entry), 2 * whole), tokens);
  const items = chosen.map(({ step: { ending, message } }) => ({
    text: new Text(ending.text.slice(0, 4 * whole), context),
    message,
  }));
  for (const [at, salience] of saliences(items, moment, context).entries()) {
    const entry = chosen[at];
    const piece = addQuote(entry, () => quoteOf(entry.step, whole, whole / 2, draft));
    entry.quotes.reverse();
    candidates.outputs.push({ piece, value: perSize(entry) * (TUNING.leastSalience + worthOf(salience)) });
  }
}
