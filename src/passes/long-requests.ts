// A user's message that has been answered can lose the passages that the host put in it. If nothing else fits, a long
// one becomes an excerpt. Either way a marker says so, and leads to the original.
import {
  type Block,
  type Cause,
  EXCERPT,
  edited,
  type Form,
  LINE,
  referenceTo,
  unshortened,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { withoutPassages } from '../history/passages.ts';
import { boundary, plural } from '../text/clip.ts';
import { citation, gap, seal } from '../text/markers.ts';
import { changesForBlocks, type Pass } from './pass.ts';

/** The share of an excerpt that comes from the end of the message. */
const TAIL_SHARE = 0.3;

const PASSAGES: Cause = {
  pass: 'host-text',
  reason: 'passages that were retrieved for an old question',
  lossless: false,
};
const PASTE: Cause = { pass: 'long-requests', reason: 'a long message that has been answered', lossless: false };

function marked(block: Block, body: string, what: string, cause: Cause, context: Context): Form {
  const reference = referenceTo(block);
  const text = seal({ body, says: `${what}; ${citation(reference, context.canRecall)}` }, '', context.kernels);
  return edited(unshortened(block), text, { ...cause, reference }, cause === PASTE ? LINE : EXCERPT);
}

/**
 * Both ends of a text in about `room` characters, since people put what they ask before a paste or after it. A short
 * paragraph at either end is likely what they ask, so it stays whole even if that takes twice the room.
 */
function endsOf(text: string, room: number): string {
  const trimmed = text.trimEnd();
  const shortOf = (lengthUpTo: (lineBreak: string) => number): number | undefined =>
    ['\n\n', '\r\n\r\n', '\n'].map(lengthUpTo).find((length) => length > 0 && length <= room);
  const first = shortOf((lineBreak) => trimmed.indexOf(lineBreak)) ?? 0;
  const last = shortOf((lineBreak) => text.length - trimmed.lastIndexOf(lineBreak) - lineBreak.length) ?? 0;
  const least = Math.floor(room * TAIL_SHARE);
  const tail = boundary(text, text.length - Math.max(last, least));
  const head = boundary(text, Math.max(first, least, room - (text.length - tail)));
  if (head >= tail) return text;
  const omitted = (length: number): string => `\n${gap(`${plural(length, 'character')} omitted`)}\n`;
  // A long first line often ends by saying what follows it, and the tail would be misread without that.
  const lineEnd = Math.min(trimmed.indexOf('\n'), tail - 1);
  const leadIn = boundary(text, Math.max(head + 1, lineEnd - least));
  const middle =
    lineEnd > leadIn && leadIn > head
      ? omitted(leadIn - head) + text.slice(leadIn, boundary(text, lineEnd)) + omitted(tail - boundary(text, lineEnd))
      : omitted(tail - head);
  return text.slice(0, head) + middle + text.slice(tail);
}

/** A shorter form of a request's text, if it has one: without passages, and with about `most` tokens at the most. */
export function shortRequest(block: Block, most: number, context: Context): Form | undefined {
  if (block.part.kind !== 'user' || block.part.fixed || block.pinned || block.inherited) return undefined;
  const { text } = unshortened(block);
  const spoken = context.runs('host-text') ? withoutPassages(text.value) : undefined;
  let form = spoken === undefined ? undefined : marked(block, spoken, 'Attached passages omitted', PASSAGES, context);
  if ((form ?? text).tokens > most && context.runs('long-requests')) {
    const body = endsOf(text.value, Math.floor((text.value.length * most) / text.tokens));
    form = marked(block, body, 'Excerpt of a long message', PASTE, context);
  }
  return form && form.tokens < block.own.tokens ? form : undefined;
}

export const longRequests: Pass = (spans, { plan }) =>
  changesForBlocks(spans, (block) => {
    const form = plan.shortRequests.get(block);
    return form && { kind: 'shorten', block, form };
  });
