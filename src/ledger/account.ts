// The account of the work: what was asked, said, done and found, in order.
import { isFailure } from '../excerpts/rank-lines.ts';
import { WHOLE } from '../history/block.ts';
import { flatten } from '../text/clip.ts';
import type { Draft, Entry } from './entry.ts';
import { headingOf, identityOf } from './headings.ts';
import { FAILED, HEADINGS, OUTCOME } from './labels.ts';
import { outcomeOf, SHORT_OUTPUT, seemsFailed } from './output.ts';
import { type Passage, passagesOf } from './passages.ts';
import { addRanked, type Quotable, type Unranked } from './ranking.ts';
import { outputOf, type Step } from './record.ts';
import { quotableSpeech, requestEntry } from './speech.ts';
import { effectOfStep, isToldElsewhere, programAt } from './step-kinds.ts';

/** What each kind of step is worth beside the others. The first four are essential: they could not be had again. */
const WEIGHTS = { answer: 40, change: 12, report: 6, failure: 4, run: 2, look: 1 } as const;
/** What an output is worth beside a remark. A shell can print its text again at once, and another tool perhaps not. */
const FINDINGS = { command: 0.7, file: 1, call: 2 } as const;
/** A step counts for this much if a later one ran the same program, or failed in the same way. */
const REPEATED = 0.25;
/** A heading of this many characters has its kind's weight. A shorter one is cheaper, and so worth more. */
const USUAL_HEADING = 100;
const ROUTINE =
  /^\s*(✓|✔|ok\b|PASS|--- PASS|=== RUN|\.+\s*(\[|$)|test .* ok$|Compiling|Downloading|Collecting)|PASSED|\d ?m?s\)?$/;

/** In a program's output, errors matter most, and lines that only say that all is well not at all. */
function weightInLog({ text }: Passage): number {
  const lines = text.split('\n').filter((line) => line.trim());
  if (lines.some(isFailure)) return 1.5;
  return lines.filter((line) => ROUTINE.test(line)).length >= lines.length / 2 ? 0 : 0.5;
}

/** What a step is compared with others by: all that it did, and the program that it ran. */
interface StepKeys {
  readonly identity: string;
  readonly program: string;
}

/** Takes the steps from the latest to the first, so that each knows whether a later one has outdated it. */
class Steps {
  readonly headings: Unranked[] = [];
  readonly quotables: Quotable[] = [];
  readonly #draft: Draft;
  /** The identities, programs, failures and headings of the steps that have been taken. */
  readonly #later = new Set<string>();
  /** For each program, the entry of its next run that did not fail, unless the request still shows that. */
  readonly #successes = new Map<string, Entry | undefined>();
  /** How often each step was taken, and each program was run. */
  readonly #runs = new Map<string, number>();
  readonly #keys = new Map<Step, StepKeys>();
  readonly #showsDirectory: boolean;

  constructor(draft: Draft) {
    this.#draft = draft;
    const directories = new Set<string>();
    for (const event of draft.record.events) {
      if (event.kind !== 'step') continue;
      const keys = { identity: identityOf(event), program: programAt(event) };
      this.#keys.set(event, keys);
      for (const key of [keys.identity, keys.program]) this.#runs.set(key, (this.#runs.get(key) ?? 0) + 1);
      for (const { directory } of event.actions) if (directory !== undefined) directories.add(directory);
    }
    this.#showsDirectory = directories.size > 1;
  }

  #isNew(key: string): boolean {
    return this.#later.size < this.#later.add(key).size;
  }

  /** A heading that no later step has. */
  #heading(step: Step): string {
    const heading = headingOf(step, this.#showsDirectory);
    if (this.#isNew(heading)) return heading;
    const placed = `${heading} (after cd ${flatten(step.entered ?? '', 100)})`;
    if (step.entered && this.#isNew(placed)) return placed;
    const longer = headingOf(step, this.#showsDirectory, 3 * heading.length);
    return this.#isNew(longer) ? longer : `${heading} (an earlier call)`;
  }

  add(step: Step, order: number, request: Entry | undefined): void {
    const { record, visible, usage, candidates, measured, entryOf, context } = this.#draft;
    const { call, output: result, role, carried, message, isSecret } = step;
    const { identity, program } = this.#keys.get(step) as StepKeys;
    const output = outputOf(step);
    const effect = effectOfStep(step, output);
    // A later run of the same command outdates this one. A change that was made twice is noted twice.
    if (!this.#isNew(`did ${identity}`) && effect !== 'change' && role !== 'answer') return;
    const isProgram = effect !== 'look' && step.actions[0].kind === 'command';
    const outcome = carried?.outcome ?? (isSecret ? '' : outcomeOf(output, isProgram));
    const hasFailed = carried ? outcome.startsWith(FAILED) || isFailure(outcome) : seemsFailed(output, outcome);
    const isLastRun = this.#isNew(program);
    const isOpenFailure = hasFailed && !this.#successes.has(program);
    const isNews = hasFailed ? this.#isNew(`failed ${outcome}`) : isLastRun;
    const isShown = result !== undefined && visible.get(result)?.level === WHOLE;
    const heading = this.#heading(step) + (outcome && `\n${OUTCOME}${outcome}`);
    const entry: Entry = {
      heading,
      order,
      needs: [request, hasFailed ? this.#successes.get(program) : undefined],
      passages: [],
    };
    if (!hasFailed) this.#successes.set(program, isShown ? undefined : entry);
    if (isShown) return;

    for (const block of [call, result]) if (block) entryOf.set(block, entry);
    const failure = effect === 'look' ? 'run' : 'failure';
    const kind = role ? (role === 'answer' ? role : 'report') : hasFailed && effect !== 'change' ? failure : effect;
    const isEssential = kind === 'failure' ? isOpenFailure && isNews : kind !== 'run' && kind !== 'look';
    // What the model has run again and again, it will run again.
    const runs = this.#runs.get(identity) ?? 1;
    const item = {
      ...(call ? usage.itemOf(call) : { text: measured(heading), message }),
      utility: runs > 1 ? 1 : undefined,
    };
    const cheapness = Math.sqrt((2 * USUAL_HEADING) / (USUAL_HEADING + heading.length));
    const weight = WEIGHTS[kind] * cheapness * (isNews || role || runs > 1 ? 1 : REPEATED);
    // That something was looked up says little without what was found.
    const isTelling = kind !== 'look' || outcome !== '' || !output.text || runs > 1;
    if (isTelling && (!call || !visible.has(call)))
      this.headings.push({
        entry,
        item,
        weight,
        into: role ? candidates.reports : isEssential ? candidates.essential : candidates.account,
      });

    if (isSecret || !output.text || outcome.endsWith(flatten(output.text, SHORT_OUTPUT))) return;
    const isLog = isProgram && !role;
    let isOutdated: ((passage: string) => boolean) | undefined;
    this.quotables.push({
      entry,
      item: result ? usage.itemOf(result, context.duplicateThreshold) : { text: measured(output.text), message },
      // One result among many of its tool is less the point than the only one.
      weight: role
        ? WEIGHTS[kind]
        : (isLog && !isLastRun ? REPEATED : FINDINGS[step.actions[0].kind]) / Math.sqrt(this.#runs.get(program) ?? 1),
      into: role === 'answer' || role === 'report' ? candidates.reports : candidates.findings,
      split: () => passagesOf(output.text),
      weigh: (passage) => {
        isOutdated ??= record.testForOutdated(step);
        return isOutdated(passage.text) ? 0 : isLog ? weightInLog(passage) : 1;
      },
    });
  }
}

/** Adds the candidates from what was said, and from every step that is not about one file. */
export function addAccount(draft: Draft): void {
  const { events } = draft.record;
  const requests: (Entry | undefined)[] = [];
  for (const [order, event] of events.entries()) {
    const opensRequest = event.kind === 'asked' && events[order - 1]?.kind !== 'asked';
    const entry = opensRequest ? requestEntry(event, order) : undefined;
    // A ledger that was fed back names the same requests as the conversation around it.
    requests.push(entry && entry.heading !== requests[order - 1]?.heading ? entry : requests[order - 1]);
  }
  const steps = new Steps(draft);
  const speeches: Quotable[] = [];
  for (let order = events.length - 1; order >= 0; order--) {
    const event = events[order];
    if (event.kind === 'step' && !isToldElsewhere(event)) steps.add(event, order, requests[order]);
    if (event.kind !== 'said') continue;
    const entry = { heading: HEADINGS.said, order, needs: [requests[order]], passages: [] };
    const speech = quotableSpeech(event, entry, events[order + 1]?.kind !== 'step', draft);
    if (speech) speeches.push(speech);
  }
  addRanked(steps.headings, [...steps.quotables, ...speeches], draft);
}
