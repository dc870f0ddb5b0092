// A Qwen Code log is a tree of rows that name their parents. Whatever the provider, messages are in Gemini's form.
import type { Json } from '../formats/format.ts';
import { isObject, objectsIn } from '../formats/shape.ts';
import { counted, geminiLog, type Log, lastBranch, sourceAt } from './log.ts';

const partsOf = ({ message }: Json): Json[] => (isObject(message) ? objectsIn(message.parts) : []);
const isMessage = (row: Json): boolean => row.type !== 'system' && partsOf(row).length > 0;

export const isQwenCodeLog = (rows: readonly Json[]): boolean => rows.some((row) => 'uuid' in row && isMessage(row));

/** The whole of the session's live branch, as a Gemini request. The log holds no system prompt and no tools. */
export function readQwenCodeLog(rows: readonly Json[]): Log {
  const branch = lastBranch(
    rows.filter((row) => 'uuid' in row),
    'uuid',
    'parentUuid',
  );
  const said = branch.filter(isMessage);
  const entries = said.map((row) => ({
    role: row.type === 'assistant' ? 'model' : 'user',
    items: partsOf(row),
    ...sourceAt(row),
  }));
  return geminiLog(entries, said.findLast((row) => row.model)?.model, [
    ...counted(rows.filter(isMessage).length - said.length, 'Rows of abandoned branches left out'),
    ...counted(branch.filter((row) => row.subtype === 'chat_compression').length, "Qwen Code's own compactions undone"),
  ]);
}
