// Trailing spaces, blank lines and runs of equal lines leave old text once, at the first cut that keeps it whole.
import { shapeOf } from '../excerpts/shape.ts';
import { type Block, isEditableResult, isSigned, type Span, WHOLE } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { Context } from '../history/context.ts';
import type { Kernels } from '../kernels/engines.ts';
import { narrationOf } from './old-narration.ts';
import { changesFor, type Pass } from './pass.ts';
import { asOnScreen, denoised, withoutLineRuns } from './terminal-noise.ts';
import { tidied, tidy } from './whitespace.ts';

function tidyBlock(block: Block, context: Context): Change {
  const shape = shapeOf(block.own.text.value.split('\n'));
  let form = context.runs('whitespace') ? tidied(block.own, shape) : block.own;
  if (block.part.kind === 'result' && context.runs('terminal-noise')) {
    form = denoised(form, withoutLineRuns(form.text.value, shape, context.kernels));
  }
  return { kind: 'rewrite', block, form, isTidy: true };
}

function tidyable(span: Span): Block[] {
  const said = span.blocks.some(isSigned) ? [] : narrationOf(span).filter(({ part }) => part.kind === 'assistant');
  return [...said, ...span.blocks.filter(isEditableResult)];
}

export const tidyOldText: Pass = (spans, { recentFrom, plan, context }) => {
  const isDue = ({ message, isTidy, own, restored }: Block): boolean =>
    message < Math.min(recentFrom, plan.wholeFrom) && !isTidy && own.level === WHOLE && !restored;
  return changesFor(spans, (span) =>
    span.blocks.some(isDue)
      ? tidyable(span)
          .filter(isDue)
          .map((block) => tidyBlock(block, context))
      : undefined,
  );
};

/** Every form that cleaning can give a text. A reference made in a compacted history may be to any of them. */
export function tidyForms(text: string, kernels: Kernels): string[] {
  return [...new Set([text, asOnScreen(text, kernels)])].flatMap((form) => {
    const shape = shapeOf(form.split('\n'));
    return [form, tidy(form, shape)].flatMap((each) => [each, withoutLineRuns(each, shape, kernels)]);
  });
}
