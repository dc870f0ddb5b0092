import { compact, countRequest, reduce } from '../../../src/index.ts';
import { PASS_NAMES } from '../../../src/report.ts';
import { times } from '../../support/conversation.ts';
import { isRequest } from '../../support/faithful.ts';
import { isMarkerLine } from '../../support/markers.ts';
import { brokenPromises } from '../../support/promises.ts';
import { separate } from '../../support/separate.ts';
import { violations } from '../../support/validate.ts';
import { callsOf, messagesOf, ofKind, read, requestsOf, resultsOf, saidBy, withMessages } from '../../support/wire.ts';
import { cold, json, withoutPins } from './case.ts';

export function* generatesValidRequests({ format, request }) {
  for (const each of requestsOf(request)) yield* violations(format, each);
}

export function* keepsPromises({ format, request, options }) {
  yield* brokenPromises(format, request, options, compact(request, options));
}

export function* losesNothingWithoutBudget({ format, request, options: { budget: _, ...options } }) {
  const outcome = compact(request, options);
  yield* brokenPromises(format, request, options, outcome);
  if (outcome.report.edits.some((edit) => !edit.lossless)) yield 'a lossy edit without a budget';
}

export function* reduceKeepsPromises({ format, request, options: { budget: _, ...options } }) {
  const outcome = reduce(request, options);
  yield* brokenPromises(format, request, options, outcome);
  if (options.pins) return;
  if (json(reduce(outcome.body, options).body) !== json(outcome.body)) yield 'reducing twice differs';
}

export function* leavesDisabledPassesOut({ format, request, options, random }) {
  const chosen = { ...options, disable: times(random.int(1, 3), () => random.pick(PASS_NAMES)) };
  yield* brokenPromises(format, request, chosen, compact(request, chosen));
  yield* brokenPromises(format, request, chosen, reduce(request, chosen));
}

export function* enginesAgree({ request, options }) {
  const [wasm, js] = ['wasm', 'js'].map((engine) => cold(request, { ...options, engine }));
  if (wasm.report.engine !== 'wasm' || js.report.engine !== 'js') yield 'the wrong engine ran';
  if (json(wasm) !== json({ ...js, report: { ...js.report, engine: 'wasm' } })) yield 'the engines differ';
}

export function* twiceEqualsOnce({ request, options }) {
  const { body, report } = compact(request, options);
  const pins = options.pins?.map((pin) => report.sources.indexOf(pin)).filter((pin) => pin >= 0);
  const again = compact(body, { ...options, pins });
  if (again.body !== body) yield `compacting twice differs, when it ${report.fits ? 'fits' : 'does not fit'}`;
}

export function* keepsPromisesWhenTuned({ format, request, options, random }) {
  const tuned = {
    ...options,
    keep: random.pick([0.05, 0.5, 0.95]),
    ledgerShare: random.pick([0, 0.3, 0.9]),
    recent: random.pick([1, 2, 50]),
    halfLife: random.pick([0.1, 1e6]),
    since: random.pick([0, 5, 1000]),
    weights: { recency: random.pick([0, 100]), utility: random.pick([0, 100]) },
    ...(random.chance(0.3) && { counter: (text) => text.length / 3 }),
  };
  yield* brokenPromises(format, request, tuned, compact(request, tuned));
}

/** All but the results could stay, and each result could keep a line, so there is no reason not to fit. */
export function* fitsAboveTheFloor({ format, request, options: all, random }) {
  const options = withoutPins(all);
  const { total, breakdown } = countRequest(request, options);
  const budget = total - breakdown.results + 80 * resultsOf(format, request).length + random.int(150, 1000);
  if (!compact(request, { ...options, budget }).report.fits) yield 'it does not fit, though it could';
}

/** Generated speech opens with its number, so these kinds of notice match about half of it, the task included. */
export function* staysValidWithNotices({ format, request, options: all }) {
  const options = { ...all, notices: ['(1', '(2', '(0', 'yes'] };
  for (const { body, report } of [compact(request, options), reduce(request, options)]) {
    yield* violations(format, body);
    if (countRequest(body, options).total !== report.tokensAfter) yield 'tokensAfter is not the count of the result';
  }
}

export function* keepsPinnedTools({ format, request, options: all }) {
  const options = { ...all, pinTools: ['grep'] };
  const outcome = compact(request, options);
  const searches = (body) => callsOf(format, body).filter(({ raw }) => json(raw).includes('"grep"')).length;
  yield* brokenPromises(format, request, options, outcome);
  if (searches(outcome.body) !== searches(request)) yield 'a pinned call left';
}

/** Shortening the results that have been seen would be enough, so the new ones have no reason to be cut. */
export function* sparesUnseenResults({ format, request, options: all }) {
  const options = withoutPins(all);
  const seen = read(format, request).findLastIndex(({ role }) => role === 'model') + 1;
  const { total } = countRequest(request, options);
  const { results } = countRequest(withMessages(request, messagesOf(request).slice(0, seen)), options).breakdown;
  const budget = total - results + 80 * resultsOf(format, request).length + 150;
  const { edits } = compact(request, { ...options, budget }).report;
  if (edits.some(({ message, lossless }) => message >= seen && !lossless)) yield 'something unseen was cut needlessly';
}

export function* keepsRequestsUnlessCrowded({ format, request, options }) {
  const all = withoutPins(options);
  const messages = read(format, request);
  const { system, tools, user, media, other } = countRequest(request, all).breakdown;
  const requests = messages.flatMap((message) => (message.role === 'user' ? ofKind('text', message) : []));
  const budget = 2 * (system + tools + user + media + other + 50 * requests.length);
  const kept = saidBy('user', format, compact(request, { ...all, budget }).body).filter((text) => !isMarkerLine(text));
  if (kept.length !== requests.length) yield 'a request left, though requests fill under half the budget';
}

/** The task in progress began with the last request that came after a reply. */
export function* keepsTheTaskInProgress({ format, request, options }) {
  const before = read(format, request);
  const followsReply = (at) => {
    const last = before.slice(0, at).findLast(({ role }) => role !== 'system');
    return !last || (last.role === 'model' && !ofKind('call', last).length);
  };
  const task = before.findLastIndex((message, at) => isRequest(message) && followsReply(at));
  const { body, report } = compact(request, options);
  const { after, origins } = separate(format, before, body, report.sources);
  if (!isRequest(after[origins.indexOf(task)])) yield 'the task in progress left';
}

/** Whatever size the smallest budget reaches, a budget of that size can reach too. */
export function* findsAFitThatExists({ request, options, random }) {
  const sizes = [0.05, 0.3, 1].map((share) =>
    compact(request, { ...options, budget: Math.ceil(share * options.budget) }),
  );
  const least = Math.min(...sizes.map(({ report }) => report.tokensAfter));
  for (const more of [0, random.int(1, 400)]) {
    if (!compact(request, { ...options, budget: least + more }).report.fits)
      yield 'a smaller budget gives a request that would fit';
  }
}
