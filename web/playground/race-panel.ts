import { byId, element } from '../dom.ts';
import { meterRow } from './meters.ts';
import type { Heat } from './protocol.ts';
import { type Remote, startWorker } from './remote.ts';

function resultsOf(heats: readonly Heat[]): HTMLElement[] {
  const titles = ['Job', '', 'JS', 'WASM', 'Speed-up'].map((title) => element(title ? 'th' : 'td', '', title));
  const rows = heats.map(({ name, wasm, js }) => {
    const slower = Math.max(wasm, js);
    return meterRow(name, [js / slower, wasm / slower], js.toFixed(1), wasm.toFixed(1), `${(js / wasm).toFixed(1)}×`);
  });
  return [
    element('table', 'meters', element('thead', '', element('tr', '', ...titles)), element('tbody', '', ...rows)),
    heats.every((heat) => heat.agree)
      ? element('p', 'muted', 'Median milliseconds. Both engines gave the same answers.')
      : element('p', 'alert', 'The engines gave different answers, which is a fault in Contextfold.'),
  ];
}

/**
 * Wires up the race, and returns what cancels and clears it. Each race has a worker of its own, so the rest of the page
 * goes on working, and ending that worker cancels it.
 */
export function racePanel(run: (racer: Remote) => Promise<Heat[]>): () => void {
  const button = byId('race');
  let racer: Remote | undefined;

  function finish(...results: HTMLElement[]): void {
    racer?.stop();
    racer = undefined;
    button.textContent = 'Race them';
    byId('race-result').replaceChildren(...results);
  }

  button.addEventListener('click', async () => {
    if (racer) return finish();
    racer = startWorker();
    button.textContent = 'Cancel';
    byId('race-result').replaceChildren(element('p', 'muted', 'Racing…'));
    finish(...(await run(racer).then(resultsOf, (error: Error) => [element('p', 'alert warning', error.message)])));
  });
  return () => finish();
}
