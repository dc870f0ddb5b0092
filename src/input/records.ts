import { ContextfoldError } from '../errors.ts';
import { lineAt, type Step, stopsShort, syntaxError } from '../json/locate.ts';
import { parseJson } from '../json/parse.ts';
import { closes, opens, QUOTE, stringEnd } from '../json/scan.ts';

/** A file's JSON as one value. JSON Lines becomes an array with an element for each line. */
export interface Records {
  readonly value: unknown;
  readonly isLines: boolean;
  /** The line of the file that holds the value at `steps`. */
  lineOf(steps: readonly Step[]): number;
  /** Records that stop short and were left out. Only a log, whose writer may have been interrupted, can have them. */
  readonly unfinished: readonly ContextfoldError[];
}

interface Line {
  readonly text: string;
  readonly number: number;
}

function* filledLines(source: string): Generator<Line, undefined> {
  let number = 0;
  for (const [, text] of source.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    number++;
    if (text.trim()) yield { text, number };
  }
}

/** The line's value, or the error, with its place in the file. */
function parseLine({ text, number }: Line): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    if (!ContextfoldError.is(error)) throw error;
    return error.code === 'invalid_json'
      ? syntaxError(text, number)
      : new ContextfoldError(error.code, `line ${number}: ${error.message}`);
  }
}

const isFault = ContextfoldError.is;

/** Divides a line wherever one object ends and another begins, as when a writer left out the line break. */
function splitRecords({ text, number }: Line): Line[] {
  const pieces: Line[] = [];
  let start = 0;
  let depth = 0;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at);
    if (text[at] === '{' && depth === 0 && text.slice(start, at).trimEnd().endsWith('}')) {
      pieces.push({ text: text.slice(start, at), number });
      start = at;
    }
    depth += Number(opens(code)) - Number(closes(code));
    at = code === QUOTE ? stringEnd(text, at) : at + 1;
  }
  return [...pieces, { text: text.slice(start), number }];
}

/** Divides a line on which a writer was interrupted and began again with `opening`, the way its other records begin. */
function splitInterrupted({ text, number }: Line, opening: string): Line[] {
  const at = opening ? text.lastIndexOf(opening) : -1;
  return at > 0 ? [text.slice(0, at), text.slice(at)].map((piece) => ({ text: piece, number })) : [];
}

/** The values on a line, with an error in the place of a record that stops short. Any other fault is thrown. */
function valuesOn(line: Line, opening: string, isLast: boolean): unknown[] {
  const whole = parseLine(line);
  if (!isFault(whole)) return [whole];
  if (whole.code !== 'invalid_json') throw whole;
  const pieces = splitRecords(line);
  const values = pieces.map(parseLine);
  if (!values.some(isFault)) return values;
  const [cutOff, resumed] = splitInterrupted(line, opening);
  const record = resumed && parseLine(resumed);
  if (resumed && !isFault(record) && stopsShort(cutOff.text)) return [parseLine(cutOff), record];
  if (isLast && !values.slice(0, -1).some(isFault) && stopsShort(pieces[pieces.length - 1].text)) return values;
  throw whole;
}

/**
 * Whether the text is one document over several lines. Its first line is then no JSON by itself. The same goes for JSON
 * Lines with a fault in the first line, but there the next two lines are whole objects, with no comma after them.
 */
function isDocument([first, ...others]: readonly Line[]): boolean {
  if (others.length === 0 || !splitRecords(first).map(parseLine).some(isFault)) return false;
  return /^\s*\[/.test(first.text) || !others.every((line) => line.text.trim()[0] === '{' && !isFault(parseLine(line)));
}

export function readRecords(text: string): Records {
  const lines = filledLines(text);
  const head = [lines.next().value, lines.next().value, lines.next().value].filter((line) => line !== undefined);
  if (head.length === 0) throw new ContextfoldError('invalid_json', 'the input is empty');
  if (isDocument(head))
    return { value: parseJson(text), isLines: false, lineOf: (steps) => lineAt(text, steps), unfinished: [] };

  const values: unknown[] = [];
  const numbers: number[] = [];
  const unfinished: ContextfoldError[] = [];
  const all = [...head, ...lines];
  let opening = '';
  for (const line of all) {
    for (const value of valuesOn(line, opening, line === all.at(-1))) {
      if (isFault(value)) unfinished.push(value);
      else {
        values.push(value);
        numbers.push(line.number);
      }
    }
    opening = /^\{"\w+":/.exec(line.text)?.[0] ?? '';
  }

  if (values.length === 0) throw unfinished[0];
  if (values.length === 1 && unfinished.length === 0)
    return { value: values[0], isLines: false, lineOf: () => numbers[0], unfinished };
  return { value: values, isLines: true, lineOf: ([index = 0]) => numbers[Number(index)], unfinished };
}
