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
/** What people and templates put around a paste is seldom longer than this. */
const FRAME_LENGTH = 300;
/** A paragraph that is one short question. */
const LONE_QUESTION = /(?<=\n\r?\n).{1,200}[?？؟](?=\r?\n\r?\n)/g;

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
 * Both ends of a text in about `room` characters, since people put what they ask before a paste or after it. Short
 * paragraphs at either end, and the last question that stands alone, stay whole even if that takes more room.
 */
function endsOf(text: string, room: number): string {
  const { length } = text.trimEnd();
  const least = Math.floor(room * TAIL_SHARE);
  const reach = Math.min(room, FRAME_LENGTH);
  const lastBreak = text.indexOf('\n', length - reach);
  const tail = Math.min(text.length - least, lastBreak < 0 ? length : lastBreak + 1);
  const head = Math.max(text.lastIndexOf('\n', reach), least, room - (text.length - tail));
  // A long first line often ends by saying what follows it, and the tail would be misread without that.
  const lineEnd = text.indexOf('\n');
  const ranges = [[lineEnd - Math.min(least, reach), lineEnd]];
  const question = [...text.matchAll(LONE_QUESTION)].at(-1);
  if (question) ranges.push([question.index, question.index + question[0].length]);
  let at = boundary(text, head);
  let kept = text.slice(0, at);
  for (const range of [...ranges.filter(([start]) => start < tail), [tail, text.length]]) {
    const [start, end] = range.map((offset) => Math.max(at, boundary(text, offset)));
    if (start > at) kept += `\n${gap(`${plural(start - at, 'character')} omitted`)}\n`;
    kept += text.slice(start, end);
    at = end;
  }
  return kept;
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
