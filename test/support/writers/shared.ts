import { png } from '../conversation.ts';

export const PICTURE = png(640, 480);
export const dataUrl = (data) => `data:image/png;base64,${data}`;
export const asText = (output) => (typeof output === 'string' ? output : JSON.stringify(output));
export const base64 = (value) => btoa(encodeURIComponent(value));
export const marker = ({ cache }) => cache && { cache_control: cache };
export const signature = (at) => `sig-${at}-${'Qk'.repeat(60)}`;
export const isPlain = (blocks) => blocks.length === 1 && blocks[0].type === 'text' && !blocks[0].cache;
export const write = (writers, blocks) => blocks.flatMap((block, i) => writers[block.type]?.(block, i) ?? []);
export const only = (type, blocks) => blocks.filter((block) => block.type === type);

/** A result's text as two blocks if it is `split` and has two lines to split between. */
export function pieces({ output, split }) {
  const whole = asText(output);
  const at = split ? whole.indexOf('\n') : -1;
  const halves = at < 0 ? [whole] : [whole.slice(0, at), whole.slice(at + 1)];
  return halves.every((half) => half.trim()) ? halves : [whole].filter((each) => each.trim());
}
