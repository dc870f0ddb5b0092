// Hundredths of a token for each UTF-16 unit beyond ASCII, from the first unit of a range up to the next range.
// Scripts that the vocabulary covers have their measured cost in running text. The rest cost a token a byte, or nearly.
const RANGES = [
  [0x80, 120], // Latin-1 symbols
  [0xc0, 15], // Accented letters, which also end the word around them: that is most of their cost
  [0x100, 35],
  [0x250, 100], // Phonetic letters and combining marks
  [0x370, 44], // Greek
  [0x400, 135], // Cyrillic: letters outside Russian stand in for the higher cost of their languages
  [0x410, 100],
  [0x430, 32],
  [0x450, 135],
  [0x530, 41], // Armenian
  [0x590, 52], // Hebrew
  [0x600, 40], // Arabic
  [0x660, 100],
  [0x700, 200],
  [0x800, 300],
  [0x900, 45], // Devanagari
  [0x980, 49], // Bengali
  [0xa00, 70], // Gurmukhi
  [0xa80, 49], // Gujarati
  [0xb00, 120], // Odia
  [0xb80, 49], // Tamil, Telugu, Kannada, Malayalam
  [0xd80, 66], // Sinhala
  [0xe00, 44], // Thai
  [0xe80, 200],
  [0x1000, 60], // Myanmar
  [0x10a0, 40], // Georgian
  [0x1100, 300],
  [0x1200, 220], // Ethiopic
  [0x1380, 300],
  [0x1780, 52], // Khmer
  [0x1800, 300],
  [0x1e00, 200],
  [0x1ea0, 0], // Vietnamese
  [0x1f00, 200],
  [0x2000, 100], // Dashes and quotation marks
  [0x2040, 200],
  [0x2190, 100], // Arrows
  [0x2194, 200],
  [0x2500, 150], // Box drawing
  [0x2600, 200],
  [0x2800, 300],
  [0x3000, 100], // CJK punctuation
  [0x3040, 64], // Kana
  [0x3100, 300],
  [0x4e00, 96], // Han
  [0xa000, 300],
  [0xac00, 75], // Hangul
  [0xd800, 280], // First halves of surrogate pairs, of which emoji are the cheap ones
  [0xd83c, 120],
  [0xd83f, 280],
  [0xdc00, 120],
  [0xe000, 300],
  [0xfe00, 100], // Variation selectors
  [0xfe10, 200],
  [0xff00, 100], // Full-width punctuation and digits
  [0xff20, 200],
  [0xfff0, 100],
];

export function scriptCosts(): Uint16Array {
  const costs = new Uint16Array(65_536);
  for (const [index, [first, cost]] of RANGES.entries()) costs.fill(cost, first, RANGES[index + 1]?.[0]);
  return costs;
}
