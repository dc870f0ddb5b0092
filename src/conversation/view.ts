import type { Json, Message, Transcript } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { isObject } from '../formats/shape.ts';
import { modelFor } from '../models/model.ts';
import type { Entry, ReplaceEvent, RequestEvent } from './log/events.ts';
import type { Log, StoredMessage } from './log/log.ts';
import { revisionOf, type State } from './log/state.ts';

/** A message as the model sees it. */
export interface Shown extends Message {
  /** Its index in the history, or -1 for a note. */
  readonly index: number;
  /** How a replacement lists it. */
  readonly entry: Entry;
}

/** The request that a state stands for. */
export interface Surface extends Transcript {
  readonly messages: readonly Shown[];
  readonly replacement: ReplaceEvent | undefined;
  /** The characters of the originals that were read for it. */
  readonly size: number;
  withMessages(messages: readonly Json[]): Json;
}

export async function requestFields(log: Log, state: State): Promise<Json> {
  return state.request === null ? {} : (await log.event<RequestEvent>(state.request)).fields;
}

export function hasSignedThinking({ parts }: Message): boolean {
  return parts.some((part) => part.kind === 'thinking' && part.signed);
}

/** Whether a message has thinking that is bound to its prefix. With no model named, any of Claude's may be. */
function isBound(message: Message, { model, format }: Pick<Transcript, 'model' | 'format'>): boolean {
  if (!hasSignedThinking(message)) return false;
  if (model !== undefined) return modelFor(model).bindsThinking;
  const isClaudes = (block: Json): boolean => isObject(block.providerOptions) && 'anthropic' in block.providerOptions;
  return format.name === 'anthropic' || (format.name === 'ai-sdk' && (message.raw.content as Json[]).some(isClaudes));
}

/** The originals that entries name, in one read for each run of neighbours. */
async function originalsOf(log: Log, state: State, entries: readonly Entry[]): Promise<Map<number, StoredMessage>> {
  const runs: { from: number; to: number }[] = [];
  for (const entry of entries) {
    if (typeof entry !== 'number') continue;
    const run = runs.at(-1);
    if (run?.to === entry) run.to++;
    else runs.push({ from: entry, to: entry + 1 });
  }
  const read = await Promise.all(runs.map(({ from, to }) => log.history(state, from, to)));
  return new Map(read.flatMap((messages, run) => messages.map((message, i) => [runs[run].from + i, message])));
}

/** The view under a replacement. Bound thinking stays only in the messages that follow from `revision`. */
async function load(log: Log, state: State, seq: number | null, revision: string | undefined): Promise<Surface> {
  const format = FORMATS[state.format];
  const fields = await requestFields(log, state);
  const replacement = seq === null ? undefined : await log.event<ReplaceEvent>(seq);
  const end = replacement?.end ?? 0;
  const tail = Array.from({ length: state.length - end }, (_, i) => end + i);
  const entries = [...(replacement?.entries ?? []), ...tail];
  const originals = await originalsOf(log, state, entries);

  const head = { ...format.readHead(fields), format };
  const listKey = format.listKey({ messages: [] });
  const messages = entries.flatMap((entry): Shown[] => {
    const index = typeof entry === 'number' ? entry : (entry.index ?? -1);
    const stored = typeof entry === 'number' ? (originals.get(entry) as StoredMessage) : { ...entry, revision: '' };
    const path = `${listKey}[${index}]`;
    const message = format.readMessage(stored.message, path);
    if (stored.revision === revision || !isBound(message, head)) return [{ ...message, index, entry }];
    const removals = message.parts.filter((part) => part.kind === 'thinking').map((part) => ({ part }));
    if (removals.length === message.parts.length) return [];
    return [{ ...format.readMessage(format.rewrite(message, removals), path), index, entry }];
  });
  const size = [...originals.values()].reduce((sum, original) => sum + original.size, 0);
  return { ...head, listKey, messages, replacement, size, withMessages: (list) => ({ ...fields, [listKey]: list }) };
}

/** What the model sees now. The work is in proportion to the view, however long the log is. */
export function loadView(log: Log, state: State): Promise<Surface> {
  return load(log, state, state.replacement?.seq ?? null, revisionOf(state));
}

/**
 * What a compaction starts from: the latest summary and the originals after it, without the thinking that any change
 * invalidates. Folds are left out, so that none is built on another and no summary is written from an excerpt.
 */
export async function loadBase(log: Log, state: State, view: Surface): Promise<Surface & { seq: number | null }> {
  const isFolded = view.replacement?.method === 'fold';
  const seq = isFolded ? view.replacement.base : (state.replacement?.seq ?? null);
  const isSame = !isFolded && !view.messages.some((message) => isBound(message, view));
  return { ...(isSame ? view : await load(log, state, seq, undefined)), seq };
}

export function bodyOf(surface: Surface): Json {
  return surface.withMessages(surface.messages.map((message) => message.raw));
}
