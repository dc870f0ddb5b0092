// Asks the conversation's own model for a summary, by extending the request that its provider has cached.
import { ContextfoldError } from '../../errors.ts';
import type { Json } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import { closingInstruction } from '../../summaries/prompt.ts';
import { forProse, withInstruction } from '../../summaries/request.ts';
import type { Summary } from '../../summaries/summariser.ts';
import type { CompactedCall } from '../compacting.ts';
import { readWhole, replyParts } from '../read-reply.ts';
import type { Send } from '../send.ts';

export interface Question {
  readonly maxTokens: number;
  /** An earlier summary that `before` does not show. */
  readonly unseen: string | undefined;
  readonly signal: AbortSignal;
}

function questionAfter(before: CompactedCall, { maxTokens, unseen, signal }: Question): CompactedCall {
  const transcript = readTranscript(before.body, before.options.format);
  const messages = withInstruction(transcript, closingInstruction(maxTokens, unseen));
  const sources = messages.map((_, position) => before.report.sources[position] ?? -1);
  const body = forProse(transcript.withMessages(messages) as Json, maxTokens);
  return { ...before, body, report: { ...before.report, sources }, purpose: 'summary', signal };
}

export async function askOwnModel(before: CompactedCall, question: Question, send: Send): Promise<Summary> {
  const reply = await send(questionAfter(before, question));
  const whole = await readWhole(reply);
  if (!whole) {
    // Nobody will read a failed response, and its connection would stay open.
    if (reply.source instanceof Response) reply.source.body?.cancel().catch(() => {});
    throw new ContextfoldError('summary', 'the provider refused the request for a summary, or cut its reply short');
  }
  const parts = replyParts(before.options.format, whole);
  if (parts.some(({ kind }) => kind === 'call')) {
    throw new ContextfoldError('summary', 'the model called a tool and wrote no summary');
  }
  return parts.flatMap(({ kind, text }) => (kind === 'assistant' ? text : [])).join('');
}
