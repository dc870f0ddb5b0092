// The promises that hold of any one call, whatever was asked of it. Each function returns those that are broken.
import { compact, countRequest } from '../../src/index.ts';
import { infidelities, saysTheSame } from './faithful.ts';
import { distanceIn, splitLedger } from './markers.ts';
import { separate } from './separate.ts';
import { violations } from './validate.ts';
import { canonical, deepFreeze, messagesOf, ofKind, read, readByProvider, withMessages } from './wire.ts';

function* reportFaults(request, options, { body, report }) {
  const { fits, floor, edits, tokensBefore, tokensAfter } = report;
  const count = (each) => countRequest(each, options).total;
  if (count(request) !== tokensBefore) yield 'tokensBefore is not the count of the request';
  if (count(body) !== tokensAfter) yield 'tokensAfter is not the count of the result';
  if (edits.reduce((sum, edit) => sum + edit.tokensSaved, 0) !== tokensBefore - tokensAfter) {
    yield 'the edits do not sum to the saving';
  }
  if (tokensAfter > tokensBefore) yield 'the request grew';
  if (fits !== tokensAfter <= (options.budget ?? Number.POSITIVE_INFINITY)) yield '`fits` is wrong';
  if (fits ? floor : !(floor?.tokens > options.budget && floor.cause)) yield 'the floor is wrong';
  if ((body === request) !== !edits.length) yield 'the same object is not returned exactly when nothing was done';
  if (canonical(withMessages(body, [])) !== canonical(withMessages(request, []))) yield 'the head changed';
  for (const { pass } of edits) if (options.disable?.includes(pass)) yield `${pass} ran, though it is disabled`;

  const edited = new Set(edits.map(({ message }) => message));
  const [before, after] = [messagesOf(request), messagesOf(body)];
  for (const [at, message] of before.entries()) {
    const kept = after[report.sources.indexOf(at)];
    if (kept !== message && !edited.has(at) && canonical(kept) !== canonical(message)) yield 'an edit is not listed';
  }
}

function* protectionFaults(format, request, { pins = [] }, { body, report }) {
  const before = read(format, request);
  const { after, origins } = separate(format, before, body, report.sources);
  const keptOf = (at) => after[origins.indexOf(at)];
  for (const at of pins.filter((pin) => pin < before.length)) {
    const isThinking = ({ kind }) => report.bindsThinking && kind === 'thinking';
    const lasting = (message) =>
      canonical(message?.items.filter((item) => !isThinking(item)).map(({ raw }) => raw) ?? []);
    if (lasting(keptOf(at)) !== lasting(before[at])) yield 'a pinned message changed';
  }
  const lossy = new Set(report.edits.filter((edit) => !edit.lossless).map(({ message }) => message));
  const lastResort = new Set(report.edits.filter(({ pass }) => pass === 'last-resort').map(({ message }) => message));
  const lastModel = before.findLastIndex(({ role }) => role === 'model');
  for (const [at, message] of before.entries()) {
    const shown = keptOf(at) ? ofKind('result', keptOf(at)) : [];
    for (const [k, { text }] of ofKind('result', message).entries()) {
      // Notes that were a result of their own have no text of a tool to lose.
      if (!splitLedger(text).own && splitLedger(text).note) continue;
      const [own, was] = [shown[k] && splitLedger(shown[k].text).own, splitLedger(text).own];
      const isRepeat = own !== undefined && (distanceIn(own) !== undefined || distanceIn(was) !== undefined);
      if (isRepeat || (own !== undefined && saysTheSame(own, was))) continue;
      if (!lossy.has(at)) yield 'an edit that lost text is called lossless';
      if (at > lastModel && !lastResort.has(at)) yield 'an unseen result was cut, and not as the last resort';
    }
  }
}

/**
 * The ways in which roles can alternate. Providers with blocks count every message, and chat templates only the user's
 * messages and the replies.
 */
function* alternations(format, body) {
  const messages = read(format, readByProvider(messagesOf(body))).filter(({ role }) => role !== 'system');
  const isUsers = ({ raw }) => (raw.role ?? raw.type) === 'user' || raw.type === 'human';
  const followsOwn = (list) => list.some((message, i) => i > 0 && isUsers(message) && list[i - 1].role === 'user');
  if (followsOwn(messages)) yield 'a user message follows another, or a tool message';
  const spoken = messages.filter(
    (message) => isUsers(message) || (message.role === 'model' && !ofKind('call', message).length),
  );
  if (format === 'openai-chat' && followsOwn(spoken)) yield 'a chat template would refuse the order of roles';
}

/** `history` and `origins` say what `request` came from, when it is earlier output with new messages. */
export function brokenPromises(format, request, options, outcome, { history = request, origins } = {}) {
  const { body, report } = outcome;
  const rulesBroken = (each) => [...violations(format, each), ...alternations(format, each)];
  const known = rulesBroken(request);
  const sources = report.sources.map((source) => (source < 0 || !origins ? source : origins[source]));
  return [
    ...new Set([
      ...rulesBroken(body).filter((rule) => !known.includes(rule)),
      ...reportFaults(request, options, outcome),
      ...protectionFaults(format, request, options, outcome),
      ...infidelities(format, history, body, sources),
    ]),
  ];
}

/** Compacts a frozen request, and throws if a promise is broken. */
export function checked(format, request, options = {}, run = compact) {
  const outcome = run(deepFreeze(request), { format, ...options });
  const broken = brokenPromises(format, request, { format, ...options }, outcome);
  if (broken.length) throw new Error(`${format}, ${JSON.stringify(options)}: ${broken.join('; ')}`);
  return outcome;
}

/** `checked` at budgets from far too small to just enough, the smallest first. */
export function sweep(format, request, options = {}) {
  const { total } = countRequest(request, { format, ...options });
  const shares = [0.01, 0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 0.97, 1];
  return shares.map((share) => checked(format, request, { ...options, budget: Math.ceil(total * share) }));
}
