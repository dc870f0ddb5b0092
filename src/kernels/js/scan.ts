// One pass over a text that finds its lines, its words and its names. Offsets are UTF-16 offsets into the text, and
// hashes are 30 bits wide, so that they stay small integers as Map keys.

export interface Scan {
  /** For each line, the hash of its content: the line without number gutter and outer white space. 0 when blank. */
  readonly lines: Int32Array;
  /** For each line, where it starts after its gutter, and where its content ends. */
  readonly lineSpans: Int32Array;
  /** For each distinct word, its hash and its count. Case is folded, and CJK text gives overlapping pairs. */
  readonly words: Int32Array;
  /** For each distinct name, its hash and the start and end of its first use. */
  readonly names: Int32Array;
}

const OTHER = 0;
const LOWER = 1;
const UPPER = 2;
const DIGIT = 3;
const UNDERSCORE = 4;
const JOINER = 5;
const CLASSES = new Uint8Array(128).fill(LOWER, 97, 123).fill(UPPER, 65, 91).fill(DIGIT, 48, 58);
CLASSES[95] = UNDERSCORE;
CLASSES[45] = CLASSES[46] = JOINER;

const SEED = 0x811c9dc5 | 0;
const PRIME = 0x01000193;
const MIN_WORD = 3;
const MIN_NAME = 4;
const MAX_NAME = 120;

const finish = (hash: number): number => (hash ^ (hash >>> 15)) & 0x3fffffff || 1;
const isSpace = (code: number): boolean => code === 32 || code === 9 || code === 13;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isAlphabetic = (code: number): boolean => code >= 0xc0 && code < 0x2000;
const isIdeographic = (code: number): boolean => (code >= 0x3040 && code < 0xd7b0) || (code >= 0xf900 && code < 0xfb00);

/** Skips a line number as file viewers print it: `12→`, `12│`, `12|`, `12` and a tab, or `12:` before no digit. */
function afterGutter(text: string, start: number, end: number): number {
  let at = start;
  while (at < end && text.charCodeAt(at) === 32) at++;
  const digits = at;
  while (at < end && isDigit(text.charCodeAt(at))) at++;
  if (at === digits || at === end || at - digits > 7) return start;
  const code = text.charCodeAt(at);
  const isBar = code === 9 || code === 0x2192 || code === 0x2502 || code === 124;
  return isBar || (code === 58 && !isDigit(text.charCodeAt(at + 1))) ? at + 1 : start;
}

export function scan(text: string): Scan {
  const lines: number[] = [];
  const lineSpans: number[] = [];
  const words = new Map<number, number>();
  const names: number[] = [];
  const named = new Set<number>();
  const addWord = (hash: number): void => void words.set(finish(hash), (words.get(finish(hash)) ?? 0) + 1);

  for (let start = 0; start <= text.length; ) {
    const feed = text.indexOf('\n', start);
    let end = feed < 0 ? text.length : feed;
    const next = end + 1;
    const body = afterGutter(text, start, end);
    let from = body;
    while (from < end && isSpace(text.charCodeAt(from))) from++;
    while (end > from && isSpace(text.charCodeAt(end - 1))) end--;
    let hash = SEED;
    for (let at = from; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), PRIME);
    lines.push(from === end ? 0 : finish(hash));
    lineSpans.push(body, end);

    // Words: letters and digits.
    for (let at = from; at < end; ) {
      let code = text.charCodeAt(at);
      if (isIdeographic(code)) {
        const second = at + 1 < end ? text.charCodeAt(at + 1) : 0;
        if (isIdeographic(second)) addWord(Math.imul(Math.imul(SEED ^ code, PRIME) ^ second, PRIME));
        at++;
        continue;
      }
      const first = at;
      hash = SEED;
      while (at < end && (code < 128 ? CLASSES[code] >= LOWER && CLASSES[code] <= DIGIT : isAlphabetic(code))) {
        hash = Math.imul(hash ^ (code < 128 ? code | 32 : code), PRIME);
        code = text.charCodeAt(++at);
      }
      if (at - first >= MIN_WORD) addWord(hash);
      if (at === first) at++;
    }

    // Names: ASCII words joined by dots and hyphens, with a joiner, a digit, an underscore or an inner capital.
    for (let at = from; at < end; ) {
      const first = at;
      let last = at;
      let isSpecific = false;
      let lastHash = SEED;
      hash = SEED;
      for (; at < end; at++) {
        const code = text.charCodeAt(at);
        const kind = code < 128 ? CLASSES[code] : OTHER;
        if (kind === OTHER || (kind === JOINER && (at === first || at - last >= 2))) break;
        hash = Math.imul(hash ^ code, PRIME);
        if (kind === JOINER) continue;
        if (at > last || kind > UPPER || (kind === UPPER && at > first)) isSpecific = true;
        last = at + 1;
        lastHash = hash;
      }
      if (at === first) at++;
      if (!isSpecific || last - first < MIN_NAME || last - first > MAX_NAME || named.has(finish(lastHash))) continue;
      named.add(finish(lastHash));
      names.push(finish(lastHash), first, last);
    }
    start = next;
  }
  return {
    lines: Int32Array.from(lines),
    lineSpans: Int32Array.from(lineSpans),
    words: Int32Array.from([...words].flat()),
    names: Int32Array.from(names),
  };
}
