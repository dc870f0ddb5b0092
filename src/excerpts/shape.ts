/** What a result looks like. It is judged by structure alone: tool names and file names say too little. */
export type Shape = 'diff' | 'hits' | 'source' | 'page' | 'log';

const SAMPLE_LINES = 60;
const SAMPLE_WIDTH = 200;

export const GUTTER = /^ {0,8}\d{1,7}(?:[→│|\t]|:(?!\d))/;
export const HIT = /^([^\s:]{1,180}[./][^\s:]{1,40})[:-]\d+[:-]/;
export const HEADING = /^#{1,6} \S|^<(h[1-6]|title)\b|^(Title|URL):/i;
const CODE = /[{};]\s*$|^\s*(import|from|export|def|class|func|fn|return|if|for|const|let|var|package|#include)\b/;

/** Lines from all over the text, cut to a width that no pattern can take long on. */
function sample(lines: readonly string[]): string[] {
  const step = Math.max(1, lines.length / SAMPLE_LINES);
  const picked: string[] = [];
  for (let at = 0; at < lines.length; at += step) {
    const line = lines[Math.floor(at)].slice(0, SAMPLE_WIDTH);
    if (line.trim()) picked.push(line);
  }
  return picked;
}

export function shapeOf(lines: readonly string[]): Shape {
  if (lines.some((line) => line.startsWith('@@ -'))) return 'diff';
  const picked = sample(lines);
  const share = (test: (line: string) => boolean): number => picked.filter(test).length / (picked.length || 1);
  if (share((line) => HIT.test(line)) >= 0.6) return 'hits';
  if (share((line) => GUTTER.test(line)) >= 0.6 || share((line) => CODE.test(line)) >= 0.3) return 'source';
  const isProse = share((line) => HEADING.test(line) || (line.length > 100 && /[.。!?]/.test(line))) >= 0.3;
  return isProse ? 'page' : 'log';
}
