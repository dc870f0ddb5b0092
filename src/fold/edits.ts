// The report's list of edits.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Block, Cause } from '../history/block.ts';
import type { Removal } from '../history/window.ts';
import type { Edit } from '../report.ts';
import type { Job } from './job.ts';
import type { Rendering } from './render.ts';
import type { FoldState } from './state.ts';

const JOINED: Cause = { pass: 'alternation', reason: 'sent as the end of the user message before it', lossless: true };
const RECEIVES: Cause = { ...JOINED, reason: 'sent with the next user message as its end' };
const UNWRAPPED: Cause = { pass: 'note', reason: 'an earlier note is replaced', lossless: false };

function pathOf({ transcript }: Job, message: number, index?: number): string {
  const slot = index === undefined ? -1 : transcript.messages[message].parts[index].slot;
  const field = transcript.format.name === 'gemini' ? 'parts' : 'content';
  return `${transcript.listKey}[${message}]${slot < 0 ? '' : `.${field}[${slot}]`}`;
}

function blockEdits(job: Job, block: Block, into: Edit[]): void {
  const { message } = block;
  const path = pathOf(job, message, block.index);
  let tokens = block.arrived.tokens;
  for (const { tokens: after, ...cause } of block.shown.steps) {
    into.push({ message, path, action: after > tokens ? 'added' : 'shortened', ...cause, tokensSaved: tokens - after });
    tokens = after;
  }
  const unsigned = block.tokensIn - block.noteTokens - block.arrived.tokens - block.extra;
  if (block.detached && (unsigned || !block.shown.steps.length)) {
    into.push({
      message,
      path,
      action: 'shortened',
      pass: block.part.kind === 'call' ? 'whole-exchanges' : 'old-narration',
      reason: 'loses the id or signature that tied it to its reasoning',
      tokensSaved: unsigned,
      lossless: true,
    });
  }
  if (block.noteTokens && !block.earlierNote)
    into.push({ message, path, action: 'shortened', ...UNWRAPPED, tokensSaved: block.noteTokens });
}

/** A message that left is one edit, under the cause of its last part. */
function removalEdits(job: Job, removals: readonly Removal[], isWhole: boolean, into: Edit[]): void {
  const total = removals.reduce((sum, { block }) => sum + block.tokensIn, FRAME_TOKENS);
  for (const { block, cause } of isWhole ? removals.slice(-1) : removals) {
    const { message, index } = block;
    into.push({
      message,
      path: pathOf(job, message, isWhole ? undefined : index),
      action: 'removed',
      pass: cause.pass,
      reason: cause.reason,
      tokensSaved: isWhole ? total : block.tokensIn,
      lossless: cause.lossless,
      reference: isWhole ? `m${message}` : `m${message}.${index}`,
    });
  }
}

/** Every difference between the input and the window, in the order of the messages. */
export function listEdits(job: Job, state: FoldState, rendering: Rendering): Edit[] {
  const removed = new Array<Removal[] | undefined>(job.transcript.messages.length);
  for (const removal of state.removed) {
    removed[removal.block.message] ??= [];
    removed[removal.block.message]?.push(removal);
  }
  const edits: Edit[] = [];
  const joining = (message: number, cause: Cause, tokensSaved: number): Edit => ({
    message,
    path: pathOf(job, message),
    action: 'joined',
    ...cause,
    tokensSaved,
  });
  let previous = -1;
  for (let message = 0; message < job.transcript.messages.length; message++) {
    const blocks = rendering.byMessage.get(message);
    const removals = removed[message];
    if (removals) removalEdits(job, removals, !blocks, edits);
    if (!blocks) continue;
    for (const block of blocks) if (block.noteTokens || rendering.isChanged(block)) blockEdits(job, block, edits);
    for (const { message: at, index, cause, tokens } of rendering.additions) {
      if (at === message)
        edits.push({ message, path: pathOf(job, message, index), action: 'added', ...cause, tokensSaved: -tokens });
    }
    if (state.joined.has(message)) {
      if (!state.joined.has(previous)) edits.push(joining(previous, RECEIVES, 0));
      edits.push(joining(message, JOINED, FRAME_TOKENS));
    }
    previous = message;
  }
  return state.joined.size ? edits.sort((a, b) => a.message - b.message) : edits;
}
