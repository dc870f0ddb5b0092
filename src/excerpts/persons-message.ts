// Some hosts put what the person types during a call at the end of its result, under a label that says so.

/** Only this much of a result's end is searched. */
const LONGEST_MESSAGE = 2000;
const PERSON = /user|human|operator|用户|ユーザー/i;
const SPEAKS = /messag|\bsent\b|\bsaid\b|\bwrote\b|guidance|interrupt|steer|feedback|消息|メッセージ/i;
/** A line in brackets or a tag of its own, or words that lead up to a colon. Code and line numbers begin otherwise. */
const LABEL = /\n(\[[^\]\n]{4,240}\]|<[\w -]{4,60}>|\p{L}[\p{L} ,'-]{4,120}[:：])(?=\s)/gu;

/** The end of a result, from the label on, if the label says that the person is speaking. */
export function personsMessageIn(result: string): string | undefined {
  const end = result.slice(-LONGEST_MESSAGE);
  if (!PERSON.test(end)) return undefined;
  for (const { 1: label, index } of end.matchAll(LABEL))
    if (PERSON.test(label) && SPEAKS.test(label)) return end.slice(index + 1);
  return undefined;
}
