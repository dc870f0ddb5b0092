// What must hold of every conversation. Each law takes a case and yields what it finds wrong.
import { clearCache } from '../../src/fold/cache.ts';
import { compact, countRequest, reduce } from '../../src/index.ts';
import { PASS_NAMES } from '../../src/report.ts';
import { times } from '../support/conversation.ts';
import { generate } from '../support/generate.ts';
import { brokenPromises } from '../support/promises.ts';
import { createRandom } from '../support/random.ts';
import { BindingProvider, violations } from '../support/validate.ts';
import {
  callsOf,
  canonical,
  deepFreeze,
  messagesOf,
  ofKind,
  read,
  readByProvider,
  requestsOf,
  resultsOf,
  withMessages,
} from '../support/wire.ts';

/** A frozen request, with a budget of `percent` of its size, one of the two counters, and at times pins. */
export function buildCase(format, { seed, steps, percent }, settings = {}) {
  const request = deepFreeze(generate(format, seed, { steps, ...settings }));
  const random = createRandom(seed + 7);
  const options = { format, ...(random.chance(0.5) && { counter: 'o200k' }) };
  // A bare array names no model, and without one the first signed block would change what is assumed of it.
  if (Array.isArray(request) && format === 'anthropic') options.model = 'claude-sonnet-4-5';
  options.budget = Math.ceil((countRequest(request, options).total * percent ** 1.5) / 1000);
  if (random.chance(0.25)) options.pins = times(2, () => random.int(0, messagesOf(request).length - 1));
  return { format, request, options, random };
}

const json = JSON.stringify;
const withoutPins = ({ pins: _, ...options }) => options;
const cold = (request, options) => {
  clearCache();
  return compact(request, options);
};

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

/** The cache marker that a client puts on the last block of each request. */
function withMovingMarker(format, request) {
  const list = messagesOf(request);
  const { content } = list.at(-1);
  if (format !== 'anthropic') return request;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const marked = blocks.with(-1, { cache_control: { type: 'ephemeral' }, ...blocks.at(-1) });
  return withMessages(request, list.with(-1, { ...list.at(-1), content: marked }));
}

export function* extendsExceptAtCuts({ format, request, options }) {
  let previous = [];
  for (const each of requestsOf(request)) {
    const sent = withMovingMarker(format, each);
    const { body, report } = cold(sent, options);
    const list = readByProvider(messagesOf(body)).map(canonical);
    if (list[0].includes('"type":"compaction"') && list[0] !== previous[0]) previous = [];
    const isCut = report.cuts.at(-1) === messagesOf(each).length;
    if (!isCut && previous.some((message, i) => message !== list[i])) yield 'a request changed what was sent before';
    if (format === 'anthropic' && !json(messagesOf(body).at(-1)).includes('cache_control')) yield 'the marker is lost';
    yield* violations(format, body);
    previous = list;
  }
}

export function* survivesFeedback({ format, request, options: all }) {
  const options = withoutPins(all);
  let [list, origins, seen] = [[], [], 0];
  for (const history of requestsOf(request)) {
    const fresh = messagesOf(history).slice(seen);
    const input = deepFreeze(withMessages(request, [...list, ...fresh]));
    origins = [...origins, ...fresh.map((_, i) => seen + i)];
    const outcome = compact(input, options);
    const broken = brokenPromises(format, input, options, outcome, { history, origins });
    if (broken.length) return yield* broken;
    if (countRequest(input, options).total <= options.budget && outcome.report.edits.some((edit) => !edit.lossless)) {
      yield 'a request that fitted lost text';
    }
    origins = outcome.report.sources.map((source) => origins[source] ?? -1);
    [list, seen] = [messagesOf(outcome.body), seen + fresh.length];
  }
}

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

export function* cacheChangesNothing({ request, options, random }) {
  const requests = requestsOf(request);
  const reworded = (body) => JSON.parse(json(body).replace(/ (queue|worker|lease) /, ' other '));
  const calls = requests.flatMap((each) => [
    [each, options],
    ...(random.chance(0.4)
      ? [
          random.pick([
            [reworded(each), options],
            [random.pick(requests), options],
            [each, options],
            [each, { ...options, budget: Math.ceil(options.budget / 2) }],
            [each, { ...options, pins: [random.int(0, 6)] }],
            [each, { ...options, counter: options.counter ? undefined : 'o200k' }],
            [each, { ...options, model: 'claude-opus-5-5' }],
            [withMessages(each, messagesOf(each).slice(0, Math.max(1, messagesOf(each).length - 1))), options],
          ]),
        ]
      : []),
  ]);
  clearCache();
  // Written only at the end, so that a later call that changes an earlier result is caught too.
  const warm = calls.map((call) => compact(...call));
  if (calls.some((call, i) => json(cold(...call)) !== json(warm[i]))) yield 'the cache changed the output';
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

export function* recompactsToLess({ format, request, options: all, random }) {
  const options = withoutPins(all);
  const first = random.pick([compact, compact, reduce])(
    request,
    random.chance(0.3) ? { ...options, budget: undefined } : options,
  );
  const tighter = { ...options, budget: Math.ceil((first.report.tokensAfter * random.int(20, 95)) / 100) };
  const from = { history: request, origins: first.report.sources };
  yield* brokenPromises(format, first.body, tighter, compact(first.body, tighter), from);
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
