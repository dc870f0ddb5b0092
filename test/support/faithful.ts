// Whether a compacted request is true to the history that it came from. Each function returns what is wrong.
import { recall } from '../../src/index.ts';
import { distanceIn, GAP, isMarkerLine, referenceIn, splitAdditions, splitLedger } from './markers.ts';
import { separate } from './separate.ts';
import { canonical, messagesOf, ofKind, read, readByProvider, resultsOf } from './wire.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with one.
const COLOUR = /\x1b\[[\d;]*m/g;
const onScreen = (line) => line.replace(COLOUR, '').trimEnd().split('\r').at(-1);
const squeezed = (text) => text.replace(/\s+/g, '');

/** What a person reads in a text: no colour, redrawn progress, blank lines or runs of one line. */
function readable(text) {
  const lines = text.split('\n').map(onScreen).filter(Boolean);
  return lines.filter((line, i) => line !== lines[i - 1]);
}

/** The lines of `shown` that `original` lacks. The line after one that the original repeats may give the count. */
function foreignLines(shown, original) {
  const known = new Set(readable(original));
  const all = original.split('\n').map(onScreen);
  const repeated = all.filter((line, i) => line && line === all[i - 1]);
  const lines = readable(shown);
  return lines.filter((line, i) => {
    const isCount = /\d/.test(line) && repeated.some((each) => line.startsWith(each) || lines[i - 1] === each);
    return !known.has(line) && !isCount;
  });
}

/** Whether all that `original` says can be read in `shown`, in its order. */
export function saysTheSame(shown, original) {
  if (shown === original) return true;
  const lines = readable(original);
  let at = 0;
  for (const line of readable(shown)) if (at < lines.length && line.startsWith(lines[at])) at++;
  return at === lines.length && !foreignLines(shown, original).length;
}

function* excerptFaults(shown, original) {
  const body = shown.split('\n').slice(0, -1).join('\n');
  // JSON and huge lines are cut within a line, so there each piece has to be a piece of the original.
  const isPiecewise = /^[[{]/.test(original) || /characters? omitted/.test(body);
  const screen = original.replace(COLOUR, '');
  for (const line of foreignLines(body, original)) {
    const pieces = isPiecewise
      ? line.split(GAP).flatMap((piece) => piece.split(/[[\]{},]|\\n/))
      : [line.replace(GAP, '')];
    const isKnown = (piece) => !piece.trim() || (isPiecewise && screen.includes(piece.replace(/^["\s]+|["\s]+$/g, '')));
    if (!pieces.every(isKnown)) yield `a kept line is not exact: ${line.slice(0, 80)}`;
  }
}

export const recalled = (format, history, reference) => recall(history, reference, { format, maxTokens: 1e7 });

function* resultFaults(format, history, results) {
  for (const [at, { item, source }] of results.entries()) {
    const { own } = splitLedger(item.text);
    const distance = distanceIn(own);
    if (Boolean(item.error) !== Boolean(source.error)) yield 'a result lost or gained its error flag';
    if (saysTheSame(own, source.text)) continue;
    if (distance !== undefined) {
      const referent = results[at - distance];
      if (!referent || !saysTheSame(splitLedger(referent.item.text).own, source.text)) {
        yield 'a back-reference does not lead to its text';
      }
    } else if (!isMarkerLine(own.split('\n').at(-1)) || !referenceIn(own)) {
      yield 'a result was shortened without a marker';
    } else {
      yield* excerptFaults(own, source.text);
      const { text } = recalled(format, history, referenceIn(own));
      if (text !== source.text && !saysTheSame(text, source.text)) yield 'a reference does not recall its original';
    }
  }
}

const rawOf = (kind, message) => ofKind(kind, message).map(({ raw }) => canonical(raw));
const textsOf = (message) => ofKind('text', message).map(({ text }) => text);
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Generated text that is not the person's opens with a tag or a bracket. */
export const isPersonal = (text) => !/^[<[]/.test(text);

/** Whether a text is the original, or pieces of it with a marker that recalls the original. */
function isTrueTo(text, original, format, history) {
  const { own } = splitAdditions(original);
  if (text === own) return true;
  const reference = referenceIn(text);
  return (
    Boolean(reference) && recalled(format, history, reference).text === own && !excerptFaults(text, own).next().value
  );
}

function* messageFaults(message, source, format, history) {
  if (message.role !== source.role) yield 'a message changed its role';
  if (message.raw.x_trace !== source.raw.x_trace && !message.isJoined) yield 'an unknown field was lost';
  if (message.raw.phase !== source.raw.phase) yield 'an assistant message lost its phase';
  if (!same(rawOf('call', message), rawOf('call', source))) yield 'a call was edited';
  const unknowns = (each) => rawOf('opaque', each).filter((raw) => /hologram|compaction/.test(raw));
  if (!same(unknowns(message), unknowns(source))) yield 'an unknown block was lost';
  if (message.role === 'model') {
    const [said, before] = [textsOf(message), textsOf(source)];
    if (said.some((text) => !before.some((each) => squeezed(each).startsWith(squeezed(text))))) {
      yield 'assistant text is not the opening of the original';
    }
    if (message.items.some(({ signed }) => signed) && canonical(message.raw) !== canonical(source.raw)) {
      yield 'a signed message was edited';
    }
    return;
  }
  const isStandIn = (text) => isMarkerLine(text) && /(image|document)s? omitted/.test(text);
  const said = textsOf(message).filter((text) => !isStandIn(text));
  const isTrue = (text, original) => isTrueTo(text, original, format, history);
  const originals = textsOf(source);
  // A request that stood beside results can leave with its turn while the results stay, and the host's text by itself.
  const hasLeft = !said.some(isPersonal) && message.role === 'user' && (ofKind('result', source).length || said.length);
  const isLost = (original) =>
    !hasLeft && (isPersonal(original) || message.role === 'system') && !said.some((text) => isTrue(text, original));
  if (originals.some(isLost) || said.some((text) => !originals.some((original) => isTrue(text, original)))) {
    yield 'user or system text was reworded';
  }
  const stands = textsOf(message).length - said.length + ofKind('media', message).length;
  if (!hasLeft && stands !== ofKind('media', source).length) yield 'an attachment left without a marker';
}

export const isRequest = (message) => message?.role === 'user' && textsOf(message).some(isPersonal);
const isTextCall = (message) => textsOf(message).at(-1)?.endsWith('>');
/** Whether the host speaks after a reply, as with a scheduled check. */
const opensTurn = (messages, at) =>
  messages[at].role === 'user' &&
  messages[at - 1].role === 'model' &&
  !ofKind('call', messages[at - 1]).length &&
  !isTextCall(messages[at - 1]);

/** The model's words that answer the request in message `at`, if it gave any before the user spoke again. */
function answerTo(messages, at) {
  let next = at + 1;
  while (messages[next] && messages[next].role !== 'model') next++;
  while (messages[next] && !isRequest(messages[next]) && !opensTurn(messages, next)) next++;
  const last = messages.slice(0, next).findLastIndex((message) => message.role === 'model');
  const isReply =
    last > at &&
    !ofKind('call', messages[last]).length &&
    textsOf(messages[last]).length &&
    !isTextCall(messages[last]);
  return isReply ? last : undefined;
}

function* omissionFaults(format, history, before, { after, origins, notes }) {
  const kept = new Map(origins.map((origin, i) => [origin, after[i]]));
  const firstReply = before.findIndex(({ role }) => role === 'model');
  const live = before.findLastIndex(isRequest);
  const covered = notes.flatMap((note) => recalled(format, history, note).passages.map(({ message }) => message));
  if (notes.length && !covered.length) yield "the note's reference recalls nothing";
  for (const [at, source] of before.entries()) {
    const message = kept.get(at);
    if (source.role === 'system' && !message) {
      const kindOf = (each) => each.role + textsOf(each).join().replace(/\d+/g, '');
      const isSuperseded = before.slice(at + 1).some((later) => kindOf(later) === kindOf(source));
      if (!isSuperseded || !covered.includes(at)) yield 'a system message left';
    }
    if (isRequest(source) && !isRequest(message)) {
      if (at < firstReply || at === live) yield 'the first or the live request left';
      else if (!covered.includes(at)) yield 'a request left, and the note does not cover it';
    }
    const answer = isRequest(source) && isRequest(message) ? answerTo(before, at) : undefined;
    if (answer !== undefined && !kept.has(answer)) yield 'a request stayed without its answer';
    const isShortened =
      message?.role === 'model' && squeezed(textsOf(message).join()) !== squeezed(textsOf(source).join());
    if (isShortened && !covered.includes(at)) yield 'a reply was shortened, and the note does not cover it';
  }
  if (origins.at(-1) !== before.length - 1) yield 'the last message is no longer last';
}

/** `sources` gives, for each message of `body`, its index in `history`. */
export function infidelities(format, history, body, sources) {
  const before = read(format, history);
  if (sources.length !== messagesOf(body).length) return ['the sources do not match the messages'];
  const separated = separate(format, before, body, sources);
  const { after, origins } = separated;
  const faults = [...omissionFaults(format, history, before, separated)];
  const order = origins.filter((origin) => origin >= 0);
  if (order.some((origin, i) => origin <= order[i - 1])) faults.push('messages changed their order');
  const results = [];
  for (const [i, message] of after.entries()) {
    const source = before[origins[i]];
    if (!source) {
      // Notes that are a result of their own count when a back-reference counts back.
      results.push(...ofKind('result', message).map(() => ({ item: { text: '' }, source: { text: '' } })));
      continue;
    }
    faults.push(...messageFaults(message, source, format, history));
    const [shown, sent] = [ofKind('result', message), ofKind('result', source)];
    if (shown.length && shown.length !== sent.length) faults.push('only some results of a message left');
    else
      results.push(...shown.map((item, k) => ({ item, source: sent[k] })).filter(({ item }) => !item.raw.approvalId));
    // What the provider's own tools return counts as a result too, when a back-reference counts back.
    for (const { raw } of ofKind('opaque', message)) {
      if (raw.type?.endsWith('_tool_result')) results.push({ item: { text: '' }, source: { text: '' } });
    }
  }
  const visible = readByProvider(messagesOf(body));
  if ((JSON.stringify(visible).match(/did take place/g)?.length ?? 0) > 1) faults.push('there are two notes');
  const ledgers = resultsOf(format, visible).filter(({ text }) => splitLedger(text).ledger);
  if (ledgers.length > 1) faults.push('there are two ledgers');
  return [...new Set([...faults, ...resultFaults(format, history, results)])];
}
