import type { Block } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { Text } from '../history/text.ts';

/** The point of the history as of which texts are ranked. */
export interface Moment {
  /** The last message. */
  readonly now: number;
  /** What the conversation is about at that point. */
  readonly goal: readonly Text[];
  /** For the hash of each name that the model has written, the message in which it last did. */
  readonly lastUses: ReadonlyMap<number, number>;
  readonly halfLife: number;
}

/** The first request, the person's last two, and the last thing that the model said. */
function goalOf(blocks: readonly Block[], context: Context): Text[] {
  if (context.goal !== undefined) return [new Text(context.goal, context)];
  const requests = blocks.filter(({ voice, part }) => voice === 'person' && part.kind === 'user');
  const firstReply = blocks.find(({ fromModel, message }) => fromModel && message > requests[0]?.message);
  const task = requests.findLast(({ message }) => message < (firstReply?.message ?? 0));
  const intent = blocks.findLast(({ part }) => part.kind === 'assistant');
  return [task, ...requests.slice(-2), intent].flatMap((block) => block?.arrived.text ?? []);
}

/** The moment after the last of `blocks`. Of what the model wrote, only the latest `characters` are read for names. */
export function momentAfter(blocks: readonly Block[], context: Context, characters = Number.POSITIVE_INFINITY): Moment {
  const lastUses = new Map<number, number>();
  for (let at = blocks.length - 1, left = characters; at >= 0 && left > 0; at--) {
    const { part, message, arrived } = blocks[at];
    if (part.kind !== 'call' && part.kind !== 'assistant') continue;
    const { names } = arrived.text.scan;
    for (let i = 0; i < names.length; i += 3) if (!lastUses.has(names[i])) lastUses.set(names[i], message);
    left -= part.text.length;
  }
  return { now: blocks.at(-1)?.message ?? 0, goal: goalOf(blocks, context), lastUses, halfLife: context.halfLife };
}
