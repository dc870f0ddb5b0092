// A compacted request with the recall tool and the look-ups added to it, and its report brought up to date.
import { countTranscript } from '../../counting/count-request.ts';
import { createCounter } from '../../counting/counter.ts';
import type { Json } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import type { ReplyFormat } from '../../formats/replies/reply-format.ts';
import { demandsStrict } from '../../formats/tools.ts';
import { modelFor } from '../../models/model.ts';
import { recallTool, strictRecallTool } from '../../recall/tool.ts';
import type { Edit } from '../../report.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Call } from '../send.ts';
import { type Placed, placedIn } from './restore.ts';

export const isClaude = ({ options }: Call): boolean => modelFor(options.model, options.format).family === 'claude';

export function definitionFor(call: Call): Json {
  const { format } = call.options;
  return demandsStrict(call.transcript.tools, isClaude(call)) ? strictRecallTool(format) : recallTool(format);
}

/** The call with `placed` for its messages. Without a `definition`, it goes without the tool. */
export function withLookUps(
  call: CompactedCall,
  placed: readonly Placed[],
  replies: ReplyFormat,
  definition?: Json,
): CompactedCall {
  const { report, options, tokenizer, transcript } = call;
  const bodyOf = (list: readonly Placed[], tool?: Json): Json => {
    const body = { ...call.body, [transcript.listKey]: list.map(({ raw }) => raw) };
    return (tool && replies.withTool(body, tool)) || body;
  };
  const counter = createCounter(tokenizer, transcript, options);
  /** Only the messages that differ are counted, and the first, which may hold the tools. */
  const tokensOf = (list: readonly Placed[], others: readonly Placed[], tool?: Json): number => {
    const shared = new Set(others.map(({ raw }) => raw));
    const body = bodyOf(
      list.filter(({ raw }, at) => !at || !shared.has(raw)),
      tool,
    );
    return countTranscript(readTranscript(body, options.format), counter).total;
  };
  const compacted = placedIn(call);
  const added = tokensOf(placed, compacted, definition) - tokensOf(compacted, placed);
  const tokensAfter = report.tokensAfter + added;
  const edit: Edit = {
    message: 0,
    path: 'tools',
    action: 'added',
    pass: 'recall',
    reason: 'the recall tool, and the look-ups made with it since the last cut',
    tokensSaved: -added,
    lossless: true,
  };
  return {
    ...call,
    body: bodyOf(placed, definition),
    report: {
      ...report,
      tokensAfter,
      fits: tokensAfter <= (report.budget ?? Number.POSITIVE_INFINITY),
      sources: placed.map(({ source }) => source),
      edits: [...report.edits, edit],
    },
  };
}
