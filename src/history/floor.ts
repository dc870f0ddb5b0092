// The floor is the size of a request that has been cut as far as it goes.
import type { Floor } from '../report.ts';
import type { Block, Span } from './block.ts';
import type { Window } from './window.ts';

const NAMES: Readonly<Record<Floor['cause'], string>> = {
  system: 'system text',
  tools: 'tool definitions',
  user: "the user's text and attachments",
  pins: 'pinned messages',
  'last-exchange': 'the last exchange',
  'server-held': 'history that the server holds or edits',
  unremovable: 'turns that cannot leave',
};

/** Names the largest of the shares that make up a floor of `tokens`. */
export function describeFloor(shares: ReadonlyMap<Floor['cause'], number>, tokens: number, budget: number): Floor {
  const [cause, share] = [...shares].reduce((largest, entry) => (entry[1] > largest[1] ? entry : largest));
  const message = `${tokens} tokens must stay, against a budget of ${budget}; ${share} of them are ${NAMES[cause]}`;
  return { tokens, cause, message };
}

/** The tokens that are left in a window, by the reason why they stay. */
export function floorShares(
  window: Window,
  head: { readonly system: number; readonly tools: number },
  serverHeld: boolean,
): Map<Floor['cause'], number> {
  const causeOf = (block: Block, span: Span): Floor['cause'] => {
    if (span.unit.kind === 'system') return 'system';
    if (block.pinned) return 'pins';
    if (block.voice === 'person' || span.unit.kind === 'user') return 'user';
    if (span === window.spans.at(-1)) return 'last-exchange';
    return serverHeld ? 'server-held' : 'unremovable';
  };
  const shares = new Map<Floor['cause'], number>([
    ['system', head.system],
    ['tools', head.tools],
  ]);
  for (const span of window.spans) {
    for (const block of span.blocks) {
      const cause = causeOf(block, span);
      shares.set(cause, (shares.get(cause) ?? 0) + block.shown.tokens + block.extra);
    }
  }
  return shares;
}
