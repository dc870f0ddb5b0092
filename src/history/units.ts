import type { Message, Part } from '../formats/format.ts';
import { type Voice, Voices } from './voices.ts';

/** A run of messages that stays or leaves as one. */
export interface Unit {
  /**
   * An `exchange` is the model's calls with their results, and whatever the host adds to those. A `reply` is what the
   * model says when it calls nothing.
   */
  readonly kind: 'system' | 'user' | 'exchange' | 'reply';
  /** Its messages are those from `start` up to, and not including, `end`. */
  readonly start: number;
  readonly end: number;
  /** Removing it could make the request invalid: it is tied to another unit, or has an effect of its own. */
  readonly anchored: boolean;
  /** A call in it had no final result when the unit ended. */
  readonly open: boolean;
}

type Draft = { -readonly [Key in keyof Unit]: Unit[Key] };

export interface Grouping {
  readonly units: Unit[];
  /** The call that each result answers. An orphan has none. */
  readonly callOf: Map<Part, Part>;
  /** The voice of each part in the user role that is neither a result nor the person's. */
  readonly voiceOf: ReadonlyMap<Part, Voice>;
  /** Messages with a call that nothing answers. */
  readonly unanswered: number[];
}

interface OpenCall {
  readonly part: Part;
  readonly message: number;
  readonly unit: Draft;
  answered: boolean;
}

/**
 * Groups messages, and pairs each result with the oldest open call of its id in the latest turn that has one.
 * What is decided for a unit depends only on the messages up to its end, so a longer history groups the same way.
 */
export function groupMessages(messages: readonly Message[], from = 0, notices: readonly string[] = []): Grouping {
  const voices = new Voices(notices);
  const units: Draft[] = [];
  const callOf = new Map<Part, Part>();
  const waiting = new Map<string | undefined, OpenCall[]>();
  const calls: OpenCall[] = [];
  let openCalls = 0;

  for (let index = from; index < messages.length; index++) {
    const { role, parts } = messages[index];
    const previous = index > from ? messages[index - 1] : undefined;
    let unit = units.at(-1);
    const hasResult = parts.some((part) => part.kind === 'result');
    const followsResult = unit?.kind === 'exchange' && previous?.role === 'user';
    if (role === 'user') voices.read(messages[index], previous, hasResult || followsResult);
    const voiceOf = (part: Part): Voice | undefined => voices.of.get(part);
    const isTextOutput = previous?.role === 'model' && parts.some((part) => voiceOf(part) === 'tool' && !part.relayed);
    const isAside = role === 'user' && followsResult && parts.length > 0 && parts.every(voiceOf);
    const continues =
      role === 'model' ? previous?.role === 'model' : isTextOutput || (openCalls > 0 ? hasResult : isAside);
    if (!unit || !continues) {
      unit = { kind: role === 'model' ? 'reply' : role, start: index, end: index, anchored: false, open: false };
      units.push(unit);
      openCalls = 0;
    } else if (isTextOutput) {
      unit.kind = 'exchange';
      // The text answers any native calls of the unit too.
      for (let at = calls.length - 1; calls[at]?.unit === unit; at--) calls[at].answered = true;
      openCalls = 0;
    }
    unit.end = index + 1;
    for (const part of parts) {
      if (part.anchors) unit.anchored = true;
      if (part.kind === 'call') {
        const call = { part, message: index, unit, answered: false };
        const queue = waiting.get(part.id);
        if (queue?.[0]?.unit === unit) queue.push(call);
        else waiting.set(part.id, [call]);
        calls.push(call);
        openCalls++;
        unit.kind = 'exchange';
      } else if (part.kind === 'result') {
        const queue = waiting.get(part.id);
        const call = part.running ? queue?.[0] : queue?.shift();
        if (call) {
          callOf.set(part, call.part);
          call.answered = true;
        }
        if (call?.unit !== unit) unit.anchored = true;
        else if (!part.running) openCalls--;
      }
    }
    unit.open = openCalls > 0;
  }

  for (const unit of units) {
    unit.anchored ||= unit.open;
    // A turn whose tools all ran on the server is an answer, and ends with the model's words.
    if (!unit.anchored && messages[unit.end - 1].role === 'model') unit.kind = 'reply';
  }
  const unanswered = [...new Set(calls.filter((call) => !call.answered).map((call) => call.message))];
  return { units, callOf, voiceOf: voices.of, unanswered };
}
