import type { Api } from '../../api.ts';
import { countTranscript } from '../../counting/count-request.ts';
import { type Counter, countHead, createCounter, FRAME_TOKENS } from '../../counting/counter.ts';
import type { Message } from '../../formats/format.ts';
import { groupMessages } from '../../history/units.ts';
import type { CompactOptions } from '../../options.ts';
import type { Tokenizer } from '../../tokens/tokenizer.ts';
import type { Method, Owner, Replacement } from '../log/events.ts';
import type { Log } from '../log/log.ts';
import type { State } from '../log/state.ts';
import type { CompactionOptions } from '../options.ts';
import { loadView, type Surface } from '../view.ts';

/** One call of `compact` or `prepare`, with all that it works with. */
export interface Job extends CompactionOptions {
  readonly log: Log;
  readonly api: Api;
  readonly tokenizer: Tokenizer;
  readonly budget: number;
  readonly leaseMs: number;
  readonly owner: Owner;
}

/** A state with its view, priced. */
export interface Snapshot {
  readonly state: State;
  readonly view: Surface;
  readonly counter: Counter;
  readonly tokens: number;
}

/** A compaction that is worth running. Making one changes nothing. */
export interface Plan {
  readonly method: Method;
  readonly state: State;
  /** It stands for the first `end` messages. */
  readonly end: number;
  readonly base: number | null;
  produce(signal: AbortSignal): Promise<Replacement>;
}

export async function takeSnapshot(
  job: Pick<Job, 'log' | 'tokenizer' | 'counter' | 'engine'>,
  state: State,
): Promise<Snapshot> {
  const view = await loadView(job.log, state);
  const counter = createCounter(job.tokenizer, view, { counter: job.counter, engine: job.engine });
  return { state, view, counter, tokens: countTranscript(view, counter).total };
}

export function messageTokens({ parts }: Message, counter: Counter): number {
  let tokens = FRAME_TOKENS;
  for (const part of parts) tokens += counter.text(part.text) + counter.extra(part) + counter.media(part.media);
  return tokens;
}

export function headTokens(surface: Surface, counter: Counter): { system: number; tools: number } {
  const { system, tools } = countHead(surface, counter);
  return { system: system + FRAME_TOKENS, tools };
}

/** The positions in `surface` of the messages that are pinned: in the log, by their tool or by the predicate. */
export function pinnedPositions({ pinTools = [], pin }: Job, state: State, { messages }: Surface): number[] {
  const { callOf } = groupMessages(messages);
  const pins = new Set(state.pins);
  return messages.flatMap(({ index, parts, raw }, position) => {
    if (index < 0) return [];
    const tools = parts.flatMap((part) => (callOf.get(part) ?? part).tool ?? []);
    const isPinned =
      pins.has(index) ||
      tools.some((tool) => pinTools.includes(tool)) ||
      pin?.({ index, message: raw, tools, text: parts.map((part) => part.text).join('\n') });
    return isPinned ? position : [];
  });
}

/** The options with which the stateless functions read a surface as the conversation does. */
export function coreOptions({ counter, engine }: Job, { format }: Surface): CompactOptions {
  return { counter, engine, format: format.name };
}
