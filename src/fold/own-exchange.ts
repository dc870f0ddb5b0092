// Where the model has the recall tool, the notes are sent as the result of a call to it. They then have a tool's level
// of trust and a place of their own, and the call shows the model how the tool is used.
import { messageTokens } from '../counting/counter.ts';
import type { Json, Message } from '../formats/format.ts';
import { type Block, isModelTurn, isSigned } from '../history/block.ts';
import { NOTES_CALL_ID, RECALL_TOOL } from '../text/markers.ts';
import type { Job } from './job.ts';
import type { FoldState } from './state.ts';

/** Whether the model made the call in this message without reasoning first. */
function isPlain(messages: readonly Message[], at: number): boolean {
  for (let before = at; messages[before]?.role === 'model'; before--)
    if (messages[before].parts.some(({ kind, signed }) => kind === 'thinking' || signed)) return false;
  return true;
}

/**
 * Some providers refuse a call that lacks reasoning or a signature, and ours has neither. So it is made only where the
 * model's latest turn has such a call too, or where a cut removes all reasoning anyway.
 */
export function takesOwnCall({ context, transcript }: Job, { steps }: FoldState): boolean {
  const calls = steps.all.filter(({ call }) => call?.part.kind === 'call');
  if (!context.canRecall || !transcript.format.exchange || !calls.length) return false;
  if (calls.some(({ call }) => call?.part.signed)) return false;
  const { asked } = calls[calls.length - 1];
  return (
    context.bindsThinking || calls.some((step) => step.asked === asked && isPlain(transcript.messages, step.message))
  );
}

/** The block before which our exchange can stand: the first of the model's from the message `from` on. */
export function placeOfOwnExchange(job: Job, state: FoldState, from: number): Block | undefined {
  const at = takesOwnCall(job, state)
    ? state.spans.findIndex((span) => isModelTurn(span) && span.blocks.length > 0 && span.unit.start >= from)
    : -1;
  const [before, span] = [state.spans[at - 1], state.spans[at]];
  // A run of calls that opens with signed reasoning has to go on opening with it.
  const opensRun = span?.unit.kind === 'exchange' && before?.unit.kind !== 'exchange' && span.blocks.some(isSigned);
  const isOpen = before?.unit.open || before?.blocks.at(-1)?.fromModel;
  return !before || opensRun || isOpen || !span.blocks[0].fromModel ? undefined : span.blocks[0];
}

/** The call and its result. `neighbour` is the block before which they stand. */
export function ownExchange({ transcript }: Job, neighbour: Block, query: string, text: string): Json[] {
  const call = { id: NOTES_CALL_ID, name: RECALL_TOOL, input: { query } };
  return transcript.format.exchange?.(call, text, transcript.messages[neighbour.message].raw) ?? [];
}

export function tokensOfMessages({ transcript, context: { counter } }: Job, messages: readonly Json[]): number {
  return messages.reduce((sum, raw) => sum + messageTokens(transcript.format.readMessage(raw, ''), counter), 0);
}
