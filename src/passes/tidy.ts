// Trailing spaces, blank lines and runs of equal lines leave an old result once, at the first cut that keeps it whole.
import { shapeOf } from '../excerpts/shape.ts';
import { type Block, isEditableResult, WHOLE } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { Context } from '../history/context.ts';
import type { Kernels } from '../kernels/engines.ts';
import { changesForBlocks, type Pass } from './pass.ts';
import { asOnScreen, denoised, withoutLineRuns } from './terminal-noise.ts';
import { tidied, tidy } from './whitespace.ts';

function tidyBlock(block: Block, context: Context): Change {
  const shape = shapeOf(block.own.text.value.split('\n'));
  let form = context.runs('whitespace') ? tidied(block.own, shape) : block.own;
  if (context.runs('terminal-noise')) {
    form = denoised(form, withoutLineRuns(form.text.value, shape, context.kernels));
  }
  return { kind: 'rewrite', block, form, isTidy: true };
}

export const tidyOldResults: Pass = (spans, { recentFrom, plan, context }) =>
  changesForBlocks(spans, (block) => {
    const { message, isTidy, own, restored } = block;
    const isDue = message < Math.min(recentFrom, plan.wholeFrom) && !isTidy && own.level === WHOLE && !restored;
    return isDue && isEditableResult(block) ? tidyBlock(block, context) : undefined;
  });

/** Every form that cleaning can give a text. A reference made in a compacted history may be to any of them. */
export function tidyForms(text: string, kernels: Kernels): string[] {
  return [...new Set([text, asOnScreen(text, kernels)])].flatMap((form) => {
    const shape = shapeOf(form.split('\n'));
    return [form, tidy(form, shape)].flatMap((each) => [each, withoutLineRuns(each, shape, kernels)]);
  });
}
