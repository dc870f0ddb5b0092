import { ContextfoldError } from '../errors.ts';
import { parseJson } from '../json/parse.ts';
import { lineAt, type Step, stopsShort, syntaxError } from './locate.ts';

/** A file's JSON as one value. JSON Lines becomes an array with an element for each line. */
export interface Records {
  readonly value: unknown;
  readonly isLines: boolean;
  /** The line of the file that holds the value at `steps`. */
  lineOf(steps: readonly Step[]): number;
  /** The last line stops short and was left out. Only a log that is still being written may end so. */
  readonly brokenEnd?: ContextfoldError;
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

export function readRecords(text: string): Records {
  const values: unknown[] = [];
  const numbers: number[] = [];
  let brokenEnd: ContextfoldError | undefined;
  let brokenText = '';

  for (const line of filledLines(text)) {
    if (brokenEnd && values.length > 0) throw brokenEnd;
    // A first line that is not JSON by itself opens a document of several lines.
    if (brokenEnd) return { value: parseJson(text), isLines: false, lineOf: (steps) => lineAt(text, steps) };
    const value = parseLine(line);
    if (ContextfoldError.is(value)) {
      brokenEnd = value;
      brokenText = line.text;
    } else {
      values.push(value);
      numbers.push(line.number);
    }
  }

  if (values.length === 0) throw brokenEnd ?? new ContextfoldError('invalid_json', 'the input is empty');
  if (brokenEnd && !stopsShort(brokenText)) throw brokenEnd;
  if (values.length === 1 && !brokenEnd) return { value: values[0], isLines: false, lineOf: () => numbers[0] };
  return { value: values, isLines: true, lineOf: ([index = 0]) => numbers[Number(index)], brokenEnd };
}
