const SENTENCE_BREAK = /(?<=[.!?])\s+|(?<=[。！？])/;
const RULE =
  /\b(never|always|must|don['’]t|do not|avoid|remember|from now on|make sure|only use|prefer)(?![\w-])|不要|不能|禁止|必须|必須|务必|记住|必ず|ないで|絶対/i;

/** Whether what a user wrote reads like a standing instruction. It only ranks, so a miss loses no protection. */
export function soundsLikeRule(text: string): boolean {
  return RULE.test(text);
}

export function sentencesOf(text: string): string[] {
  return text.split(/[\r\n]/).flatMap((line) => line.trim().split(SENTENCE_BREAK).filter(Boolean));
}
