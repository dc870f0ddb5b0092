import { whole } from '../../src/replay/wording.ts';

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const WIDTH = 300;
const HEIGHT = 160;
const PLOT = { left: 38, right: WIDTH - 4, top: 12, bottom: HEIGHT - 20 };

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** Round values from zero to just past `most`, five at the most. */
function ticksTo(most: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = unit * ([1, 2, 2.5, 5].find((factor) => factor * unit * 4 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

/** A value for each request, without compaction and with it. `limit` is drawn as a dashed line. */
export function chart(name: string, plain: number[], folded: number[], limit?: number): SVGElement {
  const ticks = ticksTo([...plain, ...folded].reduce((most, value) => Math.max(most, value), 4));
  const top = ticks[ticks.length - 1];
  const y = (value: number): number => PLOT.bottom - (value / top) * (PLOT.bottom - PLOT.top);
  const rule = (value: number, kind: string): SVGElement =>
    shape('line', { class: kind, x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) });
  const label = (text: string, x: number, at: number, anchor: string): SVGElement =>
    shape('text', { x, y: at, 'text-anchor': anchor }, text);
  const series = (values: number[], kind: string): SVGElement => {
    // One request is drawn as a level line, since a single point would not show.
    const drawn = values.length > 1 ? values : [values[0] ?? 0, values[0] ?? 0];
    const step = (PLOT.right - PLOT.left) / (drawn.length - 1);
    const points = drawn.map((value, i) => `${(PLOT.left + i * step).toFixed(1)},${y(value).toFixed(1)}`).join(' ');
    const area = `${PLOT.left},${PLOT.bottom} ${points} ${PLOT.right},${PLOT.bottom}`;
    return shape(
      'g',
      { class: kind },
      shape('polygon', { class: 'area', points: area }),
      shape('polyline', { class: 'series', points }),
    );
  };

  const ends = `${whole(plain.at(-1) ?? 0)} without compaction and ${whole(folded.at(-1) ?? 0)} with it`;
  return shape(
    'svg',
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': `${name}, ending at ${ends}` },
    ...ticks.flatMap((tick) => [rule(tick, 'grid'), label(short(tick), PLOT.left - 6, y(tick) + 4, 'end')]),
    series(plain, 'plain'),
    series(folded, 'folded'),
    ...(limit && limit <= top ? [rule(limit, 'limit'), label('budget', PLOT.right, y(limit) - 5, 'end')] : []),
    label('request 1', PLOT.left, HEIGHT - 4, 'start'),
    label(whole(plain.length), PLOT.right, HEIGHT - 4, 'end'),
  );
}
