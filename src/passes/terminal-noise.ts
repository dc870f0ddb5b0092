import { GUTTER, type Shape } from '../excerpts/shape.ts';
import { type Cause, edited, type View } from '../fold/block.ts';
import type { Kernels } from '../kernels/engines.ts';
import type { Instruments } from '../text/text.ts';

const NOISE: Cause = {
  pass: 'terminal-noise',
  reason: 'colour codes, overwritten progress lines and runs of equal lines',
  lossless: true,
};
const REDRAWN_PROGRESS = /\d%[^\r\n]{0,200}\r[^\r\n]{0,200}?\d%/;

/** A file that is shown with line numbers may hold escape codes as its content, and an edit has to match them. */
function isTerminalOutput(text: string): boolean {
  const isStyled = text.includes('\u001b[') || (text.includes('\r') && REDRAWN_PROGRESS.test(text));
  return isStyled && !GUTTER.test(text) && !text.includes('\n@@ -');
}

/** What a terminal would have shown, if the text is plainly terminal output. */
export function asOnScreen(text: string, kernels: Kernels): string {
  return isTerminalOutput(text) ? kernels.dedupLines(text).text : text;
}

export function withoutLineRuns(text: string, shape: Shape, kernels: Kernels): string {
  return shape === 'log' ? kernels.dedupLines(text, { strip: false }).text : text;
}

export function denoised(view: View, text: string): View {
  if (text === view.text.value || !text.trim()) return view;
  const cleaned = edited(view, text, NOISE);
  return cleaned.tokens < view.tokens ? cleaned : view;
}

export function cleanTerminalOutput(view: View, { kernels }: Instruments): View {
  return denoised(view, asOnScreen(view.text.value, kernels));
}
