import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Block } from '../history/block.ts';
import type { Removal, Window } from '../history/window.ts';
import type { Edit } from '../report.ts';
import type { Job } from './job.ts';
import { blocksByMessage, isChanged } from './render.ts';

function pathOf({ transcript }: Job, message: number, index?: number): string {
  const slot = index === undefined ? -1 : transcript.messages[message].parts[index].slot;
  const field = transcript.format.name === 'gemini' ? 'parts' : 'content';
  return `${transcript.listKey}[${message}]${slot < 0 ? '' : `.${field}[${slot}]`}`;
}

function blockEdits(job: Job, window: Window, block: Block, into: Edit[]): void {
  const place = { message: block.message, path: pathOf(job, block.message, block.index) };
  let tokens = block.arrived.tokens;
  for (const { tokens: after, ...cause } of block.shown.steps) {
    into.push({ ...place, action: after > tokens ? 'added' : 'shortened', ...cause, tokensSaved: tokens - after });
    tokens = after;
  }
  const { carried } = block;
  const unsigned = block.tokensIn - carried - block.arrived.tokens - block.extra;
  if (block.detached && (unsigned || !block.shown.steps.length)) {
    const reason = 'loses the id or signature that tied it to its reasoning';
    into.push({
      ...place,
      action: 'shortened',
      pass: block.part.kind === 'call' ? 'whole-exchanges' : 'old-narration',
      reason,
      tokensSaved: unsigned,
      lossless: true,
    });
  }
  if (window.ledger?.host === block && window.ledger.written?.text) {
    const tokensSaved = carried - window.ledger.written.tokens;
    into.push({ ...place, action: 'added', pass: 'ledger', reason: 'notes on what left', tokensSaved, lossless: true });
  } else if (carried) {
    const reason = 'earlier notes moved on';
    into.push({ ...place, action: 'shortened', pass: 'ledger', reason, tokensSaved: carried, lossless: false });
  }
}

/** A message that left is one edit, under the cause of the last of its parts to go. */
function removalEdits(job: Job, removals: readonly Removal[], isWhole: boolean, into: Edit[]): void {
  const total = removals.reduce((sum, { tokens }) => sum + tokens, FRAME_TOKENS);
  for (const { message, index, tokens, cause } of isWhole ? removals.slice(-1) : removals) {
    into.push({
      message,
      path: pathOf(job, message, isWhole ? undefined : index),
      action: 'removed',
      pass: cause.pass,
      reason: cause.reason,
      tokensSaved: isWhole ? total : tokens,
      lossless: cause.lossless,
      reference: isWhole ? `m${message}` : `m${message}.${index}`,
    });
  }
}

/** Every difference between the input and the window, in the order of the messages. */
export function listEdits(job: Job, window: Window): Edit[] {
  const kept = blocksByMessage(window);
  const removed = new Array<Removal[] | undefined>(job.transcript.messages.length);
  for (const removal of window.removed) {
    removed[removal.message] ??= [];
    removed[removal.message]?.push(removal);
  }
  const edits: Edit[] = [];
  for (let message = 0; message < job.transcript.messages.length; message++) {
    if (window.note?.before === message) {
      const reason = 'says that turns were removed or shortened';
      const path = pathOf(job, message);
      edits.push({
        message,
        path,
        action: 'added',
        pass: 'note',
        reason,
        tokensSaved: -window.note.tokens,
        lossless: true,
      });
    }
    const blocks = kept.get(message);
    const removals = removed[message];
    if (removals) removalEdits(job, removals, !blocks, edits);
    for (const block of blocks ?? []) if (isChanged(window, block)) blockEdits(job, window, block, edits);
  }
  return edits;
}
