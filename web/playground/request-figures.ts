// The figures of the last request: its tokens, where they go, and why it does not fit.
import { breakdownRows, plural, whole } from '../../src/replay/wording.ts';
import { byId } from '../dom.ts';
import { showAlert } from './alerts.ts';
import { meterRow } from './meters.ts';
import type { Result } from './protocol.ts';

export function showResult({ report, before, after }: Result): void {
  byId('after').textContent = whole(report.tokensAfter);
  byId('before').textContent = `of ${plural(report.tokensBefore, 'token')}`;
  byId('counting').textContent = report.exact ? 'Exact counts' : 'Estimated for this model';
  showAlert('floor', report.floor && `The last request does not fit: ${report.floor.message}.`);
  const most = Math.max(...Object.values(before), ...Object.values(after));
  byId('breakdown').replaceChildren(
    ...breakdownRows(before, after).map(([label, from, to]) =>
      meterRow(label, [from / most, to / most], whole(from), whole(to)),
    ),
  );
}
