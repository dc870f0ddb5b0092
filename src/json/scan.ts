// Finds where the tokens of a JSON text end. Strings, which are most of a conversation, are crossed with `indexOf`.

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const OPEN_ARRAY = 0x5b;
export const OPEN_OBJECT = 0x7b;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

export const opens = (code: number): boolean => code === OPEN_ARRAY || code === OPEN_OBJECT;
export const closes = (code: number): boolean => code === 0x5d || code === 0x7d;

export function skipSpace(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= SPACE) at++;
  return at;
}

/** The position after the string that opens at `start`, or the end of the text if it is never closed. */
export function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  return text.length;
}

/** The position after the value at `start`, in valid JSON. */
export function valueEnd(text: string, start: number): number {
  const first = text.charCodeAt(start);
  if (first === QUOTE) return stringEnd(text, start);
  let at = start + 1;
  if (!opens(first)) {
    const continues = (code: number): boolean => code > SPACE && code !== COMMA && !closes(code);
    while (continues(text.charCodeAt(at))) at++;
    return at;
  }
  for (let depth = 1; depth > 0; ) {
    const code = text.charCodeAt(at);
    if (opens(code)) depth++;
    else if (closes(code)) depth--;
    at = code === QUOTE ? stringEnd(text, at) : at + 1;
  }
  return at;
}

/**
 * Visits each member of the object or array at `start`, in valid JSON, and returns the position after it. `visit` gets
 * the key as written, quotes included (empty in an array), and where the value starts. It returns where that ends.
 */
export function eachMember(text: string, start: number, visit: (literal: string, at: number) => number): number {
  const hasKeys = text.charCodeAt(start) === OPEN_OBJECT;
  let at = skipSpace(text, start + 1);
  while (!closes(text.charCodeAt(at))) {
    let literal = '';
    if (hasKeys) {
      literal = text.slice(at, stringEnd(text, at));
      at = skipSpace(text, skipSpace(text, at + literal.length) + 1);
    }
    at = skipSpace(text, visit(literal, at));
    if (text.charCodeAt(at) === COMMA) at = skipSpace(text, at + 1);
  }
  return at + 1;
}

export const keyOf = (literal: string): string => (literal.includes('\\') ? JSON.parse(literal) : literal.slice(1, -1));
