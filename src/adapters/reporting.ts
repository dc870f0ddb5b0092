// What the caller is told about each request.
import { ContextfoldError } from '../errors.ts';
import type { FormatName } from '../formats/format.ts';
import { errorIn, type StreamEvent } from '../formats/replies/events.ts';
import { REPLY_FORMATS } from '../formats/replies/replies.ts';
import type { Report } from '../report.ts';
import type { AdapterReport, Hooks } from './hooks.ts';
import { type Call, type Reply, watched } from './send.ts';
import { addUsage } from './usage.ts';

export type { AdapterReport };

/** Reports a fault in the request itself, which is for the provider to judge. Any other is thrown again. */
export function skip(error: unknown, { onSkip }: Hooks): void {
  if (!ContextfoldError.is(error) || error.code === 'invalid_option') throw error;
  onSkip?.(error);
}

/** A function that gives the report as it stands. It holds no part of the request, which may be large. */
function reporter({ report, options, tally }: Call, messages: number, observed: boolean): () => AdapterReport {
  const { model } = options;
  return () => {
    const stated = tally.requests.flatMap(({ usage }) => usage ?? []);
    return {
      ...(report as Report),
      ...tally,
      model,
      cut: report?.cuts.at(-1) === messages,
      ...(observed && { observed }),
      ...(stated.length > 0 && { usage: stated.reduce(addUsage) }),
    };
  };
}

/** A reply, and for a request that was not skipped, the report as it stands when the reply begins. */
export interface Reported extends Reply {
  readonly report?: AdapterReport;
}

/** Calls `onReport` when the reply is over. */
export function reported(reply: Reply, call: Call, messages: number, observed: boolean, hooks: Hooks): Reported {
  const report = reporter(call, messages, observed);
  const onEnd = announcer(report, hooks.onReport);
  if (!reply.stream) onEnd();
  return {
    ...reply,
    report: report(),
    stream: reply.stream && watched(reply.stream, endsIn(call.options.format), onEnd),
  };
}

/**
 * Some clients stop reading at the last event or at an error, and neither wait for the end nor cancel. In the AI SDK an
 * error does not end a stream.
 */
function endsIn(format: FormatName): (event: StreamEvent) => boolean {
  return (event) => Boolean(REPLY_FORMATS[format]?.isLast(event) || (format !== 'ai-sdk' && errorIn(event)));
}

const announcer = (report: () => AdapterReport, onReport: Hooks['onReport']) => () => onReport?.(report());
