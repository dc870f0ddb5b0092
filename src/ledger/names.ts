// Names that no quoted passage shows are listed by themselves: identifiers, paths, ids and addresses.
import type { Scan } from '../kernels/engines.ts';
import type { NameTable } from '../salience/name-table.ts';
import { recencyOf, scoreOf } from '../salience/salience.ts';
import { isSecretFile, withoutSecrets } from '../text/secrets.ts';
import type { Draft, Entry } from './entry.ts';

/** How far an address or a path may reach to either side of a name in it. */
const REACH = 100;
const BEFORE = /(?<=([\w/~-][\w@:/.+~%#?&=-]{0,100}))/y;
const AFTER = /[\w@:/.+~%#?&=-]{0,100}[\w/=]/y;
const FILE_NAME = /\.[a-z]{1,4}$/;
/** Numbers, line ranges, timings and sizes mean nothing without the words around them. */
const MEASURE = /^[\d.-]+([a-z]{1,3}|[KMG]i?B)?$/;
const HYPHENATED_WORD = /^[A-Za-z][a-z]*(-[A-Za-z][a-z]*)+$/;
/** A plain word as the member of something, as in `rows.length`, or two words around a full stop. */
const PLAIN_MEMBER = /^[A-Za-z]+(\.[A-Za-z][a-z]*)+$/;
const EXTENSION =
  /\.([cm]?[jt]sx?|json|md|py|go|rs|rb|java|[ch](pp)?|cs|php|s?css|html|ya?ml|toml|txt|sh|sql|csv|xml|lock|mod|log|pdf|png|com|org|io)$/;

function isNoise(name: string, before: string | undefined): boolean {
  if (MEASURE.test(name)) return true;
  // After a slash or a hyphen, such a word is a directory or a flag.
  if (HYPHENATED_WORD.test(name)) return !before || !'/-`'.includes(before);
  return PLAIN_MEMBER.test(name) && !EXTENSION.test(name) && before !== '/';
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** A name as it is listed, or nothing if it is noise or a secret. A piece of a path or an address comes with the rest. */
function listedName(table: NameTable, row: number): string | undefined {
  const { text } = table.sourceOf(row);
  const [start, end] = [table.startOf(row), table.endOf(row)];
  const name = text.slice(start, end);
  // After a backslash, the first letter may belong to an escape.
  if (text[start - 1] === '\\' || isNoise(name, text[start - 1])) return undefined;
  const around = text.slice(Math.max(0, start - REACH), end + REACH);
  if (/\d/.test(name) || /pass|secret|key|token|:\/\//i.test(around)) {
    if (!withoutSecrets(around).includes(name) || (name.length > 20 && text.includes('PRIVATE KEY'))) return undefined;
  }
  const isPiece = text[end] === '@' || text[start - 1] === '@' || (text[start - 1] === '/' && FILE_NAME.test(name));
  if (!isPiece) return name;
  const from = start - (matchAt(BEFORE, text, start)?.[1].length ?? 0);
  const whole = text.slice(from, end + (matchAt(AFTER, text, end)?.[0].length ?? 0)).replace(/(:\d+)+:?.*$/, '');
  return whole.length >= REACH || text[from - 1] === '\\' || withoutSecrets(whole) !== whole || !whole.includes(name)
    ? name
    : whole;
}

/** The most salient names that `shown` lacks, within `tokens`, by the entry that each belongs under. */
export function chooseNames(draft: Draft, shown: readonly Scan[], tokens: number): Map<Entry | undefined, string[]> {
  const { moment, entryOf, record, context } = draft;
  const table = moment.names;
  const values = new Float32Array(table.size).fill(1);
  for (const { names } of shown) {
    for (let i = 0; i < names.length; i += 3) values[table.find(names[i])] = 0;
  }
  const recencies = new Float64Array(moment.now + 1).map((_, message) => recencyOf(message, moment));
  const rows: number[] = [];
  for (let row = 0; row < table.size; row++) {
    if (values[row] === 0) continue;
    const [uses, seen] = [table.timesUsed(row), table.timesSeen(row)];
    // What the model has written, it writes again, and the more so the more lately it did.
    const utility = uses ? (1 + recencies[table.lastUsed(row)]) * (uses / (uses + 1)) : (0.3 * (seen - 1)) / (seen + 1);
    const score = scoreOf(
      { recency: recencies[table.lastSeen(row)] / 2, relevance: 0, utility, redundancy: 0 },
      moment.weights,
    );
    values[row] = (0.02 + score) / Math.sqrt(4 + table.endOf(row) - table.startOf(row));
    rows.push(row);
  }

  const lists = new Map<Entry | undefined, string[]>();
  const listed = new Set<string>();
  let left = tokens;
  for (const row of rows.sort((a, b) => values[b] - values[a] || a - b)) {
    if (left <= 0) break;
    const { block } = table.sourceOf(row);
    const name = listedName(table, row);
    if (!name || listed.has(name)) continue;
    if (
      record.stepOf(block)?.actions.some(({ subject }) => subject.split(/\s+/, 20).some(isSecretFile)) &&
      !block.fromModel
    )
      continue;
    listed.add(name);
    left -= context.counter.text(` ${name}`);
    const entry = entryOf.get(block);
    const list = lists.get(entry) ?? [];
    lists.set(entry, list);
    if (left >= 0) list.push(name);
  }
  return lists;
}
