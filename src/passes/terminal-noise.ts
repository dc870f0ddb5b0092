import { GUTTER, type Shape } from '../excerpts/shape.ts';
import { type Block, type Cause, cleaned, type Form, isEditableResult } from '../history/block.ts';
import { describeCall } from '../history/describe-call.ts';
import type { Instruments } from '../history/text.ts';
import type { Kernels } from '../kernels/engines.ts';
import { type ArrivalPass, changesForBlocks } from './pass.ts';

const NOISE: Cause = {
  pass: 'terminal-noise',
  reason: 'colour codes, overwritten progress lines and runs of equal lines',
  lossless: true,
};
/** An escape code that is assigned to a name, as in a script. */
const QUOTED_CODE = /= ?["']\p{Cc}\[[\d;]*m["']/u;
const REDRAWN_PROGRESS = /\d%[^\r\n]{0,200}\r[^\r\n]{0,200}?\d%/;

/** A file, shown with line numbers or not, may hold escape codes as its content, and an edit has to match them. */
function isTerminalOutput(text: string): boolean {
  const isStyled = text.includes('\u001b[') || (text.includes('\r') && REDRAWN_PROGRESS.test(text));
  return isStyled && !GUTTER.test(text) && !QUOTED_CODE.test(text) && !text.includes('\n@@ -');
}

/** What a terminal would have shown, if the text is plainly terminal output. */
export function asOnScreen(text: string, kernels: Kernels): string {
  return isTerminalOutput(text) ? kernels.dedupLines(text).text : text;
}

export function withoutLineRuns(text: string, shape: Shape, kernels: Kernels): string {
  return shape === 'log' ? kernels.dedupLines(text, { strip: false }).text : text;
}

export const denoised = (form: Form, text: string): Form => cleaned(form, text, NOISE);

function withoutNoise({ own, call }: Block, { kernels }: Instruments): Form {
  const text = asOnScreen(own.text.value, kernels);
  return text !== own.text.value && call && describeCall(call.part)[0].kind === 'file' ? own : denoised(own, text);
}

/** Cleans the results that are still exactly as they came. */
export const terminalNoise: ArrivalPass = (spans, { context, editsFrom }) =>
  changesForBlocks(spans, (block) => {
    const isRaw = block.own === block.arrived && block.inherited === undefined && block.message >= editsFrom;
    const form = isRaw && isEditableResult(block) ? withoutNoise(block, context) : block.own;
    return form === block.own ? undefined : { kind: 'rewrite', block, form };
  });
