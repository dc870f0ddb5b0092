import { ContextfoldError } from '../errors.ts';
import type { FormatName, Json } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { isObject } from '../formats/shape.ts';
import { decodeBody } from '../json/decode.ts';
import { type Step, stepsOf } from '../json/locate.ts';
import { readFiles } from './bytes.ts';
import { KNOWN_LOGS, READERS } from './logs/kinds.ts';
import type { Log } from './logs/log.ts';
import { timeline } from './logs/times.ts';
import { type Records, readRecords } from './records.ts';

/** A conversation that took place. */
export interface Recording extends Pick<Log, 'title' | 'cacheLifetime' | 'firstBilledTokens'> {
  /** It has passed the checks of its format. */
  readonly request: unknown;
  /**
   * For each of the request's messages, when it was complete, in milliseconds since 1970. So the request that ended
   * with a message was sent at that message's time. Times never go back. Only a log has them.
   */
  readonly times?: readonly number[];
}

export interface Input {
  /** What the file is, such as a Claude Code log. */
  readonly kind: string;
  /** Never empty. */
  readonly recordings: readonly Recording[];
  /** What was left out or undone, in sentences. */
  readonly notes: readonly string[];
}

interface Found extends Recording {
  /** Where in the file's value a place in the request came from. */
  origin(steps: readonly Step[]): readonly Step[];
}

/** What one file holds, before it is checked. */
interface Reading {
  readonly kind: string;
  readonly found: readonly Found[];
  /** Only a log or an export has them. */
  readonly counts?: readonly Log['counts'][];
}

const LIST_KEYS = ['messages', 'input', 'contents', 'prompt'];
const EXPECTED = `expected a request body, an array of messages, JSON Lines of either, ${KNOWN_LOGS}`;

const isMessage = (row: unknown): boolean => isObject(row) && ['role', 'parts', 'call_id'].some((key) => key in row);
/** What `compact --json` and the Worker return. */
const isResult = (row: unknown): row is Json => isObject(row) && 'body' in row && 'report' in row;
const isRequest = (row: unknown): boolean =>
  Array.isArray(row) || isResult(row) || (isObject(row) && !isMessage(row) && LIST_KEYS.some((key) => key in row));

/** The steps to a row in a file's value, which is that row itself if it is no list. */
const stepsToRow = ({ value }: Records, index: number): Step[] => (Array.isArray(value) ? [index] : []);

function readLogs(records: Records, rows: readonly Json[]): Reading | undefined {
  for (const [kind, read] of READERS) {
    const logs = read(rows);
    if (!logs) continue;
    const found = logs
      .filter(({ sources }) => sources.length > 0)
      .map(
        ({ body, sources, counts, ...facts }): Found => ({
          request: body,
          times: timeline(sources.map(({ time }) => time)),
          ...facts,
          origin: ([, message]) => stepsToRow(records, Math.max(0, rows.indexOf(sources[Number(message)]?.row))),
        }),
      );
    if (found.length === 0) throw new ContextfoldError('invalid_request', `this ${kind} holds no messages`);
    const empty = { 'Conversations without messages left out': logs.length - found.length };
    return { kind, found, counts: [...logs.map(({ counts }) => counts), empty] };
  }
  return undefined;
}

function interpret(records: Records): Reading {
  const { value, isLines, unfinished, lineOf } = records;
  const rows: unknown[] = Array.isArray(value) ? value : [value];
  const logs = rows.length > 0 && rows.every(isObject) && readLogs(records, rows);
  if (logs) return logs;
  if (unfinished.length > 0) throw unfinished[0];

  if (isRequest(rows[0])) {
    const found = rows.map(
      (row, index): Found => ({
        request: isResult(row) ? row.body : row,
        origin: (steps) => [...stepsToRow(records, index), ...(isResult(row) ? ['body'] : []), ...steps],
      }),
    );
    return { kind: rows.length > 1 ? 'Requests' : 'Request body', found };
  }
  // Without this check, any list of objects with a `type` would pass for Responses items of unknown kinds.
  if (!rows.some(isMessage))
    throw new ContextfoldError('invalid_request', `line ${lineOf([])}: no messages found; ${EXPECTED}`);
  const origin: Found['origin'] = ([index = 0, ...steps]) => [...stepsToRow(records, Number(index)), ...steps];
  return { kind: isLines ? 'JSON Lines' : 'Array of messages', found: [{ request: rows, origin }] };
}

/** Why a request fails the checks of its format, if it does. */
function faultIn(request: unknown, format?: FormatName): ContextfoldError | undefined {
  try {
    readTranscript(request, format);
    return undefined;
  } catch (error) {
    if (ContextfoldError.is(error)) return error;
    throw error;
  }
}

function readFile(bytes: Uint8Array, format?: FormatName): Input & Pick<Reading, 'counts'> {
  const records = readRecords(decodeBody(bytes, true));
  const { kind, found, counts } = interpret(records);
  const notes = records.unfinished.map(({ message }) => `An unfinished record was left out (${message}).`);
  const faults = found.map(({ request }) => faultIn(request, format));
  const recordings = found.filter((_, index) => !faults[index]).map(({ origin, ...recording }) => recording);
  const cause = faults.find(Boolean);
  if (cause) {
    const line = records.lineOf(found[faults.indexOf(cause)].origin(stepsOf(cause.path)));
    const message = `line ${line}: ${cause.message}`;
    // Nobody can mend an export, so one odd conversation must not cost its owner all the others.
    if (!counts || recordings.length === 0) throw new ContextfoldError(cause.code, message, { cause });
    notes.push(`Unreadable conversations left out: ${found.length - recordings.length} (the first at ${message}).`);
  }
  return { kind, recordings, notes, counts };
}

/** A sentence for each thing that was counted, with its total over all the conversations. */
function describeCounts(counts: readonly Log['counts'][]): string[] {
  const totals = new Map<string, number>();
  for (const [label, count] of counts.flatMap(Object.entries)) totals.set(label, (totals.get(label) ?? 0) + count);
  return [...totals].filter(([, total]) => total > 0).map(([label, total]) => `${label}: ${total}.`);
}

/** Reads a file in any of the forms that people have. An error names the cause and the line, and quotes no text. */
export async function readInput(stream: ReadableStream<Uint8Array<ArrayBuffer>>, format?: FormatName): Promise<Input> {
  const files = (await readFiles(stream)).map((bytes) => readFile(bytes, format));
  return {
    kind: files[0].kind,
    recordings: files.flatMap(({ recordings }) => recordings),
    notes: [...describeCounts(files.flatMap(({ counts = [] }) => counts)), ...files.flatMap(({ notes }) => notes)],
  };
}
