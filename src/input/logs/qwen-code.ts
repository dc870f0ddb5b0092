// A Qwen Code log is a tree of rows that name their parents. Whatever the provider, messages are in Gemini's form.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject, objectsIn } from '../../formats/shape.ts';
import { lastBranch } from './branches.ts';
import { geminiRequest } from './entries.ts';
import { type Log, sourceAt, tokenSum } from './log.ts';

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
    ...sourceAt(row, row.timestamp),
  }));
  return {
    ...geminiRequest(entries, said.findLast((row) => row.model)?.model),
    firstBilledTokens: tokenSum(
      fieldsOf(said.find(({ type }) => type === 'assistant')?.usageMetadata).promptTokenCount,
    ),
    counts: {
      'Rows of abandoned branches left out': rows.filter(isMessage).length - said.length,
      "Qwen Code's own compactions undone": branch.filter((row) => row.subtype === 'chat_compression').length,
    },
  };
}
