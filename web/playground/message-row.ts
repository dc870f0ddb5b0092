import { plural, whole } from '../../src/replay/wording.ts';
import type { Protection } from '../../src/report.ts';
import { element } from '../dom.ts';
import { printable } from './printable.ts';
import type { MessageView, Outcome } from './protocol.ts';
import { remote } from './remote.ts';

export const FATES: Record<Outcome['fate'], string> = {
  kept: 'Kept',
  shortened: 'Shortened',
  recalled: 'Recalled',
  removed: 'Removed',
};
const SIGNALS = ['recency', 'relevance', 'utility', 'redundancy'] as const;
const PROTECTIONS: Record<Protection, string> = {
  'system-floor': 'system text always stays',
  retain: 'pinned',
  recent: 'the latest turns stay whole',
  pair: 'stays with its call or result',
  user: 'user text is never reworded',
};

export type TogglePin = (message: number) => void;

export interface Row {
  readonly node: HTMLElement;
  show(outcome: Outcome, isPinned: boolean): void;
  /** Opens the row, scrolls to it and gives it the focus. */
  reveal(): void;
}

function textBlock(title: string, text: string): HTMLElement[] {
  return [element('h3', '', title), Object.assign(element('pre', '', printable(text)), { tabIndex: 0 })];
}

/**
 * One message in the list. It is built once and then updated, so that it keeps its focus and stays open. Without
 * `togglePin` it has no pin.
 */
export function messageRow(message: number, { speaker, preview }: MessageView, togglePin?: TogglePin): Row {
  const fate = element('span', 'fate');
  const size = element('span', 'size');
  const reason = element('span', 'reason');
  const salience = element('span', 'salience');
  const signals = element('p', 'muted');
  const detail = element('div', 'detail');
  const pin = element('button', 'pin', 'Pin');
  const summary = element(
    'summary',
    '',
    element(
      'span',
      'headline',
      element('span', 'number', `m${message}`),
      element('span', 'speaker', speaker),
      element('span', 'preview', preview),
    ),
    element('span', 'verdict', fate, size, reason, salience),
  );
  const details = element('details', '', summary, detail);
  const node = element('li', 'message', details, togglePin && pin);
  let shown = '';

  async function fillDetail(): Promise<void> {
    if (!details.open) return;
    const { original, sent, addedBefore } = await remote('detail', message);
    detail.replaceChildren(
      element('p', 'muted', `${fate.textContent}: ${reason.textContent}`),
      signals,
      ...(addedBefore === undefined ? [] : textBlock('Added before it', addedBefore)),
      ...(sent === undefined ? [] : textBlock('Sent', sent)),
      ...textBlock('Original', original),
    );
  }

  pin.ariaLabel = `Pin message ${message}`;
  pin.addEventListener('click', () => togglePin?.(message));
  details.addEventListener('toggle', fillDetail);

  function show(outcome: Outcome, isPinned: boolean): void {
    const { score, ...rest } = outcome;
    salience.textContent = `salience ${score.score.toFixed(2)}`;
    signals.textContent = `Salience at the last request: ${SIGNALS.map((name) => `${name} ${score[name].toFixed(2)}`).join(', ')}`;
    // Salience moves with every request of a running agent, and redrawing the texts would scroll them back.
    const state = JSON.stringify([rest, score.tokens, score.protection, isPinned]);
    if (state === shown) return;
    shown = state;
    const protection = isPinned ? 'retain' : score.protection;
    node.dataset.fate = outcome.fate;
    fate.textContent = FATES[outcome.fate];
    const own =
      outcome.fate === 'shortened'
        ? `${whole(score.tokens)} → ${whole(outcome.tokensAfter)}`
        : plural(score.tokens, 'token');
    size.textContent = outcome.added > 0 ? `${own}, plus ${whole(outcome.added)} added` : own;
    reason.textContent =
      outcome.reasons.join('; ') || (protection ? PROTECTIONS[protection] : 'no cut has had to change it');
    Object.assign(pin, { ariaPressed: String(isPinned), textContent: isPinned ? 'Pinned' : 'Pin' });
    void fillDetail();
  }

  function reveal(): void {
    details.open = true;
    summary.focus({ preventScroll: true });
    summary.scrollIntoView({ block: 'center' });
  }

  return { node, show, reveal };
}
