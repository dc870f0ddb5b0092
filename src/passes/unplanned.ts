// What the plan does not keep, leaves. The report names one of three passes for it, and gives the reason.
import { type Block, type Cause, isAside, isRequest, type Span } from '../history/block.ts';
import { removals } from '../history/changes.ts';
import { changesForBlocks, type Decisions, type Pass } from './pass.ts';

const exchange = (reason: string): Cause => ({ pass: 'whole-exchanges', reason, lossless: false });
const turn = (reason: string): Cause => ({ pass: 'old-turns', reason, lossless: false });
const host = (reason: string): Cause => ({ pass: 'host-text', reason, lossless: false });

const CALL = exchange('an old call leaves with its result');
const RESULT = exchange('an old result leaves with its call');
const REMARK = exchange('what the model said or thought leaves with the old call beside it');
const REQUEST = turn('an old request leaves with its answer');
const ANSWER = turn('an old answer leaves with its request');
const HOST_TEXT = host('old text that the host added');
const SYSTEM_TEXT = host('an old one of the system messages that come with every step');

function causeFor(block: Block, span: Span, plan: Decisions, removesExchanges: boolean): Cause | undefined {
  if (plan.requests.has(block)) return undefined;
  if (isRequest(block, span)) return block.voice === 'person' ? REQUEST : HOST_TEXT;
  if (plan.spans.has(span)) return undefined;
  if (span.unit.kind === 'system') return SYSTEM_TEXT;
  if (span.unit.kind !== 'exchange' || !removesExchanges) return ANSWER;
  if (block.voice === 'host' && isAside(block, span)) return HOST_TEXT;
  return block.part.kind === 'call' ? CALL : block.fromModel ? REMARK : RESULT;
}

/** Removes the exchanges, turns and host's text that the plan leaves out. The plan heeds which of those are disabled. */
export const unplanned: Pass = (spans, { plan, context }) =>
  changesForBlocks(spans, (block, span) => {
    const cause = causeFor(block, span, plan, context.runs('whole-exchanges'));
    return cause && removals(span, [block], cause.pass === 'host-text' && !context.runs('host-text') ? REQUEST : cause);
  });
