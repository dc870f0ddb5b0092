import { element } from '../dom.ts';

/** A table row with two bars, the second drawn over the first. Shares are between 0 and 1. */
export function meterRow(name: string, shares: [plain: number, folded: number], ...cells: string[]): HTMLElement {
  const bars = ['plain', 'folded'].map((kind, index) => {
    const bar = element('span', kind);
    bar.style.width = `${shares[index] * 100}%`;
    return bar;
  });
  return element(
    'tr',
    '',
    Object.assign(element('th', '', name), { scope: 'row' }),
    element('td', '', element('span', 'meter', ...bars)),
    ...cells.map((cell) => element('td', '', cell)),
  );
}
