/**
 * A sentence ends at its closing mark. A full stop after an initial or a short title, as in "Dr. Okafor", is no such
 * mark. Chinese and Japanese put no space after theirs.
 */
const SENTENCE_END =
  /[.!?؟।]["'”’)]?(?=\s)(?<!(?:^|[\s.])(?:\p{Lu}|Mrs?|Ms|[DNS]r|Sra|St|Prof|[Nn]o|e\.g|i\.e|vs)\.)|[。！？](?![。！？」』”）])/gu;

const QUESTION_ENDING = /(?:[?？؟][!！"'”’)]*|(?:[吗呢]|[すた]か|[니습]까|나요)[。.]?)$/;

/** The sentences of a text, each exactly as it was written. No sentence spans two lines. */
export function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  for (const untrimmed of text.split(/[\r\n]/)) {
    const line = untrimmed.trim();
    for (let start = 0; start < line.length; ) {
      SENTENCE_END.lastIndex = start;
      const end = SENTENCE_END.test(line) ? SENTENCE_END.lastIndex : line.length;
      sentences.push(line.slice(start, end).trimStart());
      start = end;
    }
  }
  return sentences;
}

export const isQuestion = (sentence: string): boolean => QUESTION_ENDING.test(sentence.slice(-12));
