import type { Json } from '../format.ts';
import { fieldsOf, isObject, without } from '../shape.ts';
import type { StreamEvent } from './events.ts';

/** A call that the provider leaves to its caller to answer. */
export interface ToolCall {
  readonly id?: string;
  readonly name: string;
  /** The arguments, as an object or as JSON text. */
  readonly input?: unknown;
}

/** Joins the streams of several replies into one, from which the calls to one tool are missing. */
export interface StreamJoiner {
  /** What the caller gets in place of an event. */
  relay(event: Json): Json[];
  /** The events that follow belong to the next reply. */
  nextReply(): void;
}

/** All that Contextfold knows about one provider's replies. No method mutates its arguments. */
export interface ReplyFormat {
  /** The request with one more tool. Gives nothing if it has no tools, forces one, or asks for several replies. */
  withTool(body: Json, definition: Json): Json | undefined;

  /** The messages that stand for a reply in the next request. `body` is the request that it answers. */
  turnOf(reply: Json, body: Json): Json[];
  /** The field of a model's message that lists its calls, among other blocks. Absent where a call is a message. */
  readonly callsKey?: string;
  /** Reads an entry of that list. */
  callIn(entry: Json): ToolCall | undefined;
  /** Whether the model stopped by itself, and not for a limit, a filter or an error. */
  isComplete(reply: Json): boolean;
  /** The reply as if the model had never called `tool`. */
  withoutTool(reply: Json, tool: string): Json;

  /** A message that answers one call. */
  resultMessage(call: ToolCall, text: string): Json;
  /** Where all results of a turn share one message, the field that lists them. */
  readonly resultsKey?: string;

  /** The whole reply that a stream's events add up to, as far as `turnOf` and `isComplete` read it. */
  assemble(events: readonly Json[]): Json;
  /** Whether an event tells the caller that the reply is over, or only comes once it is. */
  isClosing(event: StreamEvent): boolean;
  /** Whether nothing follows an event. Where no event says so, the end of the stream does. */
  isLast(event: StreamEvent): boolean;
  joiner(tool: string): StreamJoiner;
  /** The event that reports a failure. `error` has a `message`, and `cause` is what the transport threw, if it did. */
  errorEvent(error: Json, cause?: unknown): StreamEvent;
}

/** Replies are not checked, so a field of the wrong shape reads as empty. */
export const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);

/** Whether an event's `type` is one of those given. */
export const ofType =
  (...types: readonly string[]) =>
  (event: StreamEvent): boolean =>
    typeof event !== 'string' && types.includes(event.type as string);

export function withOneMoreTool(body: Json, definition: Json): Json | undefined {
  return Array.isArray(body.tools) && body.tools.length ? { ...body, tools: [...body.tools, definition] } : undefined;
}

/** A Chat Completions or Ollama message with these calls. Servers refuse an empty list of them. */
export const withCalls = (message: Json, calls: readonly Json[]): Json =>
  calls.length ? { ...message, tool_calls: calls } : without(message, 'tool_calls');

/** The choices of tool that leave the model free, or that allow no call at all. */
export const isFreeChoice = (choice: unknown): boolean => !choice || choice === 'auto' || choice === 'none';

/** Adds a delta to what has arrived: text is appended, and any other value replaces the last. */
export function extend(target: Json, delta: Json): Json {
  for (const [key, value] of Object.entries(delta)) {
    const before = target[key];
    target[key] = typeof value === 'string' && typeof before === 'string' ? before + value : (value ?? before);
  }
  return target;
}

/** The fields in which Gemini signs a turn: in its own API, through Chat Completions and through the AI SDK. */
const SIGNATURES = ['thoughtSignature', 'extra_content', 'providerMetadata'];

/**
 * Hides calls from a list of blocks or from a stream of them. Gemini signs only the first call of a turn and demands
 * that signature back, so one on a hidden call moves to the next call that is shown.
 */
export class CallFilter {
  hasHidden = false;
  hasShown = false;
  #signature: Json = {};

  hide(entry: Json): [] {
    this.hasHidden = true;
    if (this.hasShown) return [];
    for (const key of SIGNATURES) {
      const isSigned = key === 'providerMetadata' ? holdsSignature(entry[key]) : entry[key];
      if (isSigned) this.#signature[key] ??= entry[key];
    }
    return [];
  }

  show(entry: Json): Json {
    const moved = this.hasShown ? {} : without(this.#signature, ...SIGNATURES.filter((key) => entry[key]));
    this.hasShown = true;
    return Object.keys(moved).length ? { ...entry, ...moved } : entry;
  }

  /** The entries without the calls to `tool`. */
  filter(entries: readonly Json[], callIn: ReplyFormat['callIn'], tool: string): Json[] {
    return entries.flatMap<Json>((entry) => {
      const call = callIn(entry);
      return !call ? entry : call.name === tool ? this.hide(entry) : this.show(entry);
    });
  }

  /** A reply that stopped for calls which are all hidden has, for the caller, simply ended. */
  get hidesAll(): boolean {
    return this.hasHidden && !this.hasShown;
  }
}

const holdsSignature = (metadata: unknown): boolean =>
  Object.values(fieldsOf(metadata)).some((fields) => fieldsOf(fields).thoughtSignature);

/** Where a caller joins all text into one string, keeps the text of one reply from running into that of the next. */
export class Paragraphs {
  #hasText = false;
  #isDue = false;

  nextReply(): void {
    this.#isDue = this.#hasText;
  }

  /** The holder of a piece of text, with a blank line before the text if it is the first of a later reply. */
  part(holder: Json, key: string): Json {
    const text = holder[key];
    if (typeof text !== 'string' || !text) return holder;
    const isDue = this.#isDue;
    this.#hasText = true;
    this.#isDue = false;
    return isDue ? { ...holder, [key]: `\n\n${text}` } : holder;
  }
}

/** Numbers the blocks of several replies in one sequence, in which the hidden ones leave no gap. */
export class Renumbering {
  #next = 0;
  readonly #indices = new Map<unknown, number | undefined>();

  nextReply(): void {
    this.#indices.clear();
  }

  hide(index: unknown): void {
    this.#indices.set(index, undefined);
  }

  /** The index that the caller sees, or nothing for a hidden block. */
  of(index: unknown): number | undefined {
    if (!this.#indices.has(index)) this.#indices.set(index, this.#next++);
    return this.#indices.get(index);
  }
}
