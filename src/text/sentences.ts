/** A full stop after an initial, a short title or a list's number, as in "Dr. Okafor", ends no sentence. */
const NO_END = String.raw`(?:(?:^|[\s.])(?:\p{Lu}|Mrs?|Ms|[DNS]r|Sra|St|Prof|No|e\.g|i\.e|vs)|^[ #*]{0,8}\d{1,3})\.`;
/** A sentence ends at its closing mark or with its line. Chinese and Japanese put no space after their marks. */
const SENTENCE_END = new RegExp(
  String.raw`[.!?؟।]["'”’)]?(?=\s)(?<!${NO_END})|[。！？](?![。！？」』”）])|[\r\n]`,
  'gmu',
);

export const QUESTION_MARK = /[?？؟]/;
const QUESTION_ENDING = /(?:[?？؟][!！"'”’)]*|(?:[吗呢]|[すた]か|[니습]까|나요)[。.]?)$/;

export interface Sentence {
  /** Exactly as it was written, without the space around it. */
  readonly text: string;
  /** The offset at which it ends in the whole text. */
  readonly end: number;
}

/** The sentences of a text, found one at a time. No sentence spans two lines. */
export function* eachSentence(text: string): Generator<Sentence> {
  for (let start = 0; start < text.length; ) {
    SENTENCE_END.lastIndex = start;
    const next = SENTENCE_END.test(text) ? SENTENCE_END.lastIndex : text.length;
    const spaced = text.slice(start, next).trimEnd();
    if (spaced) yield { text: spaced.trimStart(), end: start + spaced.length };
    start = next;
  }
}

export const sentencesOf = (text: string): string[] => Array.from(eachSentence(text), (sentence) => sentence.text);

export const isQuestion = (sentence: string): boolean => QUESTION_ENDING.test(sentence.slice(-12));
