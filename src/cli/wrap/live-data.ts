// What `wrap` tells the page that shows a running agent's conversations.
import type { Report } from '../../report.ts';

export interface LiveEntry {
  readonly id: string;
  /** Grows with each request of the conversation. */
  readonly version: number;
  readonly title: string;
  readonly model?: string;
  readonly messages: number;
  /** In milliseconds since 1970. */
  readonly updatedAt: number;
}

/** The answer to `GET /live/run`. */
export interface LiveRun {
  readonly client: string;
  /** A sentence on the requests, cuts and bill so far. */
  readonly bill: string;
  readonly warnings: readonly string[];
  /** The longest comes first. The others are those of sub-agents and of asides, such as a request for a title. */
  readonly conversations: readonly LiveEntry[];
}

/** The answer to `GET /live/conversations/ID`, which describes the conversation's latest request. */
export interface LiveConversation {
  /** As the client sent it. */
  readonly request: unknown;
  /** As the model read it. */
  readonly sent: unknown;
  readonly report: Report;
  readonly summary?: string;
}
