// Takes a compacted request apart again: joined messages are split, and text that compaction added is set aside.
import { isMarkerLine, noteReferencesIn, splitAdditions } from './markers.ts';
import { canonical, read } from './wire.ts';

function withoutAdditions(message) {
  if (message.role !== 'user') return message;
  const items = message.items.flatMap((item) => {
    if (item.kind !== 'text') return item;
    const { own, added } = splitAdditions(item.text);
    return !added ? item : own ? { ...item, text: own, raw: { ...item.raw, text: own } } : [];
  });
  return { ...message, items };
}

/** Whether an item is the given one of the history, or a marked stand-in for it. */
function standsFor(item, source) {
  if (item.kind !== 'text')
    return item.kind === source.kind && (item.kind === 'result' || canonical(item.raw) === canonical(source.raw));
  if (isMarkerLine(item.text)) return source.kind === 'media' || !/(image|document)s? omitted/.test(item.text);
  const isShortened = isMarkerLine(item.text.split('\n').at(-1));
  return (
    source.kind === 'text' &&
    (isShortened ? source.text.slice(0, 6) === item.text.slice(0, 6) : source.text === item.text)
  );
}

/** The messages of `body` with the index in `before` of each, and the references of its notes. */
export function separate(format, before, body, origins) {
  const sent = read(format, body);
  const notes = sent.flatMap(({ items }) => items.flatMap(({ text }) => noteReferencesIn(text)));
  const pieces = sent.map(withoutAdditions).flatMap((message, i) => {
    const first = { origin: origins[i], message: { ...message, items: [] } };
    if (message.role !== 'user' || !before[origins[i]]) return { origin: origins[i], message };
    const slots = before
      .slice(origins[i], origins[i + 1])
      .flatMap(({ role, items }, offset) =>
        role === 'user'
          ? items.flatMap((source) =>
              offset && source.kind === 'result' ? [] : { source, origin: origins[i] + offset },
            )
          : [],
      );
    const found = [first];
    let next = 0;
    for (const item of message.items) {
      const at = slots.findIndex(({ source }, k) => k >= next && standsFor(item, source));
      if (at >= 0) next = at + 1;
      const origin = slots[at]?.origin ?? found.at(-1).origin;
      if (origin !== found.at(-1).origin) found.push({ origin, message: { ...message, items: [], isJoined: true } });
      found.at(-1).message.items.push(item);
    }
    if (found.length > 1) first.message.isJoined = true;
    return found;
  });
  return { after: pieces.map(({ message }) => message), origins: pieces.map(({ origin }) => origin), notes };
}
