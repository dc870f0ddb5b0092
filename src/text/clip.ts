/** The nearest offset at or before `offset` that is not inside a surrogate pair. */
export function boundary(text: string, offset: number): number {
  const code = text.charCodeAt(offset);
  return offset > 0 && code >= 0xdc00 && code <= 0xdfff ? offset - 1 : offset;
}

/** The text's first line, with an ellipsis wherever something of the text is left out. */
export function clipLine(text: string, length: number): string {
  const trimmed = text.trim();
  const feed = trimmed.search(/[\r\n]/);
  const end = boundary(trimmed, Math.min(feed < 0 ? trimmed.length : feed, length));
  return end === trimmed.length ? trimmed : `${trimmed.slice(0, end)}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A text on one line, with `⏎` for its line breaks and an ellipsis if it is longer than `length`. */
export function flatten(text: string, length: number): string {
  const line = text
    .slice(0, 4 * length)
    .split(/[\r\n]+/)
    .map((each) => each.trim())
    .filter(Boolean)
    .join(' ⏎ ');
  return line.length <= length && text.length <= 4 * length ? line : `${line.slice(0, boundary(line, length))}…`;
}
