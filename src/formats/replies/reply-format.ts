import type { Json } from '../format.ts';
import { without } from '../shape.ts';
import type { Attaching } from './attachments.ts';
import type { StreamEvent } from './events.ts';

/** A call that the provider leaves to its caller to answer. */
export interface ToolCall {
  readonly id?: string;
  readonly name: string;
  /** The arguments, as an object or as JSON text. */
  readonly input?: unknown;
}

/** Adds up the events of one stream. It keeps none of them, since they are many times the size of what they say. */
export interface StreamAssembler {
  add(event: Json): void;
  /** The whole reply, as far as `turnOf` and `isComplete` read it. */
  reply(): Json;
}

/** Joins the streams of several replies into one, from which the calls to one tool are missing. */
export interface StreamJoiner {
  /** What the caller gets in place of an event. */
  relay(event: Json): Json[];
  /** The events that follow belong to the next reply. */
  nextReply(): void;
}

/** All that Contextfold knows about one provider's replies. No method mutates its arguments. */
export interface ReplyFormat extends Attaching {
  /** The request with one more tool. Gives nothing if it has no tools, or if a call could not be hidden in its reply. */
  withTool(body: Json, definition: Json): Json | undefined;

  /** The messages that stand for a reply in the next request. `body` is the request that it answers. */
  turnOf(reply: Json, body: Json): Json[];
  /** The field of a model's message that lists its calls, among other blocks. Absent where a call is a message. */
  readonly callsKey?: string;
  /** Reads an entry of that list. */
  callIn(entry: Json): ToolCall | undefined;
  /** Where the provider answers some calls in the reply that makes them, the id of the call that an entry answers. */
  answeredBy?(entry: Json): string | undefined;
  /** Whether the model stopped by itself, and not for a limit, a filter or an error. */
  isComplete(reply: Json): boolean;
  /** The reply as if the model had never called `tool`. */
  withoutTool(reply: Json, tool: string): Json;
  /** The later of two replies, opening with what the earlier one said. */
  joined(earlier: Json, later: Json): Json;

  /** A message that answers one call. `files` come from `filesOf`. */
  resultMessage(call: ToolCall, text: string, files?: readonly unknown[]): Json;
  /** Where all results of a turn share one message, the field that lists them. */
  readonly resultsKey?: string;

  assembler(): StreamAssembler;
  /** Whether an event tells the caller that the reply is over, or only comes once it is. */
  isClosing(event: StreamEvent): boolean;
  /** Whether nothing follows an event. Where no event says so, the end of the stream does. */
  isLast(event: StreamEvent): boolean;
  joiner(tool: string): StreamJoiner;
  /** The event that reports a failure. `error` has a `message`, and `cause` is what the transport threw, if it did. */
  errorEvent(error: Json, cause?: unknown): StreamEvent;
}

/** Whether an event's `type` is one of those given. */
export const ofType =
  (...types: readonly string[]) =>
  (event: StreamEvent): boolean =>
    typeof event !== 'string' && types.includes(event.type as string);

/** Many hosts refuse more tools than this, so clients send just this many. A host that is sent more has no such limit. */
const COMMON_TOOL_LIMIT = 128;

export const takesOneMore = (tools: unknown): tools is unknown[] =>
  Array.isArray(tools) && tools.length > 0 && tools.length !== COMMON_TOOL_LIMIT;

export function withOneMoreTool(body: Json, definition: Json): Json | undefined {
  return takesOneMore(body.tools) ? { ...body, tools: [...body.tools, definition] } : undefined;
}

/** A Chat Completions or Ollama message with these calls. Servers refuse an empty list of them. */
export const withCalls = (message: Json, calls: readonly Json[]): Json =>
  calls.length ? { ...message, tool_calls: calls } : without(message, 'tool_calls');

/** A result's content: its text alone, or a list of blocks if it has files. */
export const resultContent = (text: string, files: readonly unknown[] = [], type = 'text'): unknown =>
  files.length ? [{ type, text }, ...files] : text;

/** Adds a delta to what has arrived: text is appended, and any other value replaces the last. */
export function extend(target: Json, delta: Json): Json {
  for (const [key, value] of Object.entries(delta)) {
    const before = target[key];
    target[key] = typeof value === 'string' && typeof before === 'string' ? before + value : (value ?? before);
  }
  return target;
}
