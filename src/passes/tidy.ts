// The two cleaning passes, terminal noise and whitespace, as a cut runs them.
import { shapeOf } from '../excerpts/shape.ts';
import { type Block, isEditableResult, isSigned, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Window } from '../history/window.ts';
import type { Kernels } from '../kernels/engines.ts';
import { narrationOf } from './old-narration.ts';
import { asOnScreen, cleanTerminalOutput, denoised, withoutLineRuns } from './terminal-noise.ts';
import { tidied, tidy } from './whitespace.ts';

function tidyBlock(block: Block, context: Context): void {
  if (block.isTidy || block.own.level !== WHOLE || block.restored) return;
  block.isTidy = true;
  const shape = shapeOf(block.own.text.value.split('\n'));
  if (context.runs('whitespace')) block.own = tidied(block.own, shape);
  if (block.part.kind === 'result' && context.runs('terminal-noise')) {
    block.own = denoised(block.own, withoutLineRuns(block.own.text.value, shape, context.kernels));
  }
}

/** Cleans the results and the unsigned narration before message `end`. */
export function tidyOldText(window: Window, end: number, context: Context): void {
  for (const span of window.spans) {
    const said = span.blocks.some(isSigned) || span.unit.start >= end ? [] : narrationOf(span);
    for (const block of said) if (block.part.kind === 'assistant') tidyBlock(block, context);
    for (const block of span.blocks.filter(isEditableResult)) {
      // Arrival left some results alone, for a cache or a signature that this cut breaks anyway.
      const isRaw = block.own === block.arrived && block.own.level === WHOLE;
      if (isRaw && context.runs('terminal-noise')) block.own = cleanTerminalOutput(block, context);
      if (block.message < end) tidyBlock(block, context);
    }
  }
}

/** Every form that cleaning can give a text. A reference made in a compacted history may be to any of them. */
export function tidyForms(text: string, kernels: Kernels): string[] {
  return [...new Set([text, asOnScreen(text, kernels)])].flatMap((form) => {
    const shape = shapeOf(form.split('\n'));
    return [form, tidy(form, shape)].flatMap((each) => [each, withoutLineRuns(each, shape, kernels)]);
  });
}
