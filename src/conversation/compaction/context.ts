import type { Api } from '../../api.ts';
import { resolveBudget } from '../../counting/budget.ts';
import { countTranscript } from '../../counting/count-request.ts';
import { type Counter, createCounter } from '../../counting/counter.ts';
import type { Head } from '../../formats/format.ts';
import { pinnedParts } from '../../history/pins.ts';
import { groupMessages } from '../../history/units.ts';
import type { Budget } from '../../models/budget.ts';
import { MAX_BODY_BYTES } from '../../models/families.ts';
import { modelFor } from '../../models/model.ts';
import type { CompactOptions } from '../../options.ts';
import type { Tokenizer } from '../../tokens/tokenizer.ts';
import type { Method, Owner, Replacement } from '../log/events.ts';
import type { Log } from '../log/log.ts';
import type { State } from '../log/state.ts';
import type { CompactionOptions } from '../options.ts';
import { loadView, type Shown, type SizeLimit, type Surface } from '../view.ts';

/** A view is reduced from this share of what may be read at once, so that the next message still fits beside it. */
const READ_SHARE = 2 / 3;
/** The same, of the largest body that the provider takes. Text that is not ASCII has more bytes than characters. */
const BODY_SHARE = 0.9;

/** One call of `compact` or `prepare`, with all that it works with. */
export interface CompactionContext extends CompactionOptions {
  readonly log: Log;
  readonly api: Api;
  readonly tokenizer: Tokenizer;
  readonly budget: Budget;
  /** For a manual compaction, the budget at which the conversation otherwise runs. */
  readonly usualBudget?: Budget;
  /** The indices of more messages to treat as pinned. */
  readonly pinned?: readonly number[];
  readonly leaseMs: number;
  readonly owner: Owner;
}

/** A state with its view, and the view's tokens. */
export interface Counted {
  readonly state: State;
  readonly view: Surface;
  readonly counter: Counter;
  readonly tokens: number;
}

/** The same with the budget in tokens, which may depend on the view's model. */
export interface Snapshot extends Counted {
  readonly budget: number;
  /** Present if it is larger. Going back to it is no raise of the budget. */
  readonly usualBudget?: number;
}

/** A compaction that is worth running. Making one changes nothing. */
export interface Proposal {
  readonly method: Method;
  readonly state: State;
  /** It stands for the first `end` messages. */
  readonly end: number;
  readonly base: number | null;
  produce(signal: AbortSignal): Promise<Replacement>;
}

export function counted(tokenizer: Tokenizer, options: CompactionOptions, state: State, view: Surface): Counted {
  const counter = createCounter(tokenizer, view, coreOptions(options, view));
  return { state, view, counter, tokens: countTranscript(view, counter).total };
}

/** The positions of the messages that are pinned: in the log, or by the options. */
export function pinnedPositions(context: CompactionContext, { pins }: State, messages: readonly Shown[]): number[] {
  const { pinTools, pinFiles, pin, pinned = [] } = context;
  const byIndex = new Set([...pins, ...pinned]);
  const parts = pinnedParts(messages, groupMessages(messages), {
    pinTools,
    pinFiles,
    // The predicate is told a message's index in the history, and is not asked about notes.
    pin:
      pin &&
      ((candidate) => {
        const { index } = messages[candidate.index];
        return index >= 0 && pin({ ...candidate, index });
      }),
  });
  return messages.flatMap((message, position) =>
    byIndex.has(message.index) || message.parts.some((part) => parts.has(part)) ? position : [],
  );
}

export function sizeLimit(context: CompactionContext, state: State): SizeLimit {
  const bodyLimit = ({ model }: Head): number => {
    const { family } = modelFor(model, state.format);
    return family === 'gemini' ? MAX_BODY_BYTES.gemini : MAX_BODY_BYTES.anthropic;
  };
  return {
    characters: (head) => Math.min(context.log.maxLength * READ_SHARE, bodyLimit(head) * BODY_SHARE),
    pinned: (messages) => pinnedPositions(context, state, messages),
  };
}

export async function takeSnapshot(context: CompactionContext, state: State): Promise<Snapshot> {
  const view = await loadView(context.log, state, sizeLimit(context, state));
  // Asked once now, so that a predicate which cannot work is refused long before the first compaction.
  pinnedPositions(context, state, view.messages.slice(0, 1));
  const snapshot = counted(context.tokenizer, context, state, view);
  const inTokens = (budget: Budget): number => resolveBudget(budget, view, snapshot.counter);
  const [budget, usualBudget] = [inTokens(context.budget), inTokens(context.usualBudget ?? 0)];
  return { ...snapshot, budget, ...(usualBudget > budget && { usualBudget }) };
}

/** The options with which the stateless functions read a surface as the conversation does. */
export function coreOptions(
  { counter, engine, modelInfo, notices }: CompactionOptions,
  { format }: Surface,
): CompactOptions {
  return { counter, engine, modelInfo, notices, format: format.name };
}
