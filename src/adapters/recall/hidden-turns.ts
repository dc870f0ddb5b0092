// The caller never sees the model's look-ups, so its history lacks them. The provider has cached them, though, and has
// signed the thinking that followed them. So they are remembered here and put back into later requests, until the
// next cut. That happens after the fold, which therefore numbers messages as the caller does.
import { LRUCache } from 'lru-cache';
import type { Format, Json, Message, Part, Transcript } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import { entriesOf } from '../../formats/replies/replies.ts';
import type { ReplyFormat } from '../../formats/replies/reply-format.ts';
import { objectsIn, without } from '../../formats/shape.ts';
import { hash } from '../../kernels/index.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { CompactedCall } from '../compacting.ts';

const MAX_CHARACTERS = 4_000_000;
/** What an entry is reckoned to take besides its messages. */
const ENTRY_CHARACTERS = 500;
/** On a call, these vouch for the place that the model gave it, so the model's own stand. */
const SIGNATURES = ['thoughtSignature', 'thought_signature', 'extra_content', 'providerOptions'];

/** One turn as the model took it. */
export interface HiddenTurn {
  /** The replies that only looked something up, each followed by its answers. */
  readonly rounds: readonly Json[];
  /** The last reply, of which the caller may have seen a different version. */
  readonly reply: readonly Json[];
  /** The answers to look-ups that the last reply made beside calls to the caller's tools, by the call's position. */
  readonly answers: readonly { readonly position: number; readonly message: Json }[];
}

interface Entry {
  /** Absent once the turn has had to make way. */
  readonly turn?: HiddenTurn;
  /** The thinking in this many messages was signed for a prefix that later requests do not have. */
  readonly thinkingEnd?: number;
}

/** A message of the request, and the index of the caller's message that it stands for. */
export interface Placed {
  readonly raw: Json;
  readonly source: number;
}

/** What takes the place of the compacted messages from `from` up to, and not including, `to`. */
export interface Restored {
  readonly key: string;
  readonly from: number;
  readonly to: number;
  readonly messages: readonly Placed[];
  /** It is the model's latest turn, whose look-ups it may not have used yet. */
  readonly isLatest: boolean;
}

/** For each number of messages from the start, a hash of what they say. Clients drop thinking and stamp system text. */
function historyHashes(scope: string, messages: readonly Message[]): bigint[] {
  const hashes = [hash(scope)];
  for (const { parts } of messages) {
    const said = parts.filter(({ kind }) => kind !== 'thinking' && kind !== 'system');
    const digests = said.map(({ text, media }) => hash(media ? text + JSON.stringify(media) : text));
    hashes.push(hash(`${hashes.at(-1)} ${digests}`));
  }
  return hashes;
}

/** Knows a turn by what the caller saw of it. Clients trim text, regroup blocks and fill in default arguments. */
export function turnKey(history: bigint, parts: readonly Part[]): string {
  const text = parts.map(({ kind, text }) => (kind === 'assistant' ? text.replace(/\s+/g, '') : '')).join('');
  const tools = parts.flatMap(({ tool }) => (tool && tool !== RECALL_TOOL ? tool : []));
  return `${history} ${hash(`${tools} ${text}`)}`;
}

/**
 * The model's reply with the calls as the caller has them, since the caller may have changed their arguments. Gives
 * nothing if they are other calls, from another reply to the same history.
 */
function withCallersCalls(replies: ReplyFormat, reply: readonly Json[], shown: readonly Json[]): Json[] | undefined {
  const { callsKey, callIn } = replies;
  const theirs = entriesOf(replies, shown).filter(callIn);
  let isSame = true;
  const swapped = (entry: Json): Json => {
    const call = callIn(entry);
    if (!call || call.name === RECALL_TOOL) return entry;
    const given = theirs.shift();
    isSame &&= given !== undefined && (call.id ?? callIn(given)?.id) === callIn(given)?.id;
    return { ...entry, ...without(given ?? {}, ...SIGNATURES) };
  };
  const messages = reply.map((message) => {
    if (!callsKey) return swapped(message);
    return message[callsKey] ? { ...message, [callsKey]: objectsIn(message[callsKey]).map(swapped) } : message;
  });
  return isSame && !theirs.length ? messages : undefined;
}

/** The caller's results with our answers among them, in the order of the calls. */
function withAnswers(
  { resultsKey }: ReplyFormat,
  results: readonly Placed[],
  count: number,
  turn: HiddenTurn,
): Placed[] {
  const [{ raw, source }] = results;
  const list = resultsKey ? objectsIn([raw[resultsKey]].flat()) : results.map((result) => result.raw);
  for (const [added, { position, message }] of turn.answers.entries()) {
    list.splice(Math.min(position, count + added), 0, resultsKey ? objectsIn(message[resultsKey])[0] : message);
  }
  if (resultsKey) return [{ raw: { ...raw, [resultsKey]: list }, source }, ...results.slice(1)];
  return list.map((each) => results.find((result) => result.raw === each) ?? { raw: each, source });
}

function withCacheMarkers({ carryCacheMarker }: Format, reply: readonly Json[], shown: readonly Json[]): Json[] {
  const carried = (to: Json): Json => shown.reduce((last, from) => carryCacheMarker?.(from, last) ?? last, to);
  return reply.map((message, at) => (at === reply.length - 1 ? carried(message) : message));
}

const resultsIn = ({ role, parts }: Message): number =>
  role === 'user' ? parts.filter(({ kind }) => kind === 'result').length : 0;

/** A remembered turn in place of the caller's version of it, and of the results that follow if it adds to those. */
function replacementFor(
  turn: HiddenTurn,
  { from, to }: { from: number; to: number },
  { messages, format, sources }: Transcript & { sources: readonly number[] },
  replies: ReplyFormat,
): Pick<Restored, 'from' | 'to' | 'messages'> | undefined {
  const shown = messages.slice(from, to).map(({ raw }) => raw);
  const reply = withCallersCalls(replies, turn.reply, shown);
  if (!reply) return undefined;
  const own = [...turn.rounds, ...withCacheMarkers(format, reply, shown)].map((raw) => ({
    raw,
    source: sources[from],
  }));
  if (!turn.answers.length) return { from, to, messages: own };

  const results: Placed[] = [];
  for (let at = to; messages[at] && resultsIn(messages[at]); at++) {
    results.push({ raw: messages[at].raw, source: sources[at] });
  }
  if (!results.length) return undefined;
  const count = replies.resultsKey ? resultsIn(messages[to]) : results.length;
  return { from, to: to + results.length, messages: [...own, ...withAnswers(replies, results, count, turn)] };
}

/** The runs of the model's messages, as pairs of a start and an end. */
function* modelTurns(messages: readonly Message[]): Generator<[number, number]> {
  for (let from = 0, to = 0; from < messages.length; from = to + 1) {
    for (to = from; messages[to]?.role === 'model'; ) to++;
    if (to > from) yield [from, to];
  }
}

export interface Found {
  readonly restored: Restored[];
  readonly thinkingEnd: number;
  /** The hash of the caller's whole history, and how many messages it has. */
  readonly history: bigint;
  readonly count: number;
}

export class HiddenTurns {
  readonly #entries = new LRUCache<string, Entry>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (entry) => JSON.stringify(entry).length + ENTRY_CHARACTERS,
  });

  /** The copy lets go of the long texts that the answers were cut from. */
  keep(key: string, entry: Entry): void {
    this.#entries.set(key, structuredClone(entry));
  }

  /** The turns to put back into a request that has been cut. */
  find({ request, body, report, scope }: CompactedCall, replies: ReplyFormat): Found {
    const given = readTranscript(request, report.format).messages;
    const hashes = historyHashes(scope, given);
    const compacted = readTranscript(body, report.format);
    const positions = new Map(report.sources.map((source, at) => [source, at]));
    const lastCut = report.cuts.at(-1) ?? 0;
    const turns = [...modelTurns(given)];
    const restored: Restored[] = [];
    let thinkingEnd = 0;

    for (const [at, [start, end]] of turns.entries()) {
      const kept = given.slice(start, end).flatMap((_, offset) => positions.get(start + offset) ?? []);
      if (!kept.length) continue;
      const key = turnKey(
        hashes[start],
        given.slice(start, end).flatMap(({ parts }) => parts),
      );
      const entry = this.#entries.get(key);
      if (!entry) continue;
      // Of the turns before a cut, only the last outlives it.
      const turn = lastCut <= (turns[at + 1]?.[0] ?? given.length) ? entry.turn : undefined;
      const range = { from: kept[0], to: kept[kept.length - 1] + 1 };
      const replacement = turn && replacementFor(turn, range, { ...compacted, sources: report.sources }, replies);
      if (replacement) restored.push({ ...replacement, key, isLatest: at === turns.length - 1 });
      // Without its look-ups, a turn holds thinking that led to calls which are not there.
      const isUnbound = !replacement || (start < lastCut && report.bindsThinking);
      thinkingEnd = Math.max(thinkingEnd, entry.thinkingEnd ?? 0, isUnbound ? end : 0);
    }
    return { restored, thinkingEnd, history: hashes[given.length], count: given.length };
  }
}
