// The outline has a line for each step that has left, in order: its reference, what was called and how it ended.
import { isTelling, type Step } from '../history/step.ts';
import { recencyOf } from '../salience/salience.ts';
import { flatten } from '../text/clip.ts';
import { ARROW, HEADINGS } from '../text/note-wording.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Draft, Section } from './draft.ts';
import type { Entry } from './entry.ts';
import { addOutputs } from './outputs.ts';
import { addRemarks } from './remarks.ts';
import { Piece } from './selection.ts';
import { CHANGE_WEIGHT, LEAST_RECENCY, REPEAT_WEIGHT, REQUEST_LENGTH, TELLING_WEIGHT } from './tuning.ts';

const mayHaveChanged = ({ intent, actions }: Step): boolean =>
  intent.effects.length > 0 || actions.some(({ access }) => access && access.kind !== 'read');

/** Steps with the same key did the same thing. */
const keyOf = (step: Step): string =>
  step.actions[0].kind === 'call' || !step.call
    ? step.title
    : step.actions.map(({ access, subject, directory }) => `${access?.kind} ${directory} ${subject}`).join();

function entriesOf(steps: readonly Step[], { moment, candidates, context, told, citation }: Draft): Entry[] {
  const runs = new Map<string, number>();
  for (const { intent } of steps) runs.set(intent.program, (runs.get(intent.program) ?? 0) + 1);
  const directories = new Set(
    steps.flatMap(({ actions: [{ kind, directory }] }) => (kind === 'command' ? [directory] : [])),
  );
  // Where all commands ran in one place, no line needs to say so.
  const onlyPlace = directories.size === 1 ? ` (in ${[...directories][0]})` : '';
  const hasOneRequest = steps.every(({ asked }) => asked === steps[0].asked);
  const latest = new Map<string, Piece>();
  const entries: Entry[] = [];
  for (const step of steps.toReversed()) {
    const next = entries.at(-1);
    const asked = (): string => HEADINGS.asked + flatten(withoutSecrets(step.asked.slice(0, 1000)), REQUEST_LENGTH);
    const request =
      hasOneRequest || !step.asked ? undefined : next?.step.asked === step.asked ? next.request : new Piece(asked);
    const key = keyOf(step);
    // A failure must not be told without the later run that may have mended it.
    const repeat = latest.get(key);
    const telling = (): string => [step.title.replace(onlyPlace, ''), step.ending.outcome].filter(Boolean).join(ARROW);
    const line = new Piece(() => `${citation(step)} ${telling()}`, request, repeat);
    if (!repeat) latest.set(key, line);
    const rarity = context.runs('repetitive-tools') ? 1 / Math.sqrt(runs.get(step.intent.program) ?? 1) : 1;
    const weight =
      (mayHaveChanged(step) ? CHANGE_WEIGHT : 1) * (isTelling(step) ? TELLING_WEIGHT : repeat ? REPEAT_WEIGHT : 1);
    const value = weight * Math.sqrt(rarity) * (LEAST_RECENCY + recencyOf(step.message, moment));
    candidates.lines.push({ piece: line, value: told.has(step) ? 0 : value });
    entries.push({ step, request, line, rarity: rarity * (repeat ? REPEAT_WEIGHT : 1) });
  }
  return entries.reverse();
}

export const outline: Section = (draft) => {
  const entries = entriesOf(
    draft.steps.filter((step) => draft.isGone(step) && (step.call || step.title)),
    draft,
  );
  addRemarks(entries, draft);
  addOutputs(entries, draft);
  return (selection) => {
    const pieces = entries.flatMap(({ request, remark, line, output, personsMessage }, at) => [
      request === entries[at - 1]?.request ? undefined : request,
      remark,
      line,
      output,
      personsMessage,
    ]);
    const lines = selection.textsOf(pieces);
    const unlisted = entries.filter(({ line }) => !selection.has(line)).length;
    return lines.length && unlisted
      ? [...lines, `${HEADINGS.unlisted}${unlisted} of these ${entries.length} steps`]
      : lines;
  };
};
