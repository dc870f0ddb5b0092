// Some hosts put what the person types during a call at the end of its result, under a label that says so.

/** Only this much of a result's end is searched. */
const LONGEST_MESSAGE = 4000;
const PERSON = /(?<!\/)user|human|operator|nutzer|usuario|utilisateur|пользовател|用户|ユーザー|사용자/i;
/** What tells a label from a heading such as "User guide", or from the `[user]` of a settings file. */
const SPEAKS =
  /messag|\b(sent|said|says|wrote|typed|added|from|note)\b|guidance|interrupt|interject|steer|feedback|input|nachricht|mensaje|сообщен|消息|メッセージ|메시지|^\W*\w+\W*:/i;
/** A line that opens with brackets, a tag or emphasis, or with words that lead up to a colon. Code opens otherwise. */
const LABEL =
  /(?:^|\n)(\[[^\]\n]{4,240}\]:?|<[\w -]{4,60}>|[*#=-]{2,}[^\n]{4,80}|\p{L}[\p{L} ,'()-]{3,120}[:：](?=\s))/gu;

/** The end of a result, from the label on, if the label says that the person is speaking. */
export function personsMessageIn(result: string): string | undefined {
  const end = result.slice(-LONGEST_MESSAGE);
  for (const { 1: label, index } of PERSON.test(end) ? end.matchAll(LABEL) : []) {
    // Plain words with a colon are a field in many files, so they count only where they open a paragraph or a tag.
    const isField = /^\p{L}/u.test(label) && !/[\n>]/.test(end[index - 1] ?? '');
    if (PERSON.test(label) && SPEAKS.test(label) && !isField) return end.slice(end.indexOf(label, index));
  }
  return undefined;
}
