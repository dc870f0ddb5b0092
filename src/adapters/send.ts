// Every adapter is a list of middleware around one `send`. A middleware may change the call on its way to the
// provider, send it more than once, and change the reply on its way back.
import type { Additions } from '../fold/compact.ts';
import type { FormatName, Json, Transcript } from '../formats/format.ts';
import type { StreamEvent } from '../formats/replies/events.ts';
import type { Refusal } from '../formats/replies/refusals.ts';
import type { CompactOptions } from '../options.ts';
import type { Report } from '../report.ts';
import type { ConversationRecord } from '../state/record.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import type { Purpose, Tally } from './hooks.ts';
import type { AdapterSettings } from './options.ts';

export type { Tally };

export interface Call {
  /** The request as the caller gave it. */
  readonly request: Json;
  /** `request`, read once. */
  readonly transcript: Transcript;
  /** The request as it would be sent now. */
  readonly body: Json;
  readonly options: CompactOptions & { readonly format: FormatName };
  /** The adapter's own options. */
  readonly settings: Omit<AdapterSettings, 'options'>;
  readonly tokenizer: Tokenizer;
  /** Who asks which model where. */
  readonly scope: string;
  /** The person or thread behind the request, if it or its transport names one. */
  readonly endUser?: string;
  readonly requestId: string;
  /** What is remembered of this conversation. */
  readonly record: ConversationRecord;
  /** Keeps the runtime alive for work that goes on after the reply. */
  waitUntil(work: Promise<unknown>): void;
  readonly purpose: Purpose;
  readonly signal?: AbortSignal;
  /** The transport cannot read this request's reply, and passes it on as it comes. */
  readonly isReplyOpaque?: boolean;
  readonly tally: Tally;
  /** Set before compaction, by middleware that needs the fold to leave tokens free or to place a summary. */
  readonly additions?: Additions;
  /** Describes `body` once it has been compacted. Its `sources` has an entry for each message of `body`. */
  readonly report?: Report;
  /** The thinking in this many of the caller's messages must stay out. It may reach past the last. */
  readonly thinkingEnd?: number;
  /** The host is known to refuse `drop_block`. */
  readonly refusesDropBlock?: boolean;
  /** `body` asks the provider to drop thinking that is no longer valid. */
  readonly dropsBlocks?: boolean;
}

/** The events that arrived together. With a `source` they are unchanged, and the transport relays that instead. */
export interface Chunk {
  readonly events: readonly StreamEvent[];
  readonly source?: unknown;
}

export interface ReplyStream {
  /** Gives nothing at the end, and rejects if the stream breaks. */
  read(): Promise<Chunk | undefined>;
  cancel(reason?: unknown): void;
}

/** What the provider answered. With neither `whole` nor `stream` it is a failure, or something unknown, to pass on. */
export interface Reply {
  /** The call as it reached the provider. */
  readonly call: Call;
  /** The transport's own object, such as a `Response`. */
  readonly source: unknown;
  /** The body of a successful reply that is not streamed. */
  readonly whole?: Json;
  /** `whole` is no longer what `source` holds. */
  readonly isEdited?: boolean;
  readonly stream?: ReplyStream;
  /** Set if the provider failed before it had said anything else. A stream still holds the error as an event. */
  readonly refusal?: Refusal;
  /** What the transport threw, where that is how it fails. */
  readonly thrown?: unknown;
}

export type Send = (call: Call) => Promise<Reply>;
export type Middleware = (call: Call, next: Send) => Promise<Reply>;

/** The first middleware is the first to see a call, and the last to see its reply. */
export function compose(middleware: readonly Middleware[]): Middleware {
  return (call, send) => middleware.reduceRight<Send>((next, each) => (inner) => each(inner, next), send)(call);
}

/** The call with `additions.reserve` grown by `tokens`, so that the fold leaves those free from the first cut on. */
export function reserving(call: Call, tokens: (budget: number) => number): Call {
  const before = call.additions?.reserve;
  return { ...call, additions: { ...call.additions, reserve: (budget) => (before?.(budget) ?? 0) + tokens(budget) } };
}

/**
 * The same stream, which calls `onEvent` as it is read. It calls `onEnd` once, when it ends, breaks or is cancelled,
 * or when `onEvent` has returned true.
 */
export function watched(
  stream: ReplyStream,
  onEvent?: (event: StreamEvent) => unknown,
  onEnd?: () => void,
): ReplyStream {
  let isOver = false;
  const end = (): void => {
    if (!isOver) onEnd?.();
    isOver = true;
  };
  return {
    async read() {
      const chunk = await stream.read().catch((error) => {
        end();
        throw error;
      });
      for (const event of chunk?.events ?? []) if (onEvent?.(event) === true) end();
      if (!chunk) end();
      return chunk;
    },
    cancel(reason) {
      stream.cancel(reason);
      end();
    },
  };
}

/** Hands a reply's stream to the caller as a web stream of whatever `write` makes of each chunk. */
export function toReadable<Piece>(
  stream: ReplyStream,
  write: (chunk: Chunk) => readonly Piece[],
): ReadableStream<Piece> {
  return new ReadableStream<Piece>(
    {
      async pull(controller) {
        for (let chunk = await stream.read(); chunk; chunk = await stream.read()) {
          const pieces = write(chunk);
          for (const piece of pieces) controller.enqueue(piece);
          if (pieces.length) return;
        }
        controller.close();
      },
      cancel: (reason) => stream.cancel(reason),
    },
    // Nothing is read ahead, or a break would discard the events that wait in the queue.
    { highWaterMark: 0 },
  );
}

/** Whether this very request is a cut. */
export const isCut = ({ report, transcript }: Call): boolean => report?.cuts.at(-1) === transcript.messages.length;
