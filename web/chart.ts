import { element } from './dom.ts';

export interface Series {
  readonly name: string;
  /** Picks the colour: `plain` is without compaction, and `folded` is with it. */
  readonly kind: 'plain' | 'folded';
  /** One value for each of the chart's labels. */
  readonly values: readonly number[];
}

export interface LineChart {
  readonly name: string;
  /** What each point along the chart is, such as "Request 12" or a date. */
  readonly labels: readonly string[];
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
  /** A shorter form for the axis. */
  readonly formatTick?: (value: number) => string;
  /** Drawn as a dashed line. */
  readonly limit?: { readonly name: string; readonly value: number };
}

const WIDTH = 300;
const HEIGHT = 150;
const PLOT = { left: 46, right: WIDTH - 5, top: 10, bottom: HEIGHT - 20 };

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

/**
 * A figure with a line for each series. Under it stand the values at the last point, or at the one that the pointer or
 * the arrow keys pick. It is styled by chart.css.
 */
export function lineChart({ name, labels, series, format, formatTick = format, limit }: LineChart): HTMLElement {
  const caption = element('figcaption', '', name);
  if (labels.length === 0) return element('figure', 'chart', caption, element('p', 'muted', 'Nothing to show yet.'));

  const last = labels.length - 1;
  const most = series.flatMap(({ values }) => values).reduce((a, b) => Math.max(a, b), 0);
  const ticks = ticksTo(most || 4);
  const top = ticks[ticks.length - 1];
  const x = (point: number): number => PLOT.left + (last > 0 ? point / last : 1) * (PLOT.right - PLOT.left);
  const y = (value: number): number => PLOT.bottom - (value / top) * (PLOT.bottom - PLOT.top);
  const rule = (value: number, kind: string): SVGElement =>
    shape('line', { class: kind, x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) });
  const text = (content: string, left: number, baseline: number, anchor: string): SVGElement =>
    shape('text', { x: left, y: baseline, 'text-anchor': anchor }, content);

  function line({ kind, values }: Series): SVGElement {
    const corners = values.map((value, point) => `${x(point).toFixed(1)},${y(value).toFixed(1)}`);
    // One point is drawn as a level line, since it would hardly show alone.
    const points = [...(last > 0 ? [] : [`${PLOT.left},${y(values[0])}`]), ...corners].join(' ');
    const area = `${PLOT.left},${PLOT.bottom} ${points} ${PLOT.right},${PLOT.bottom}`;
    return shape(
      'g',
      { class: kind },
      shape('polygon', { class: 'area', points: area }),
      shape('polyline', { class: 'series', points }),
    );
  }

  const dots = shape('g', {});
  const plot = shape(
    'svg',
    // To a screen reader the plot is a slider over the points, whose value is the readout.
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'slider', tabindex: 0, 'aria-label': name, 'aria-valuemax': last },
    ...ticks.flatMap((tick) => [rule(tick, 'grid'), text(formatTick(tick), PLOT.left - 6, y(tick) + 4, 'end')]),
    ...series.map(line),
    ...(limit && limit.value <= top
      ? [rule(limit.value, 'limit'), text(limit.name, PLOT.left + 4, y(limit.value) - 4, 'start')]
      : []),
    ...(last > 0 ? [text(labels[0], PLOT.left, HEIGHT - 4, 'start')] : []),
    text(labels[last], PLOT.right, HEIGHT - 4, 'end'),
    dots,
  );
  const readout = element('div', 'readout');
  let picked = last;

  function pick(point: number): void {
    picked = Math.max(0, Math.min(last, point));
    dots.replaceChildren(
      ...series.map(({ kind, values }) => shape('circle', { class: kind, cx: x(picked), cy: y(values[picked]), r: 3 })),
    );
    const shown = series.map((one) => ({ ...one, value: format(one.values[picked]) }));
    readout.replaceChildren(
      element('p', '', labels[picked]),
      ...shown.map((one) => element('p', `key ${one.kind}`, one.name, element('b', '', one.value))),
    );
    plot.ariaValueNow = String(picked);
    plot.ariaValueText = [labels[picked], ...shown.map((one) => `${one.name} ${one.value}`)].join('; ');
  }

  function pickUnder({ clientX }: PointerEvent): void {
    const { left, width } = plot.getBoundingClientRect();
    const along = (((clientX - left) / width) * WIDTH - PLOT.left) / (PLOT.right - PLOT.left);
    pick(Math.round(along * last));
  }

  plot.addEventListener('pointerdown', pickUnder);
  plot.addEventListener('pointermove', pickUnder);
  // A finger leaves as soon as it lifts, which is when its owner wants to read.
  plot.addEventListener('pointerleave', ({ pointerType }) => pointerType === 'mouse' && pick(last));
  plot.addEventListener('keydown', (event) => {
    const point = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: last }[event.key];
    if (point === undefined) return;
    event.preventDefault();
    pick(point);
  });
  pick(last);
  return element('figure', 'chart', caption, plot, readout);
}
