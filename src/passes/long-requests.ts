// A user's message that has been answered can lose the passages that the host put in it. If nothing else fits, a long
// one becomes an excerpt. Either way a marker says so, and leads to the original.
import { excerptCharacters } from '../excerpts/lines.ts';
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
import { citation, seal } from '../text/markers.ts';
import { changesForBlocks, type Pass } from './pass.ts';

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

/** A shorter form of a request's text, if it has one: without passages, and with about `most` tokens at the most. */
export function shortRequest(block: Block, most: number, context: Context): Form | undefined {
  if (block.part.kind !== 'user' || block.part.fixed || block.pinned || block.inherited) return undefined;
  const { text } = unshortened(block);
  const spoken = context.runs('host-text') ? withoutPassages(text.value) : undefined;
  let form = spoken === undefined ? undefined : marked(block, spoken, 'Attached passages omitted', PASSAGES, context);
  if ((form ?? text).tokens > most && context.runs('long-requests')) {
    // People put what they ask before a paste or after it, so both ends stay.
    const body = excerptCharacters(text.value, Math.floor((text.value.length * most) / text.tokens), '\n');
    form = marked(block, body, 'Excerpt of a long message', PASTE, context);
  }
  return form && form.tokens < block.own.tokens ? form : undefined;
}

export const longRequests: Pass = (spans, { plan }) =>
  changesForBlocks(spans, (block) => {
    const form = plan.shortRequests.get(block);
    return form && { kind: 'shorten', block, form };
  });
