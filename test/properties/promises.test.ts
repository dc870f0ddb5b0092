import { describe, it } from 'vitest';
import { FORMATS } from '../support/conversation.ts';
import { holds } from './holds.ts';
import * as laws from './laws/one-call.ts';

describe.each(FORMATS)('generated %s conversations', (format) => {
  it('are accepted by the provider to begin with', () => holds(laws.generatesValidRequests, format, 10));
  it('stay valid, faithful and honestly reported at any budget', () => holds(laws.keepsPromises, format, 30));
  it('lose nothing without a budget', () => holds(laws.losesNothingWithoutBudget, format, 6));
  it('fit whenever what is protected leaves room', () => holds(laws.fitsAboveTheFloor, format, 6));
  it('lose nothing unseen while something seen could yield', () => holds(laws.sparesUnseenResults, format, 6));
  it('keep every request until requests fill half the budget', () => holds(laws.keepsRequestsUnlessCrowded, format, 6));
  it('keep the task in progress', () => holds(laws.keepsTheTaskInProgress, format, 8));
  it('fit whenever a smaller budget gives a request that would', () => holds(laws.findsAFitThatExists, format, 5));
  it('come out the same when compacted twice, fitting or not', () => holds(laws.twiceEqualsOnce, format, 15));
  it('keep the same promises under reduce', () => holds(laws.reduceKeepsPromises, format, 8));
  it('keep them with passes disabled, which then do not run', () => holds(laws.leavesDisabledPassesOut, format, 6));
  it('keep them with a tool pinned, whose calls all stay', () => holds(laws.keepsPinnedTools, format, 4));
  it('stay valid when old notices go', () => holds(laws.staysValidWithNotices, format, 6));
  it('keep them under any tuning', () => holds(laws.keepsPromisesWhenTuned, format, 6));
});
