// Some agents have one tool that takes a script, and the script calls the real tools: `await tools.shell({ cmd: "ls" })`.

/** A string that is never closed matches too, or each quote in it would start another search to its end. */
const STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\[\s\S])*`?/.source;
const CALL = new RegExp(
  `${STRING}|\\btools\\.(\\w+)\\(\\s*|\\b(?:const|let|var) (\\w+) *= *(?:String\\.raw)?(${STRING})`,
  'g',
);
const ARGUMENT = new RegExp(`${STRING}|\\w+`, 'y');
const FIELD = new RegExp(`[{,]\\s*["']?(\\w+)["']?\\s*(?::\\s*(${STRING}|[\\w.-]+)\\s*)?`, 'y');
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r' };
/** A longer script is not searched, since a pattern could run out of stack on one of its strings. */
const LONGEST_SCRIPT = 200_000;
const MOST_CALLS = 100;

const unquoted = (literal: string): string =>
  literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|([\s\S]))/gi, (_, code, character) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[character] ?? character),
    );

/** The calls in a script whose arguments are written out: a string, or an object's leading fields of plain values. */
export function scriptCalls(script: string): { tool: string; input: unknown }[] {
  if (script.length > LONGEST_SCRIPT || !script.includes('tools.')) return [];
  const constants = new Map<string, string>();
  const value = (source: string): string | undefined =>
    /^["'`]/.test(source) ? unquoted(source) : constants.get(source);
  const calls: { tool: string; input: unknown }[] = [];
  for (const { 0: match, 1: tool, 2: name, 3: literal, index } of script.matchAll(CALL)) {
    if (name) constants.set(name, match.includes('String.raw`') ? literal.slice(1, -1) : unquoted(literal));
    if (!tool || calls.length >= MOST_CALLS) continue;
    ARGUMENT.lastIndex = FIELD.lastIndex = index + match.length;
    const fields: [string, unknown][] = [];
    for (let field = FIELD.exec(script); field; field = FIELD.exec(script)) {
      fields.push([field[1], value(field[2] ?? field[1]) ?? field[2]]);
    }
    calls.push({ tool, input: fields.length ? Object.fromEntries(fields) : value(ARGUMENT.exec(script)?.[0] ?? '') });
  }
  return calls;
}
