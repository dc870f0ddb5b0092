// Turns text into the terms that a search compares, so that "retried" finds `maxRetries` and 暗証番号 finds 番号.
// `Intl.Segmenter` is not used: its dictionaries differ between engines, and a request must not.

const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_])+`, 'gu');
/** The ASCII characters that a word can have. `WORD` is far slower, and is needed only for a stretch that is not ASCII. */
const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));
const SIMPLE_WORD = /^[A-Za-z][a-z]*$/;
const NOT_ASCII = /[^\0-\x7f]/;
const IDENTIFIER_BREAK = /_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z])(?=\d)/;
/** Accents, and the vowel signs of Arabic and Hebrew, which people often leave out. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]/g;
/** English endings, with the consonant that "stopped" doubles and the vowels that "baking" and "tried" change. */
const ENGLISH_ENDING = /(?<=.{3})(?:(?:(?<=([^aeiouls]))\1)?(?:ed|ings?)|ie[ds]|e?(?<!s)s|[ey])$/;
/** Outside English, most inflection changes a final vowel, adds a case ending or, in Arabic, joins an article. */
const INFLECTION = /(?<=.{4})en?$|(?<=.{3})(?:[aeio]?[aio]|(?:[ое]в)?[аеиоуыэюяь]+[мхв]?и?|[ةه]|ات)$|^[وبف]?ال(?=.{3})/;
/** A longer word is also indexed by this much of its start, which joins forms that no rule here does. */
const PREFIX = 5;
/** Anything longer is encoded data. */
const LONGEST_WORD = 64;
/** How many stretches a vocabulary remembers. It is a power of two, so that a hash can be masked. */
const SLOTS = 4096;
const HAN = /\p{sc=Han}/u;
const ONLY_HIRAGANA = /^\p{sc=Hiragana}+$/u;

/** Words that carry grammar. Question words are rare in a history, so without this list they would look telling. */
const STOP_WORDS = new Set(
  (
    'a an the and or but if so as of to in on at by for from with about into up out than then that this these those there ' +
    'i me my we us our you your he him his she her it its they them their am is are was were be been being do does did ' +
    'have has had will would can could should may might not no yes what which who whom whose when where why how s t m d ll ' +
    've re don didn any some just also very too again please tell told remind say said mention mentioned ' +
    'el la los las un una de del y en que es era por para con mi tu su se lo al cual como cuando donde quien ' +
    'o os um uma do da em qual quando onde meu minha foi le les des du et est etait une je j l mon ma mes ce qu quel quelle ' +
    'quand ou qui comment pour dans der die das den dem ein eine und ist ich du mein meine meiner wie wann wo wer welche ' +
    'zu mit von fur il di che e mio mia quale het een van ik wat mijn и в на не я с у что как где когда кто какои какая ' +
    'мои моя меня был это ما في من هل متى اين क्या है का की के में मेरा मेरी था ' +
    '的 了 是 我 你 在 吗 呢 么 什 有 这 那 什么 我的 怎么 多少 哪 是什 是多 何 私 私の は何 何で 뭐였 무엇 어디 언제'
  ).split(' '),
);

function termsOfPlainWord(word: string): string[] {
  const lower = word.toLowerCase();
  const plain = NOT_ASCII.test(lower) ? lower.normalize('NFD').replace(OPTIONAL_MARKS, '') : lower;
  if (!plain || STOP_WORDS.has(plain)) return [];
  if (/\d/.test(plain)) return [plain];
  const stem = plain.replace(ENGLISH_ENDING, '').replace(INFLECTION, '');
  return plain.length > PREFIX && stem.length > PREFIX ? [stem, stem.slice(0, PREFIX)] : [stem];
}

/** An identifier gives its parts, and itself without separators, so that `max_retries` equals `maxRetries`. */
function termsOfWord(word: string): string[] {
  if (word.length > LONGEST_WORD) return [];
  if (SIMPLE_WORD.test(word)) return termsOfPlainWord(word);
  const parts = word.split(IDENTIFIER_BREAK).filter(Boolean);
  const terms = parts.length > 1 ? [parts.join('').toLowerCase()] : [];
  return terms.concat(...parts.map(termsOfPlainWord));
}

/** Where words are not spaced, or carry their particles as in Korean, each pair of characters is a term. */
function termsOfRun(run: string): string[] {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, at) => characters[at] + character);
  const singles = characters.filter((character) => HAN.test(character) || characters.length === 1);
  return [...pairs, ...singles].filter((term) => !STOP_WORDS.has(term) && !ONLY_HIRAGANA.test(term));
}

function termsOfStretch(stretch: string): string[] {
  if (!NOT_ASCII.test(stretch)) return termsOfWord(stretch);
  return [...stretch.normalize('NFKC').matchAll(WORD)].flatMap(([word, run]) =>
    run ? termsOfRun(run) : termsOfWord(word),
  );
}

/** Numbers the terms of many texts from 0. A word that comes again is seldom stemmed again. */
export class Vocabulary {
  readonly terms: string[] = [];
  readonly #numbers = new Map<string, number>();
  /** The last stretch that was read with each hash, so that finding it again needs no new string. */
  #known: ({ stretch: string; numbers: number[] } | undefined)[] | undefined;

  #numberOf(term: string): number {
    let number = this.#numbers.get(term);
    if (number === undefined) {
      number = this.terms.push(term) - 1;
      this.#numbers.set(term, number);
    }
    return number;
  }

  #read(text: string, start: number, end: number, hash: number): number[] {
    this.#known ??= new Array(SLOTS);
    const known = this.#known[hash];
    if (known?.stretch.length === end - start && text.startsWith(known.stretch, start)) return known.numbers;
    const stretch = text.slice(start, end);
    const numbers = termsOfStretch(stretch).map((term) => this.#numberOf(term));
    this.#known[hash] = { stretch, numbers };
    return numbers;
  }

  /** The numbers of a text's terms, in order and with repeats. It is read in stretches between ASCII spaces and marks. */
  numbersOf(text: string): number[] {
    const numbers: number[] = [];
    let start = 0;
    let hash = 0;
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0;
      if (code > 127 || IN_WORD[code]) {
        hash = (hash * 131 + code) & (SLOTS - 1);
        continue;
      }
      if (at > start) for (const number of this.#read(text, start, at, hash)) numbers.push(number);
      start = at + 1;
      hash = 0;
    }
    return numbers;
  }

  /** The same terms, as text. */
  termsOf(text: string): string[] {
    return this.numbersOf(text).map((number) => this.terms[number]);
  }
}
