// The account of the work: what was asked, said, done and found, in order.
import { isFailure } from '../excerpts/rank-lines.ts';
import { WHOLE } from '../history/block.ts';
import { type Effect, effectOf } from '../history/shell.ts';
import { wordsOf } from '../history/tool-roles.ts';
import { type Item, type Salience, saliences } from '../salience/salience.ts';
import { flatten } from '../text/clip.ts';
import { isSecretFile, withoutSecrets } from '../text/secrets.ts';
import { type Candidate, type Draft, type Entry, valueFrom, visibleShare } from './entry.ts';
import { headingOf, identityOf } from './headings.ts';
import { FAILED, HEADINGS, OUTCOME } from './labels.ts';
import { type Output, outcomeOf, SHORT_OUTPUT, seemsFailed } from './output.ts';
import { linePassages, type Passage, PROSE_SIZE, passagesOf } from './passages.ts';
import { outputOf, type Speech, type Step } from './record.ts';

/** What each kind of entry is worth beside the others of its share. */
const WEIGHTS = { answer: 40, change: 12, report: 6, failure: 3, run: 1, reply: 1.5, remark: 1, look: 0.3 } as const;
/** A step counts for this much if a later one ran the same program. */
const REPEATED = 0.25;
const REQUEST_LENGTH = 100;
/** Only the best outputs and speeches are split into passages: as many as would fill the ledger this many times. */
const SHORTLIST = 4;

const CHANGES =
  /\b(send|post|reply|create|add|update|set|delete|remove|cancel|book|pay|refund|transfer|order|submit|publish|deploy|write|save|upload|move|rename|merge|close|start|stop|kill|schedule|assign|invite|present|enter|exchange|return|modify)\b/;
const LOOKS =
  /\b(get|list|search|read|find|fetch|query|lookup|view|show|grep|glob|ls|describe|retrieve|check|parse|calculat\w+|think)\b/;
const IN_BACKGROUND = /\bbackground\b/i;
/** A remark that only announces the next call. */
const ANNOUNCES =
  /^[^\n]{0,160}[:：]\s*$|^(now,? |next,? |first,? )?(let me|let's|i['’]ll|i will)\b[^\n.]{0,140}\.?\s*$/i;

function effectOfStep({ actions, call, carried }: Step, { text }: Output): Effect {
  if (text.length <= 2 * SHORT_OUTPUT && IN_BACKGROUND.test(text)) return 'change';
  const effects = actions.map(({ kind, tool, subject, access }): Effect => {
    if (kind === 'command') return effectOf(subject);
    if (access) return access.kind === 'read' ? 'look' : 'run';
    const words = wordsOf(tool);
    if (LOOKS.test(words)) return 'look';
    // A call whose name does not say has changed something if it had more to tell than to hear.
    return CHANGES.test(words) || (!carried && (call?.part.text.length ?? 0) > 2 * text.length + 100)
      ? 'change'
      : 'run';
  });
  return effects.includes('change') ? 'change' : effects.includes('run') ? 'run' : 'look';
}

/** The first words of a command, or a tool's name. */
const programOf = ({ actions: [{ kind, subject }] }: Step): string =>
  kind === 'command'
    ? subject
        .replace(/^(env +)?(\w+=\S* +)+/, '')
        .split(/\s+/, 2)
        .join(' ')
    : subject;

/** An entry whose passages are yet to be ranked. */
interface Quotable {
  readonly entry: Entry;
  readonly item: Item;
  readonly weight: number;
  readonly into: Candidate[];
  split(): Passage[];
  /** What a passage is worth beside the entry's others. */
  weigh?(passage: Passage): number;
}

class Account {
  readonly #draft: Draft;
  readonly #headings: { entry: Entry; item: Item; weight: number; into: Candidate[] }[] = [];
  readonly #quotables: Quotable[] = [];
  /** What the steps after the one in hand have done, by identity, by program and by heading. */
  readonly #later = new Set<string>();
  readonly #showsDirectory: boolean;

  constructor(draft: Draft) {
    this.#draft = draft;
    const actions = draft.record.events.flatMap((event) => (event.kind === 'step' ? event.actions : []));
    this.#showsDirectory = new Set(actions.flatMap(({ directory }) => directory ?? [])).size > 1;
  }

  #isNew(key: string): boolean {
    return this.#later.size < this.#later.add(key).size;
  }

  addSpeech({ text, block, message }: Speech, order: number, parent: Entry | undefined, isReply: boolean): void {
    const { visible, usage, candidates, measured, entryOf } = this.#draft;
    const shown = block && visible.get(block);
    if (shown?.level === WHOLE || ANNOUNCES.test(text)) return;
    const rest = text.slice(shown?.text.value.length ?? 0).trim();
    if (!rest || !this.#isNew(`said ${rest}`)) return;
    const entry: Entry = { heading: HEADINGS.said, order, parent, passages: [] };
    if (block) entryOf.set(block, entry);
    const item = block ? usage.itemOf(block) : { text: measured(text), message, fromModel: true };
    const split = (): Passage[] => linePassages((shown ? `… ${rest}` : rest).split('\n'), PROSE_SIZE);
    this.#quotables.push({
      entry,
      item,
      weight: WEIGHTS[isReply ? 'reply' : 'remark'],
      into: candidates.account,
      split,
    });
  }

  #heading(step: Step): string {
    const heading = headingOf(step, this.#showsDirectory);
    if (this.#isNew(heading)) return heading;
    const longer = headingOf(step, this.#showsDirectory, 3 * heading.length);
    return this.#isNew(longer) ? longer : `${heading} (an earlier call)`;
  }

  addStep(step: Step, order: number, parent: Entry | undefined): void {
    const { visible, usage, candidates, measured, entryOf } = this.#draft;
    const { call, output: result, role, carried, message } = step;
    // Files have entries of their own, and so has the task list.
    if (step.keepsTasks || (step.actions.length === 1 && step.actions[0].access && !role)) return;
    if (step.actions.every(({ access }) => access && access.kind !== 'read')) return;
    const output = outputOf(step);
    const effect = effectOfStep(step, output);
    // A later run of the same command outdates this one. A change that was made twice is noted twice.
    if (!this.#isNew(identityOf(step)) && effect !== 'change' && role !== 'answer') return;
    const isSecret = step.actions.some(({ subject }) => subject.split(/\s+/, 20).some(isSecretFile));
    const outcome =
      carried?.outcome ?? (isSecret ? '' : outcomeOf(output, effect !== 'look' && step.actions[0].kind === 'command'));
    const hasFailed = carried ? outcome.startsWith(FAILED) || isFailure(outcome) : seemsFailed(output, outcome);
    const isLatest = this.#isNew(`${hasFailed} ${programOf(step)}`);
    if (result && visible.get(result)?.level === WHOLE) return;

    const entry: Entry = {
      heading: this.#heading(step) + (outcome && `\n${OUTCOME}${outcome}`),
      order,
      parent,
      passages: [],
    };
    for (const block of [call, result]) if (block) entryOf.set(block, entry);
    const item = call ? usage.itemOf(call) : { text: measured(entry.heading), message };
    const kind =
      role === 'answer'
        ? role
        : role
          ? 'report'
          : effect === 'change'
            ? effect
            : hasFailed && effect === 'run'
              ? 'failure'
              : effect;
    const isEssential = kind === 'answer' || kind === 'report' || kind === 'change' || (kind === 'failure' && isLatest);
    const weight = WEIGHTS[hasFailed && kind === 'look' ? 'run' : kind] * (isLatest || role ? 1 : REPEATED);
    if (!call || !visible.has(call))
      this.#headings.push({ entry, item, weight, into: isEssential ? candidates.essential : candidates.account });

    if (isSecret || (!carried && output.text.length <= SHORT_OUTPUT) || !output.text) return;
    const isLog = effect !== 'look' && !role && step.actions[0].kind === 'command';
    this.#quotables.push({
      entry,
      item: result
        ? usage.itemOf(result, this.#draft.context.duplicateThreshold)
        : { text: measured(output.text), message },
      weight: role ? WEIGHTS[kind] : 1,
      into: role === 'answer' || role === 'report' ? candidates.essential : candidates.findings,
      split: () => passagesOf(output.text),
      weigh: isLog ? (passage) => weightInLog(passage) * (isLatest ? 1 : REPEATED) : undefined,
    });
  }

  /** Ranks the headings, and the passages of the most salient texts. */
  finish(): void {
    const { moment, tokens, measured } = this.#draft;
    const ranked = saliences(
      [...this.#headings, ...this.#quotables].map(({ item }) => item),
      moment,
    );
    for (const [at, { entry, weight, into }] of this.#headings.entries())
      into.push({ entry, value: valueFrom(ranked[at], weight) });

    const wholes = this.#quotables.map((quotable, at) => ({ quotable, salience: ranked[this.#headings.length + at] }));
    const left = new Map<Candidate[], number>();
    const pieces: { quotable: Quotable; whole: Salience; passage: number; item: Item }[] = [];
    wholes.sort((a, b) => valueFrom(b.salience, b.quotable.weight) - valueFrom(a.salience, a.quotable.weight));
    for (const { quotable, salience: whole } of wholes) {
      const { entry, item, into } = quotable;
      const characters = left.get(into) ?? SHORTLIST * 4 * tokens;
      if (characters <= 0) continue;
      left.set(into, characters - Math.min(item.text.value.length, tokens));
      entry.passages = quotable.split();
      for (const [passage, { text }] of entry.passages.entries()) {
        const piece = measured(text);
        const isShown = visibleShare(piece, this.#draft) === 1 || !this.#isNew(text.trim());
        if (!isShown) pieces.push({ quotable, whole, passage, item: { ...item, text: piece } });
      }
    }
    for (const [at, salience] of saliences(
      pieces.map(({ item }) => item),
      moment,
    ).entries()) {
      const {
        quotable: { entry, weight, into, weigh },
        whole,
        passage,
      } = pieces[at];
      // A text says most at its start, and a passage is worth more in a text that matters as a whole.
      const place = weigh?.(entry.passages[passage]) ?? 1 / Math.sqrt(1 + passage / 6);
      const value = (place * (2 * valueFrom(salience, weight) + valueFrom(whole, weight))) / 3;
      if (value > 0) into.push({ entry, passage, value });
    }
  }
}

const ROUTINE =
  /^\s*(✓|✔|ok\b|PASS|--- PASS|=== RUN|\.+\s*(\[|$)|test .* ok$|Compiling|Downloading|Collecting)|PASSED|\d ?m?s\)?$/;

/** In a program's output, errors matter most, and lines that only say that all is well not at all. */
function weightInLog({ text }: Passage): number {
  const lines = text.split('\n').filter((line) => line.trim());
  if (lines.some(isFailure)) return 1.5;
  return lines.filter((line) => ROUTINE.test(line)).length >= lines.length / 2 ? 0 : 0.5;
}

/** Adds the candidates from what was said and from every step that is not about one file. */
export function addAccount(draft: Draft): void {
  const { events } = draft.record;
  const parents: (Entry | undefined)[] = [];
  for (const [order, event] of events.entries()) {
    const isFirstOfRequest = event.kind === 'asked' && events[order - 1]?.kind !== 'asked';
    const heading = isFirstOfRequest
      ? HEADINGS.asked + flatten(withoutSecrets(event.text.slice(0, 500)), REQUEST_LENGTH)
      : '';
    parents.push(heading ? { heading, order, passages: [] } : parents[order - 1]);
  }
  // The latest first, so that each step knows whether a later one has outdated it.
  const account = new Account(draft);
  for (let order = events.length - 1; order >= 0; order--) {
    const event = events[order];
    if (event.kind === 'step') account.addStep(event, order, parents[order]);
    else if (event.kind === 'said') account.addSpeech(event, order, parents[order], events[order + 1]?.kind !== 'step');
  }
  account.finish();
}
