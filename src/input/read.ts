import { ContextfoldError } from '../errors.ts';
import type { FormatName, Json } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { isObject } from '../formats/shape.ts';
import { decodeBody } from '../json/decode.ts';
import { type Step, stepsOf } from '../json/locate.ts';
import { readBytes } from './bytes.ts';
import { isClaudeCodeLog, readClaudeCodeLog } from './claude-code.ts';
import { isCodexLog, readCodexLog } from './codex.ts';
import { isGeminiCliLog, readGeminiCliLog } from './gemini-cli.ts';
import type { Log } from './log.ts';
import { isPiLog, readPiLog } from './pi.ts';
import { isQwenCodeLog, readQwenCodeLog } from './qwen-code.ts';
import { type Records, readRecords } from './records.ts';
import { timeline } from './times.ts';

/** A conversation that took place. */
export interface Recording extends Pick<Log, 'cacheLifetime'> {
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

type Reading = Omit<Input, 'recordings'> & { readonly found: readonly Found[] };

/** Qwen Code's rows resemble Claude Code's, so it is tried first. */
const LOGS = [
  { kind: 'Qwen Code log', matches: isQwenCodeLog, read: readQwenCodeLog },
  { kind: 'Gemini CLI log', matches: isGeminiCliLog, read: readGeminiCliLog },
  { kind: 'pi log', matches: isPiLog, read: readPiLog },
  { kind: 'Claude Code log', matches: isClaudeCodeLog, read: readClaudeCodeLog },
  { kind: 'Codex log', matches: isCodexLog, read: readCodexLog },
];
const LIST_KEYS = ['messages', 'input', 'contents', 'prompt'];
const EXPECTED =
  'expected a request body, an array of messages, JSON Lines of either, or a log of Claude Code, Codex, Gemini CLI, pi or Qwen Code';

const isMessage = (row: unknown): boolean => isObject(row) && ['role', 'parts', 'call_id'].some((key) => key in row);
/** What `compact --json` and the Worker return. */
const isResult = (row: unknown): row is Json => isObject(row) && 'body' in row && 'report' in row;
const isRequest = (row: unknown): boolean =>
  Array.isArray(row) || isResult(row) || (isObject(row) && !isMessage(row) && LIST_KEYS.some((key) => key in row));

function interpret({ value, isLines, unfinished, lineOf }: Records): Reading {
  const rows: unknown[] = Array.isArray(value) ? value : [value];
  const rowAt = (index: number): Step[] => (Array.isArray(value) ? [index] : []);

  const objects = rows.filter(isObject);
  const source = objects.length > 0 && objects.length === rows.length && LOGS.find(({ matches }) => matches(objects));
  if (source) {
    const log = source.read(objects);
    const origin: Found['origin'] = ([, message]) =>
      rowAt(Math.max(0, objects.indexOf(log.sources[Number(message)]?.row)));
    const leftOut = unfinished.map(({ message }) => `An unfinished record was left out (${message}).`);
    if (log.sources.length === 0)
      throw new ContextfoldError('invalid_request', `this ${source.kind} holds no messages`);
    const times = timeline(log.sources.map(({ time }) => time));
    return {
      kind: source.kind,
      found: [{ request: log.body, times, cacheLifetime: log.cacheLifetime, origin }],
      notes: [...log.notes, ...leftOut],
    };
  }
  if (unfinished.length > 0) throw unfinished[0];

  if (isRequest(rows[0])) {
    const found = rows.map(
      (row, index): Found => ({
        request: isResult(row) ? row.body : row,
        origin: (steps) => [...rowAt(index), ...(isResult(row) ? ['body'] : []), ...steps],
      }),
    );
    return { kind: rows.length > 1 ? 'Requests' : 'Request body', found, notes: [] };
  }
  // Without this check, any list of objects with a `type` would pass for Responses items of unknown kinds.
  if (!rows.some(isMessage))
    throw new ContextfoldError('invalid_request', `line ${lineOf([])}: no messages found; ${EXPECTED}`);
  const origin: Found['origin'] = ([index = 0, ...steps]) => [...rowAt(Number(index)), ...steps];
  return { kind: isLines ? 'JSON Lines' : 'Array of messages', found: [{ request: rows, origin }], notes: [] };
}

/** Reads a file in any of the forms that people have. An error names the cause and the line, and quotes no text. */
export async function readInput(stream: ReadableStream<Uint8Array<ArrayBuffer>>, format?: FormatName): Promise<Input> {
  const records = readRecords(decodeBody(await readBytes(stream), true));
  const { kind, found, notes } = interpret(records);
  for (const { request, origin } of found) {
    try {
      readTranscript(request, format);
    } catch (cause) {
      if (!ContextfoldError.is(cause)) throw cause;
      throw new ContextfoldError(cause.code, `line ${records.lineOf(origin(stepsOf(cause.path)))}: ${cause.message}`, {
        cause,
      });
    }
  }
  return { kind, recordings: found.map(({ origin, ...recording }) => recording), notes };
}
