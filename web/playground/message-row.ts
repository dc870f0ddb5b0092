import { plural, whole } from '../../src/replay/wording.ts';
import type { Protection } from '../../src/report.ts';
import { element } from '../dom.ts';
import type { MessageView, Outcome } from './protocol.ts';
import { printable } from './quoting.ts';
import { remote } from './remote.ts';

export const FATES: Record<Outcome['fate'], string> = {
  kept: 'Kept',
  shortened: 'Shortened',
  recalled: 'Recalled',
  removed: 'Removed',
};
const PROTECTIONS: Record<Protection, string> = {
  'system-floor': 'system text always stays',
  retain: 'pinned',
  recent: 'the latest turns stay whole',
  pair: 'stays with its call or result',
  user: 'user text is never reworded',
};

export interface Row {
  readonly node: HTMLElement;
  show(outcome: Outcome, isPinned: boolean): void;
  /** Opens the row, scrolls to it and gives it the focus. */
  reveal(): void;
}

function textBlock(title: string, text: string): HTMLElement[] {
  return [element('h3', '', title), Object.assign(element('pre', '', printable(text)), { tabIndex: 0 })];
}

/** One message in the list. It is built once and then updated, so that it keeps its focus and stays open. */
export function messageRow({ speaker, preview, score }: MessageView, togglePin: () => void): Row {
  const fate = element('span', 'fate');
  const size = element('span', 'size');
  const reason = element('span', 'reason');
  const detail = element('div', 'detail');
  const pin = element('button', 'pin', 'Pin');
  const summary = element(
    'summary',
    '',
    element(
      'span',
      'headline',
      element('span', 'number', `m${score.message}`),
      element('span', 'speaker', speaker),
      element('span', 'preview', preview),
    ),
    element('span', 'verdict', fate, size, reason, element('span', 'salience', `salience ${score.score.toFixed(2)}`)),
  );
  const details = element('details', '', summary, detail);
  const node = element('li', 'message', details, pin);
  let shown = '';

  async function fillDetail(): Promise<void> {
    if (!details.open) return;
    const { original, sent } = await remote('detail', score.message);
    const signals = (['recency', 'relevance', 'utility', 'redundancy'] as const).map(
      (name) => `${name} ${score[name].toFixed(2)}`,
    );
    detail.replaceChildren(
      element('p', 'muted', `${fate.textContent}: ${reason.textContent}`),
      element('p', 'muted', `Salience at the last request: ${signals.join(', ')}`),
      ...(sent === undefined ? [] : textBlock('Sent', sent)),
      ...textBlock('Original', original),
    );
  }

  pin.ariaLabel = `Pin message ${score.message}`;
  pin.addEventListener('click', togglePin);
  details.addEventListener('toggle', fillDetail);

  function show(outcome: Outcome, isPinned: boolean): void {
    const state = JSON.stringify([outcome, isPinned]);
    if (state === shown) return;
    shown = state;
    const protection = isPinned ? 'retain' : score.protection;
    node.dataset.fate = outcome.fate;
    fate.textContent = FATES[outcome.fate];
    const own =
      outcome.fate === 'shortened'
        ? `${whole(outcome.tokensBefore)} → ${whole(outcome.tokensAfter)}`
        : plural(outcome.tokensBefore, 'token');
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
