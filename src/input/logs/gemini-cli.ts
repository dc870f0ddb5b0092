// A Gemini CLI log is a header and then a row for each message, which is written again whenever it changes. `$rewindTo`
// rows take messages back and `$set` rows replace fields of the header. Early versions wrote one document instead.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject, objectsIn } from '../../formats/shape.ts';
import { type Entry, geminiRequest } from './entries.ts';
import { type Log, sourceAt, tokenSum } from './log.ts';

/** A slash command, such as `/model flash`, which the CLI answers itself. A path has a second slash. */
const COMMAND = /^\/[\w:-]+(?:\s|$)/;

export const isGeminiCliLog = ([header]: readonly Json[]): boolean => 'sessionId' in header && 'projectHash' in header;

/** Content is a string, a part, or a list of either. */
const partsOf = (content: unknown): Json[] =>
  objectsIn([content].flat().map((part) => (typeof part === 'string' ? { text: part } : part))).filter(
    ({ text }) => text !== '',
  );

function resultOf({ id, name, result }: Json): Json[] {
  return typeof result === 'string'
    ? [{ functionResponse: { id, name, response: { output: result } } }]
    : partsOf(result);
}

/** A reply's row also holds its calls and their results. Its `thoughts` are for display, and are not sent back. */
function entriesOf(message: Json, row: Json): Entry[] {
  const parts = partsOf(message.content);
  const source = sourceAt(row, message.timestamp);
  if (message.type === 'user')
    return COMMAND.test(String(parts[0]?.text)) ? [] : [{ role: 'user', items: parts, ...source }];
  if (message.type !== 'gemini') return [];
  const calls = objectsIn(message.toolCalls);
  const unlisted = parts.some((part) => part.functionCall) ? [] : calls;
  return [
    {
      role: 'model',
      standsAlone: true,
      items: [...parts, ...unlisted.map(({ id, name, args }) => ({ functionCall: { id, name, args } }))],
      ...source,
    },
    ...calls.map((call) => ({ role: 'user', items: resultOf(call), ...sourceAt(row, call.timestamp) })),
  ];
}

/** A result can be recorded with its own call, with the calls beside it, and in a message of its own. */
function withoutRepeatedResults(entries: readonly Entry[]): Entry[] {
  const answered = new Set<unknown>();
  const isNew = ({ functionResponse: result }: Json): boolean => {
    if (!isObject(result) || result.id === undefined) return true;
    if (answered.has(result.id)) return false;
    answered.add(result.id);
    return true;
  };
  return entries.map((entry) => {
    if (entry.role === 'model') answered.clear();
    return { ...entry, items: entry.items.filter(isNew) };
  });
}

/** A reply follows another only after a call and its result, which early versions did not record. */
function unrecordedSteps(entries: readonly Entry[]): number {
  const said = entries.filter(({ role, items }) => role === 'model' || items.length > 0);
  return said.filter(({ role }, index) => role === 'model' && said[index + 1]?.role === 'model').length;
}

/** The whole of the session, less what was rewound, as a Gemini request. The log holds no system prompt and no tools. */
export function readGeminiCliLog(rows: readonly Json[]): Log {
  const messages = new Map<unknown, { message: Json; row: Json }>();
  let rewound = 0;
  let rewritten = 0;
  for (const row of rows) {
    const listed = objectsIn((isObject(row.$set) ? row.$set : row).messages);
    if (typeof row.$rewindTo === 'string') {
      const ids = [...messages.keys()];
      for (const id of ids.slice(Math.max(0, ids.indexOf(row.$rewindTo)))) rewound += Number(messages.delete(id));
    } else if (typeof row.id === 'string') {
      messages.set(row.id, { message: row, row });
    } else if (messages.size === 0) {
      for (const message of listed) messages.set(message.id ?? message, { message, row });
    } else if (listed.length > 0) {
      // A later list is the history after the CLI has summarised or masked it. We have the messages as they were.
      rewritten++;
    }
  }
  const kept = [...messages.values()];
  const entries = withoutRepeatedResults(kept.flatMap(({ message, row }) => entriesOf(message, row)));
  return {
    ...geminiRequest(entries, kept.findLast(({ message }) => message.model)?.message.model),
    firstBilledTokens: tokenSum(fieldsOf(kept.find(({ message }) => message.type === 'gemini')?.message.tokens).input),
    counts: {
      'Rewound messages left out': rewound,
      "Gemini CLI's own rewrites of the history undone": rewritten,
      'Steps whose tool results this log does not record, so that the real requests were more and larger':
        unrecordedSteps(entries),
    },
  };
}
