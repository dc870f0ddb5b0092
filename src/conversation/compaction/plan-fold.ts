import type { Json } from '../../formats/format.ts';
import type { PassName, Report } from '../../report.ts';
import type { Entry } from '../log/events.ts';
import { bodyOf, loadBase } from '../view.ts';
import { coreOptions, type Job, type Plan, pinnedPositions, type Snapshot } from './job.ts';

/**
 * Plans the stateless fold as a compaction. Its result is stored, and not worked out again on each read, so that the
 * view stays byte for byte the same across changes of options and releases.
 */
export async function planFold(
  job: Job,
  { state, view, tokens }: Snapshot,
  budget: number,
  disable: PassName[],
): Promise<{ plan: Plan; report: Report; size: number }> {
  const base = await loadBase(job.log, state, view);
  const pins = pinnedPositions(job, state, base);
  // No earlier cut needs replaying, so one cut is made, with the whole view in sight.
  const options = { ...coreOptions(job, base), budget, pins, disable, since: base.messages.length };
  const { body, report } = job.api.compact(bodyOf(base), options);
  const entries = (body[base.listKey] as Json[]).map((message, position): Entry => {
    const source = base.messages[report.sources[position]];
    if (source?.raw === message) return source.entry;
    return source && source.index >= 0 ? { message, index: source.index } : { message };
  });
  const end = state.length;
  const summary = base.replacement?.summary;
  const replacement = {
    end,
    budget: job.budget,
    tokensBefore: tokens,
    tokensAfter: report.tokensAfter,
    summary,
    entries,
  };
  return {
    report,
    size: base.size,
    plan: { method: 'fold', state, end, base: base.seq, produce: async () => replacement },
  };
}
