// `JSON.parse` words its errors differently on each engine, often gives no position, and quotes the text. These
// functions find places with a second parser, which runs only once something is known to be wrong.
import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { ContextfoldError } from '../errors.ts';

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'expected JSON, in which keys and strings stand in double quotes',
  InvalidNumberFormat: 'a malformed number',
  UnexpectedEndOfNumber: 'a malformed number',
  PropertyNameExpected: 'expected a key in double quotes; is there a comma too many?',
  ValueExpected: 'expected a value; is there a comma too many?',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma',
  CloseBraceExpected: 'expected }',
  CloseBracketExpected: 'expected ]',
  EndOfFileExpected: 'more text after the end of the JSON value',
  InvalidCommentToken: 'a comment, which JSON does not allow',
  UnexpectedEndOfString: 'a string that is not closed on its line',
  InvalidUnicode: 'a \\u without four hexadecimal digits',
  InvalidEscapeCharacter: 'a backslash that starts no escape; write it as \\\\',
  InvalidCharacter: 'a tab or control character in a string; write it as an escape',
};

/** Causes that show in the text at the fault itself. The first that matches is given. */
const CAUSES_BY_TEXT: readonly (readonly [RegExp, string])[] = [
  [/^```/, 'a Markdown fence; keep only the JSON inside it'],
  [/^[^\s"]*(?!\s)\p{Cc}/u, 'not text; unpack an archive, and save UTF-16 with a byte-order mark or as UTF-8'],
  [
    /^(?:true|false|null)?[\u00a0\u2000-\u200f\u2028-\u202f\u2060\u3000\ufeff]/,
    'a non-breaking or invisible space; replace it with an ordinary one',
  ],
  [/^[“”„‘’«]/, 'a curly quote; JSON takes straight double quotes'],
  [/^'/, 'a single quote; JSON takes double quotes, as `json.dumps` writes them in Python'],
  [/^(?:None|True|False)\b/, 'a Python value; JSON writes null, true and false, as `json.dumps` does'],
  [/^(?:undefined|NaN|-?Infinity)\b/, 'a value that JSON does not have; write null'],
];
const UNESCAPED_QUOTE = 'a double quote inside a string; write it as \\"';

function causeOf(text: string, { error, offset }: ParseError): string {
  const code = printParseErrorCode(error);
  const found = text.slice(offset, offset + 40);
  const before = text.slice(Math.max(0, offset - 40), offset);
  if (code === 'EndOfFileExpected' && found.startsWith(':'))
    return 'a key outside any object; is an opening { missing?';
  const shown = CAUSES_BY_TEXT.find(([pattern]) => pattern.test(found))?.[1];
  // Words straight after a closing quote mean that the quote was not meant to close the string.
  const isAfterString = /" *$/.test(before) && /^[^\s"{[\]},:]/.test(found) && code !== 'InvalidCommentToken';
  return shown ?? (isAfterString ? UNESCAPED_QUOTE : (CAUSES[code] ?? 'not valid JSON'));
}

function positionOf(text: string, offset: number): { line: number; column: number } {
  let line = 1;
  let start = 0;
  for (let at = 0; at < offset; at++) {
    if (text[at] === '\n' || (text[at] === '\r' && text[at + 1] !== '\n')) {
      line++;
      start = at + 1;
    }
  }
  return { line, column: offset - start + 1 };
}

function firstFault(text: string): ParseError | undefined {
  let fault: ParseError | undefined;
  try {
    const onError = (error: ParseError['error'], offset: number, length: number): never => {
      fault = { error, offset, length };
      throw fault;
    };
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Either the first fault, thrown to stop the walk, or nesting too deep for this parser.
  }
  return fault;
}

/** Whether the fault is only that nothing follows, or that the last string, number or keyword is unfinished. */
function isAtEnd(text: string, { error, offset, length }: ParseError): boolean {
  const end = text.trimEnd().length;
  const rest = text.slice(offset, end);
  if (/^UnexpectedEndOf(String|Number)$/.test(printParseErrorCode(error))) return offset + length >= end;
  return rest === '' || (offset > 0 && ['true', 'false', 'null', '-'].some((word) => word.startsWith(rest)));
}

/** Whether text that `JSON.parse` refused is the beginning of good JSON. */
export function stopsShort(text: string): boolean {
  const fault = firstFault(text);
  return fault !== undefined && isAtEnd(text, fault);
}

/** The error for text that `JSON.parse` refused and that starts on `firstLine` of its file. */
export function syntaxError(text: string, firstLine = 1): ContextfoldError {
  const fault = firstFault(text);
  if (!fault) return new ContextfoldError('invalid_json', `line ${firstLine}: not valid JSON`);
  const isCutOff = isAtEnd(text, fault);
  const { line, column } = positionOf(text, isCutOff ? text.trimEnd().length : fault.offset);
  const cause = isCutOff ? 'the JSON stops before it is complete' : causeOf(text, fault);
  return new ContextfoldError('invalid_json', `line ${firstLine + line - 1}, column ${column}: ${cause}`);
}

export type Step = string | number;

/** The steps of an error's path, such as `messages[3].content`. */
export function stepsOf(path: string): Step[] {
  return (path.match(/[^.[\]]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** The line of a JSON document on which the value at `steps` starts, or its nearest ancestor that exists. */
export function lineAt(text: string, steps: readonly Step[]): number {
  let node = parseTree(text);
  for (const step of steps) {
    const child = node && findNodeAtLocation(node, [step]);
    if (!child) break;
    node = child;
  }
  return positionOf(text, node?.offset ?? 0).line;
}
