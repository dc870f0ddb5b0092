// Names that no quoted passage shows are listed by themselves: identifiers, paths, ids and addresses.

import type { Block } from '../history/block.ts';
import type { Scan } from '../kernels/engines.ts';
import type { NameTable } from '../salience/name-table.ts';
import { type Moment, recencyOf, scoreOf } from '../salience/salience.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Draft, Entry } from './entry.ts';
import { envelopeLength } from './output.ts';
import type { Step } from './record.ts';

/** How far an address or a path may reach to either side of a name in it. */
const REACH = 100;
/** The most utility that a name has if tools keep showing it and the model has never written it. */
const SHOWN_AGAIN = 0.15;
const LEAST_SCORE = 0.01;
/** A longer name, such as an address, is listed only if it has come up again. */
const LONG_NAME = 50;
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

/** Members that nearly every list, string or object has. */
const COMMON_MEMBER =
  /\.(length|size|push|map|filter|slice|join|split|trim|includes|append|get|set|has|add|name|id|type|value|text|data)$/;
const FIELD_NAME = /^\\*":/;
const CAPITALS = /^[A-Z]{4,8}$/;

function isNoise(name: string, before: string, isUsed: boolean, isCode: boolean): boolean {
  if (MEASURE.test(name) || (isCode && CAPITALS.test(name))) return true;
  // After a slash or a hyphen such a word is a directory or a flag, and where a command begins it is a program.
  if (HYPHENATED_WORD.test(name)) return !/[/`-]$|[&|;] $/.test(before) && !(isUsed && /(^|\n)$/.test(before));
  if (!PLAIN_MEMBER.test(name) || EXTENSION.test(name) || before.endsWith('/')) return false;
  return COMMON_MEMBER.test(name) || !(isUsed || /\.[A-Z]/.test(name));
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** A name as it is listed, or nothing if it is noise or a secret. A piece of a path or an address comes with the rest. */
function listedName(table: NameTable, row: number, isCode: boolean): string | undefined {
  const { text } = table.sourceOf(row);
  const [start, end] = [table.startOf(row), table.endOf(row)];
  const name = text.slice(start, end);
  // After a backslash, the first letter may belong to an escape.
  if (text[start - 1] === '\\' || FIELD_NAME.test(text.slice(end, end + 4))) return undefined;
  if (isNoise(name, text.slice(Math.max(0, start - 2), start), table.timesUsed(row) > 0, isCode)) return undefined;
  const around = text.slice(Math.max(0, start - REACH), end + REACH);
  if (/\d/.test(name) || /pass|pwd|secret|key|token|cookie|curl|\.env|:\/\//i.test(around)) {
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

/** What a name is worth for its length. Relevance and redundancy say nothing of a single word. */
function valueOfName(row: number, recencies: Float64Array, { names: table, weights }: Moment): number {
  const [uses, seen, start, end] = [table.timesUsed(row), table.timesSeen(row), table.startOf(row), table.endOf(row)];
  // What the model has written it writes again, and the more so the more lately it did.
  const utility = uses
    ? (1 + recencies[table.lastUsed(row)]) * (uses / (uses + 1))
    : (SHOWN_AGAIN * (seen - 1)) / (seen + 1);
  const score = scoreOf({ recency: recencies[table.lastSeen(row)] / 4, relevance: 0, utility, redundancy: 0 }, weights);
  // Files and functions are what an agent goes back to.
  const { text } = table.sourceOf(row);
  const isFile = text[start - 1] === '/' || EXTENSION.test(text.slice(end - 5, end));
  return ((isFile ? 2 : text[end] === '(' ? 1.3 : 1) * (LEAST_SCORE + score)) / Math.sqrt(4 + end - start);
}

/** Whether a name may be listed from the step in which it last stood. */
function isListable(name: string, { fromModel }: Block, step: Step | undefined): boolean {
  if (!step) return true;
  if (step.keepsTasks || (!fromModel && step.isSecret)) return false;
  // A name that is only in the text that an edit replaced may no longer exist.
  const edits = step.actions.map(({ access }) => (fromModel && access?.kind === 'edit' ? access.replacements : []));
  return edits.every(({ length }) => !length) || edits.some((edit) => edit.some(({ after }) => after.includes(name)));
}

/** The most salient names that `shown` lacks, within `tokens`, by the entry that each belongs under. */
export function chooseNames(draft: Draft, shown: readonly Scan[], tokens: number): Map<Entry | undefined, string[]> {
  const { moment, entryOf, record, context } = draft;
  const table = moment.names;
  const isShown = new Set<number>();
  for (const { names } of shown) for (let i = 0; i < names.length; i += 3) isShown.add(table.find(names[i]));
  const recencies = new Float64Array(moment.now + 1).map((_, message) => recencyOf(message, moment));
  const values = new Float32Array(table.size);
  const rows: number[] = [];
  for (let row = 0; row < table.size; row++) {
    if (isShown.has(row)) continue;
    values[row] = valueOfName(row, recencies, moment);
    rows.push(row);
  }

  const lists = new Map<Entry | undefined, string[]>();
  const listed = new Set<string>();
  const envelopes = new Map<Block, number>();
  let left = tokens;
  for (const row of rows.sort((a, b) => values[b] - values[a] || a - b)) {
    const { block, text } = table.sourceOf(row);
    const envelope = envelopes.get(block) ?? envelopeLength(text);
    envelopes.set(block, envelope);
    if (table.startOf(row) < envelope) continue;
    const step = record.stepOf(block);
    const name = listedName(table, row, step?.actions[0].kind !== 'call');
    if (!name || listed.has(name) || !isListable(name, block, step)) continue;
    if (name.length > LONG_NAME && !table.timesUsed(row) && table.timesSeen(row) < 3) continue;
    left -= context.counter.text(` ${name}`);
    if (left < 0) break;
    listed.add(name);
    const entry = entryOf.get(block);
    const list = lists.get(entry) ?? [];
    list.push(name);
    lists.set(entry, list);
  }
  return lists;
}
