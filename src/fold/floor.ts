import { type Block, isRequest, type Span } from '../history/block.ts';
import type { Window } from '../history/window.ts';
import type { Floor } from '../report.ts';
import type { Job } from './job.ts';

const NAMES: Readonly<Record<Floor['cause'], string>> = {
  system: 'system text',
  tools: 'tool definitions',
  user: "the user's text and attachments",
  pins: 'pinned messages',
  'last-exchange': 'the last exchange',
  'server-held': 'history that the server holds or edits',
  unremovable: 'turns that cannot leave',
};

function causeOf({ context }: Job, window: Window, span: Span, block: Block): Floor['cause'] {
  if (span.unit.kind === 'system') return 'system';
  if (block.pinned) return 'pins';
  if (isRequest(block, span)) return 'user';
  if (span === window.spans.at(-1)) return 'last-exchange';
  return context.serverHeld ? 'server-held' : 'unremovable';
}

/** Why a request that has been cut as far as it goes is still `tokens` large. */
export function floorOf(job: Job, window: Window, tokens: number): Floor {
  const shares = new Map<Floor['cause'], number>([
    ['system', job.head.system],
    ['tools', job.head.tools],
  ]);
  for (const span of window.spans) {
    for (const block of span.blocks) {
      const cause = causeOf(job, window, span, block);
      shares.set(cause, (shares.get(cause) ?? 0) + block.shown.tokens + block.extra);
    }
  }
  const [cause, share] = [...shares].reduce((largest, entry) => (entry[1] > largest[1] ? entry : largest));
  const message = `${tokens} tokens must stay, against a budget of ${job.context.budget}; ${share} of them are ${NAMES[cause]}`;
  return { tokens, cause, message };
}
