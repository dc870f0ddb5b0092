// Turns the fold's last state into the provider's messages. All that did not change is shared with the input.
import type { Json, PartChange } from '../formats/format.ts';
import type { Block } from '../history/block.ts';
import { blocksOf, type Window } from '../history/window.ts';
import type { Job } from './job.ts';

export interface Rendered {
  readonly messages: Json[];
  readonly sources: number[];
}

const UNMARKED: Json = { content: 'text' };

export function shownText({ ledger }: Window, block: Block): string {
  return ledger?.host === block ? (ledger.written?.text ?? '') + block.shown.text.value : block.shown.text.value;
}

export function isChanged(window: Window, block: Block): boolean {
  return (
    block.detached || shownText(window, block) !== block.part.text || block.shown.hasMedia !== block.arrived.hasMedia
  );
}

/** The blocks that are left, by message. */
export function blocksByMessage(window: Window): Map<number, Block[]> {
  const byMessage = new Map<number, Block[]>();
  for (const block of blocksOf(window)) {
    const blocks = byMessage.get(block.message);
    if (blocks) blocks.push(block);
    else byMessage.set(block.message, [block]);
  }
  return byMessage;
}

function renderMessage({ transcript }: Job, window: Window, index: number, blocks: readonly Block[]): Json {
  const message = transcript.messages[index];
  const byPart = new Map(blocks.map((block) => [block.index, block]));
  const changes = message.parts.flatMap((part, at): PartChange | [] => {
    const block = byPart.get(at);
    if (!block) return { part };
    if (!isChanged(window, block)) return [];
    return { part, text: shownText(window, block), dropMedia: !block.shown.hasMedia };
  });
  return changes.length ? transcript.format.rewrite(message, changes) : message.raw;
}

export function render(job: Job, window: Window): Rendered {
  const { format, messages: input } = job.transcript;
  const byMessage = blocksByMessage(window);
  const start = job.units[0]?.start ?? 0;
  const messages: Json[] = [];
  const sources: number[] = [];
  // The cache marker of a message that leaves moves back to the nearest user's message, which is never signed.
  let markerHost = -1;
  for (const [index, { raw, role }] of input.entries()) {
    const blocks = byMessage.get(index);
    if (window.note?.before === index) {
      markerHost = messages.push(format.textMessage('user', window.note.text)) - 1;
      sources.push(-1);
    }
    if (blocks || index < start) {
      if (role === 'user') markerHost = messages.length;
      // Markers have an order of lifetimes, so none moves back past another.
      else if (format.carryCacheMarker && format.carryCacheMarker(raw, UNMARKED) !== UNMARKED) markerHost = -1;
      messages.push(blocks ? renderMessage(job, window, index, blocks) : raw);
      sources.push(index);
    } else if (format.carryCacheMarker && markerHost >= 0) {
      messages[markerHost] = format.carryCacheMarker(raw, messages[markerHost]);
    }
  }
  return { messages, sources };
}
