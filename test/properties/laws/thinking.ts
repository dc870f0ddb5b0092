import { compact } from '../../../src/index.ts';
import { brokenPromises } from '../../support/promises.ts';
import { BindingProvider, violations } from '../../support/validate.ts';
import { canonical, messagesOf, ofKind, read, requestsOf, withMessages } from '../../support/wire.ts';
import { withoutPins } from './case.ts';

/** Plays a conversation against a provider that binds thinking. Requests of up to `joined` messages go uncompacted. */
function* playBound({ format, request }, options, joined = 0) {
  const provider = new BindingProvider();
  const all = read(format, request);
  let newest = [];
  for (const history of requestsOf(request)) {
    const count = messagesOf(history).length;
    const outcome = count <= joined ? undefined : compact(history, options);
    const body = outcome?.body ?? history;
    if (provider.unbound(body).length) return yield 'thinking stands behind a changed prefix';
    if (outcome) yield* brokenPromises(format, history, options, outcome);
    const mayLose = outcome?.report.cuts.length && (!options.everyRequest || outcome.report.cuts.at(-1) === count);
    const kept = messagesOf(body).map(canonical);
    if (!mayLose && newest.some((message) => !kept.includes(canonical(message)))) yield 'valid thinking was removed';
    const end = all.findIndex(({ role }, at) => at >= count && role !== 'model');
    newest = messagesOf(request).slice(count, end < 0 ? undefined : end);
    provider.answer(body, newest);
  }
}

export const bindsOnEveryRequest = (each) => playBound(each, { ...each.options, everyRequest: true });

/** Without `everyRequest` nothing is known of what was sent before, so compaction may begin at any request. */
export function bindsOnBareCalls(each) {
  return playBound(each, each.options, messagesOf(each.random.pick(requestsOf(each.request))).length - 1);
}

export function bindsAfterJoining(each) {
  const since = messagesOf(each.random.pick(requestsOf(each.request))).length;
  return playBound(each, { ...each.options, everyRequest: true, since }, since);
}

export function* keepsOpenRoundThinking({ format, request, options }) {
  const { body, report } = compact(request, options);
  const before = read(format, request);
  const last = before.findLastIndex(({ role }) => role === 'model');
  if (last < 0 || !ofKind('call', before[last]).length) return;
  const opensSigned = (messages) => {
    const request = messages.findLastIndex((message) => message.role === 'user' && !ofKind('result', message).length);
    return messages.find(({ role }, at) => at > request && role === 'model')?.items.some(({ signed }) => signed);
  };
  // Older Claude models demand this of a round. It gives way only if the budget cannot hold that step.
  const isRoomy = format === 'anthropic' && options.budget - report.tokensAfter > 1000;
  if (isRoomy && opensSigned(before) && !opensSigned(read(format, body)))
    yield 'the round no longer opens with thinking';
  for (let at = last; before[at]?.role === 'model'; at--) {
    const isSigned = before[at].items.some(({ signed }) => signed);
    if (isSigned && messagesOf(body)[report.sources.indexOf(at)] !== before[at].raw)
      yield 'the open step lost its thinking';
  }
}

export function* bindsWhenFedBack({ format, request, options: all, random }) {
  const options = { ...withoutPins(all), everyRequest: random.chance(0.5) };
  const provider = new BindingProvider();
  let [list, seen] = [[], 0];
  for (const history of requestsOf(request)) {
    const fresh = messagesOf(history).slice(seen);
    const replied = read(format, fresh).findIndex(({ role }) => role !== 'model');
    provider.answer(list, replied < 0 ? fresh : fresh.slice(0, replied));
    const { body } = compact(withMessages(request, [...list, ...fresh]), options);
    if (provider.unbound(body).length) return yield 'thinking stands behind a changed prefix';
    yield* violations(format, body);
    [list, seen] = [messagesOf(body), seen + fresh.length];
  }
}
