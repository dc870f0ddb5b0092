import fc from 'fast-check';

const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: 'max' }).map((chosen) => chosen.join(''));

const ASCII_PARTS = [
  ...['a', 'e', 's', 't', 'A', 'S', 'Z', 'the', 'Word', 'HTTP', 'll', 're', 'VE', '0', '12', '34567'],
  ...["'", "'", "'s", "'LL", "'d", ' ', ' ', '  ', ' '.repeat(19), '\t', '\v', '\n', '\n', '\r\n', '\r'],
  ...['/', '/', '.', '_', '(', '@', '`', '[', '{', '-'.repeat(23), '\0', '\x1c', '\x7f', '<|endoftext|>'],
];
const WIDE_PARTS = [
  ...['é', 'É', 'ß', 'ſ', 'ǅ', 'ʰ', '\u0301', '\u00a0', '\u0085', '\u2028', '\u3000', '\ufeff', '\u200d', '½', '٣'],
  ...['中', '文', '我们', '的', 'の', 'テスト', 'ー', '，', '。', '한국어', 'привет', 'Да', 'नमस्ते', 'สวัสดี', 'مرحبا'],
  ...['😀', '👩‍💻', '𝐀', '𠀀', '─', '→', '\ud83d', '\udc00', '\ufffd'],
];

/** Strings that sit on the edges of the pre-tokenizer's rules, long enough to cross its 64-byte blocks. */
export const trickyText = fc.oneof(
  joined(ASCII_PARTS, 120),
  joined([...ASCII_PARTS, ...ASCII_PARTS, ...WIDE_PARTS], 120),
  joined(WIDE_PARTS, 60),
  fc.string({ unit: 'binary', maxLength: 60, size: 'max' }),
);

const LINE = 'a line long enough to be worth folding';
const TERMINAL_PARTS = [
  ...['\n', '\n', '\r\n', '\r', ' ', 'x', '10%', '中', '😀', '\ufeff', '\ufffd', 'K', '[', '\\', '\x07', LINE],
  ...['\x1b[0m', '\x1b[1;31m', '\x1b[K', '\x1b[2K', '\x1b[1K', '\x1b]0;title\x07', '\x1b]8;;\x1b\\', '\x1b(B', '\x1b7'],
  ...[`${LINE}\n`, `${LINE}\n`.repeat(3), `${LINE}\r\n`.repeat(2), 'ok\n'.repeat(7), '行行行行\n'.repeat(4)],
  '[previous line repeated 2 more times]\n',
];

export const terminalText = fc.oneof(
  joined(TERMINAL_PARTS, 40),
  joined([...TERMINAL_PARTS, '\x1b', '\x1b[', '\x1b]', `\ud800${LINE}\n`.repeat(2), `\ud801${LINE}\n`], 40),
);

const SOURCE_PARTS = [
  ...[
    'a',
    'get',
    'The',
    'User',
    'ID',
    '7',
    '120',
    '12345678',
    '_',
    '.',
    '-',
    '..',
    '/',
    ':',
    '|',
    '→',
    '│',
    'x'.repeat(58),
  ],
  ...[
    ' ',
    ' ',
    ' '.repeat(17),
    '\t',
    '\n',
    '\n',
    '\r\n',
    '\n  12',
    'é',
    '×',
    '°',
    'дом',
    '中',
    '文字',
    '。',
    '😀',
    '\ud83d',
  ],
];

/** Numbered lines, identifiers and paths, as a file viewer prints them. */
export const sourceText = fc.oneof(joined(SOURCE_PARTS, 100), joined(SOURCE_PARTS.slice(0, 13), 100));

/** A small seeded generator, for inputs too large for fast-check. Returns whole numbers below `limit`. */
export function seeded(seed: number) {
  let state = seed;
  return (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
