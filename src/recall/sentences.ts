/**
 * A sentence ends at its closing mark. A full stop after an initial or a short title, as in "Dr. Okafor", is no such
 * mark. Chinese and Japanese put no space after theirs.
 */
const SENTENCE_BREAK =
  /(?<=[.!?؟।]["'”’)]?)(?<!(?:^|[\s.])(?:\p{Lu}|Mrs?|Ms|[DNS]r|Sra|St|Prof|[Nn]o|e\.g|i\.e|vs)\.)\s+|(?<=[。！？])(?![。！？」』”）])/u;

const QUESTION_ENDING = /(?:[?？؟][!！"'”’)]*|(?:[吗呢]|[すた]か|[니습]까|나요)[。.]?)$/;

/** The sentences of a text, each exactly as it was written. No sentence spans two lines. */
export function sentencesOf(text: string): string[] {
  return text.split(/[\r\n]/).flatMap((line) => line.trim().split(SENTENCE_BREAK).filter(Boolean));
}

export const isQuestion = (sentence: string): boolean => QUESTION_ENDING.test(sentence.slice(-12));
