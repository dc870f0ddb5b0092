// What the caller is told about each request.
import { ContextfoldError } from '../errors.ts';
import type { FormatName } from '../formats/format.ts';
import { errorIn, type StreamEvent } from '../formats/replies/events.ts';
import { REPLY_FORMATS } from '../formats/replies/replies.ts';
import { addUsage } from '../models/usage.ts';
import type { Report } from '../report.ts';
import type { AdapterReport, CutReport, Hooks, Tally } from './hooks.ts';
import { type Call, isCut, type Middleware, type Reply, watched } from './send.ts';

export type { AdapterReport };

/** Reports a fault in the request itself, which is for the provider to judge. Any other is thrown again. */
export function skip(error: unknown, { onSkip }: Hooks): void {
  if (!ContextfoldError.is(error) || error.code === 'invalid_option') throw error;
  onSkip?.(error);
}

/** The header in which a caller can name a request. */
export const REQUEST_ID = 'x-request-id';

/** Unlike `randomUUID`, this also works on a page that is not served over HTTPS. */
export const randomId = (): string => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

const cutReportOf = ({ report, requestId, endUser, options }: Call): CutReport => ({
  ...(report as Report),
  requestId,
  endUser,
  model: options.model,
});

/** The requests of callers for which `onCut` has been called. One may be sent twice, after a refusal. */
const announced = new WeakSet<Tally>();

/** Goes after compaction, and calls `onCut`. */
export const announceCut: Middleware = (call, next) => {
  const { purpose, tally } = call;
  if (purpose === 'reply' && isCut(call) && !announced.has(tally)) {
    announced.add(tally);
    call.settings.onCut?.(cutReportOf(call));
  }
  return next(call);
};

/** A function that gives the report as it stands. It holds no part of the request, which may be large. */
function reporter(call: Call, messages: number, observed: boolean): () => AdapterReport {
  const { tally } = call;
  const report = cutReportOf(call);
  return () => {
    const stated = tally.requests.flatMap(({ usage }) => usage ?? []);
    return {
      ...report,
      ...tally,
      cut: report.cuts.at(-1) === messages,
      ...(observed && { observed }),
      ...(stated.length > 0 && { usage: stated.reduce(addUsage) }),
    };
  };
}

/** A reply, and for a request that was not skipped, the report as it stands when the reply begins. */
export interface Reported extends Reply {
  readonly report?: AdapterReport;
  /** The report with all that a stream has added by now, such as its usage. */
  reportSoFar?(): AdapterReport;
}

/** Calls `onReport` when the reply is over. */
export function reported(reply: Reply, call: Call, messages: number, observed: boolean, hooks: Hooks): Reported {
  const report = reporter(call, messages, observed);
  const onEnd = announcer(report, hooks.onReport);
  if (!reply.stream) onEnd();
  return {
    ...reply,
    report: report(),
    reportSoFar: report,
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
