// What must hold from one request of a conversation to the next.
import { clearCache } from '../../../src/fold/cache.ts';
import { compact, countRequest, reduce } from '../../../src/index.ts';
import { brokenPromises } from '../../support/promises.ts';
import { violations } from '../../support/validate.ts';
import { canonical, deepFreeze, messagesOf, readByProvider, requestsOf, withMessages } from '../../support/wire.ts';
import { cold, json, withoutPins } from './case.ts';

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
