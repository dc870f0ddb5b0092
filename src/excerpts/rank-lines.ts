// The order in which an excerpt takes a text's lines. A line may be named more than once.
import { GUTTER, HEADING, HIT, type Shape } from './shape.ts';
import { LEAST_ROWS, MOST_PATTERNS, RARE_ROWS } from './tuning.ts';

/** Patterns see only a line's start, so that a huge line costs no more than a short one. */
const WIDTH = 240;

const FAILURE =
  /(?<![\w./-])(error|fatal|fail(ed|ure|ing)?|panic|exception|traceback|denied|cannot|not found|not ok)(?![\w/-]|\.\w)|\w(Error|Exception)\b|ERR!|[✗✖×]|错误|失败|失敗|エラー/i;
const NO_FAILURE = /\b(0|no) (errors?|fail)|^\s*(✓|✔|ok\b|PASS)/i;
const GRAVE = /fatal|panic|Traceback|Segmentation|\b(FAIL|FATAL|ERROR)|(Error|Exception):/;
const VERDICT =
  /\b\d+ (tests? )?(passed|failed|passing|failing|errors?)\b|\bexit(ed)?( with)?[ _](code|status)\b|\breturn ?code\b|^(Ran \d+ tests?|test result:|BUILD (SUCCESS|FAIL))/i;
const BAD_VERDICT = /\b[1-9]\d* (tests? )?(failed|failing|errors?)\b|(code|status)\W{1,4}[1-9]|FAIL/;
const DECLARATION =
  /^\s{0,4}(export |pub |public |private |protected |static |async |default )*(def|class|func|fn|function|interface|type|struct|enum|trait|impl|module|const)\b|^#{1,6} \S/;

export const isFailure = (line: string): boolean => {
  const start = line.slice(0, WIDTH);
  return FAILURE.test(start) && !NO_FAILURE.test(start);
};
/** A line that opens with a failure, as no line of code that merely handles one does. */
export const isGrave = (line: string): boolean =>
  /^(--- )?(FAIL|FATAL|ERROR|fatal|panic|Traceback|[\w.]*(Error|Exception|error):)/.test(line);
export const statesFailure = (line: string): boolean => isGrave(line) || BAD_VERDICT.test(line.slice(0, WIDTH));
export const isVerdict = (line: string): boolean => VERDICT.test(line.slice(0, WIDTH));

function indicesOf(lines: readonly string[], test: (line: string) => boolean): number[] {
  const found: number[] = [];
  for (let i = 0; i < lines.length; i++) if (test(lines[i].slice(0, WIDTH))) found.push(i);
  return found;
}

/** From both ends inwards. */
function* ends(indices: readonly number[]): Generator<number> {
  for (let low = 0, high = indices.length - 1; low <= high; low++, high--) yield* [indices[low], indices[high]];
}

function* logOrder(lines: readonly string[]): Generator<number> {
  const count = lines.length;
  const failures = indicesOf(lines, isFailure);
  const grave = failures.filter((i) => GRAVE.test(lines[i].slice(0, WIDTH)));
  yield* indicesOf(lines, isVerdict).slice(-3).reverse();
  const worst = grave.length > 6 ? [...grave.slice(0, 3), ...grave.slice(-3)] : grave;
  yield* ends(worst);
  yield* [...(worst.length ? [] : failures.slice(0, 1)), 0, count - 1];
  for (const i of ends(worst)) yield* [i + 1, i - 1];
  for (const i of ends(failures)) yield* [i, i + 1, i - 1, i + 2];
}

function* diffOrder(lines: readonly string[]): Generator<number> {
  yield 0;
  yield* indicesOf(lines, (line) => line.startsWith('+++ '));
  // In order, so that no changed line is shown without the header of its hunk.
  yield* indicesOf(lines, (line) => /^([+-]|@@ )/.test(line));
}

function* hitOrder(lines: readonly string[]): Generator<number> {
  const files = new Set<string | undefined>();
  yield* [0, lines.length - 1];
  for (const [i, line] of lines.entries()) {
    const file = HIT.exec(line.slice(0, WIDTH))?.[1];
    if (!files.has(file)) yield i;
    files.add(file);
  }
}

function* sourceOrder(lines: readonly string[]): Generator<number> {
  yield* [0, 1, lines.length - 1];
  yield* indicesOf(lines.slice(0, 8), isVerdict);
  yield* indicesOf(lines, (line) => DECLARATION.test(line.replace(GUTTER, '')));
}

function* pageOrder(lines: readonly string[]): Generator<number> {
  const headings = indicesOf(lines, (line) => HEADING.test(line));
  yield 0;
  yield* indicesOf(lines, (line) => GRAVE.test(line)).slice(0, 2);
  yield* [...headings, 1, 2];
  for (const i of headings) yield lines[i + 1]?.trim() ? i + 1 : i + 2;
}

const ORDERS = { log: logOrder, diff: diffOrder, hits: hitOrder, source: sourceOrder, page: pageOrder };

/** What a row has in common with its like: its first words, without its numbers and, unless it is JSON, its quotations. */
function patternOf(row: string): string {
  const start = row.slice(0, WIDTH).replace(/\d+/g, '0');
  const words = /^\s*\{/.test(start)
    ? /^(\P{L}*\p{L}+){1,4}/u.exec(start)
    : /^(\P{L}*\p{L}+){1,2}/u.exec(start.replace(/".*/, ''));
  return words?.[0] ?? '';
}

/** The rows whose pattern is rare. In a page of lists, those are its headings and its controls. */
export function unusualRows(rows: readonly string[]): number[] {
  if (rows.length < LEAST_ROWS) return [];
  const byPattern = new Map<string, number[]>();
  for (let i = 0; i < rows.length && byPattern.size < MOST_PATTERNS; i++) {
    const pattern = patternOf(rows[i]);
    const like = byPattern.get(pattern) ?? [];
    if (like.length <= RARE_ROWS) byPattern.set(pattern, [...like, i]);
  }
  const found = [...byPattern.values()].filter((like) => like.length <= RARE_ROWS).flat();
  // Where many rows are unusual, as in prose or code, scattered ones would say less than a stretch of them.
  return found.length <= rows.length / 4 ? found : [];
}

export function* rankLines(lines: readonly string[], shape: Shape, askedFor: readonly number[]): Generator<number> {
  yield* askedFor;
  for (const i of askedFor)
    yield* [i - 1, i + 1, i - 2, i + 2, i - 3].filter((near) => near >= 0 && near < lines.length);
  yield* ORDERS[shape](lines);
  yield* unusualRows(lines);
  if (shape !== 'log') yield* lines.keys();
  else for (let low = 0, high = lines.length - 1; low <= high; low++, high--) yield* [low, high];
}
