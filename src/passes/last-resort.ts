// When all else has gone and the request is still too large, results that the model has not seen are cut.
import { type Block, type Cause, type Form, isEditable, isOutput, WHOLE } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { Context } from '../history/context.ts';
import { blocksWhere } from '../history/window.ts';
import { asExcerpt, asLine, asMarker, LINE_TOKENS } from './ageing.ts';
import type { ArrivalInput, Pass } from './pass.ts';

const TOO_LARGE: Cause = { pass: 'last-resort', reason: 'a new result is too large for the budget', lossless: false };
const ATTEMPTS = 6;
/** The fold rounds sizes up, so a window that seems too large by this much of the budget may still fit. */
const ROUNDING = { share: 0.01, tokens: 24 };

export interface LastResortInput extends ArrivalInput {
  /** The tokens that the window may have. */
  readonly available: number;
  /** The tokens to leave free besides, if that can be had. */
  readonly spare: number;
  readonly question: string;
}

/** The largest size at which results can be capped so that together they take no more than `tokens`. */
function capFor(blocks: readonly Block[], tokens: number): number {
  const sizes = blocks.map((block) => block.shown.tokens).sort((a, b) => a - b);
  let left = tokens;
  for (const [done, size] of sizes.entries()) {
    const share = left / (sizes.length - done);
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Excerpts are sized in characters, so one may have to be made again, smaller, before it is within `cap` tokens. */
function within(cap: number, block: Block, question: string, context: Context): Form {
  const asked = `${question}\n${block.call?.part.text.slice(-500) ?? ''}`;
  let wanted = cap - LINE_TOKENS;
  for (let attempt = 0; attempt < ATTEMPTS && wanted > 0 && !block.inherited; attempt++) {
    const form = asExcerpt(block, wanted, TOO_LARGE, context, asked);
    if (form.tokens <= cap) return form;
    wanted = Math.min(wanted * 0.9, (wanted * cap) / form.tokens);
  }
  const line = asLine(block, TOO_LARGE, context);
  return line.tokens <= cap ? line : asMarker(block, TOO_LARGE, context);
}

/** Cuts the largest unseen results until the window has no more tokens than are available. */
export const lastResort: Pass<LastResortInput> = (spans, { window, repeats, available, spare, question, context }) => {
  const fresh = blocksWhere(
    spans,
    (block) => block.message >= window.unseenFrom && isOutput(block) && isEditable(block),
  );
  const unseen = fresh.filter((block) => block.shown === block.own);
  const total = unseen.reduce((sum, block) => sum + block.shown.tokens, 0);
  const least = unseen.reduce(
    (sum, block) => sum + Math.min(block.shown.tokens, asMarker(block, TOO_LARGE, context).tokens),
    0,
  );
  const free = available - (window.tokens - total);
  // If it cannot fit anyway, blinding the model gains nothing. Only a result beyond all proportion is cut then.
  const mayFit = free + ROUNDING.tokens + ROUNDING.share * (context.budget ?? 0) >= least;
  const cap = mayFit
    ? capFor(unseen, free - Math.max(0, Math.min(spare, (free - least) / 4)))
    : capFor(unseen, context.budget ?? available);
  const cut = unseen.filter((block) => block.shown.tokens > cap && (block.own.level === WHOLE || mayFit));
  const texts = new Set(cut.filter((block) => repeats.isReferent(block)).map((block) => block.own.text.value));
  // A copy cannot refer to an excerpt as its equal.
  const copies = fresh.filter((block) => block.shown !== block.own && texts.has(block.own.text.value));
  return [
    ...cut.map((block): Change => ({ kind: 'shorten', block, form: within(cap, block, question, context) })),
    ...copies.map((block): Change => ({ kind: 'shorten', block, form: asLine(block, TOO_LARGE, context) })),
  ];
};
