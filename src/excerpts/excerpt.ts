import { tellingTerms } from './asked-for.ts';
import { excerptJson, isJson } from './json.ts';
import { excerptLines } from './lines.ts';
import { personsMessageIn } from './persons-message.ts';
import { isFailure, isGrave, isVerdict, statesFailure } from './rank-lines.ts';
import { shapeOf } from './shape.ts';
import { END_CHARACTERS, END_LINES } from './tuning.ts';

/** The part of a result that says most, within about `room` characters. What `question` names comes first. */
export function excerpt(text: string, room: number, failed = false, question = ''): string {
  const message = personsMessageIn(text);
  if (message && message.length < Math.min(room, text.length))
    return `${excerpt(text.slice(0, -message.length - 1), room - message.length, failed, question)}\n${message}`;
  const terms = tellingTerms(question, text);
  if (isJson(text)) return excerptJson(text, room, terms);
  const lines = text.split('\n');
  return excerptLines(lines, failed ? 'log' : shapeOf(lines), room, '\n', terms);
}

/** The one line of a result that best says how the call ended: the tool's own summary, or else a failure. */
export function outcomeLine(text: string, failed = false): string | undefined {
  const isLong = text.length > 2 * END_CHARACTERS;
  const head = (isLong ? text.slice(0, text.lastIndexOf('\n', END_CHARACTERS) + 1) : text).split('\n');
  const tail = isLong ? text.slice(-END_CHARACTERS).split('\n').slice(1) : head;
  const lines = [...head.slice(0, END_LINES), ...tail.slice(-END_LINES)].filter((line) => line.trim());
  // A runner may end on the tests that passed, after a line on the files that did not load.
  const verdicts = lines.filter(isVerdict);
  const bad = verdicts.findLast(statesFailure);
  if (bad) return bad;
  return failed
    ? (lines.findLast(isGrave) ?? lines.find(isFailure) ?? head.find((line) => line.trim()))
    : (lines.findLast(isGrave) ?? verdicts.at(-1));
}

export function lastLine(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf('\n') + 1);
}
