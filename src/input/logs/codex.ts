// A Codex rollout wraps each Responses item in a `response_item` row, among events that repeat them for display.
// Early versions wrote the items bare, between `record_type` rows.
import { textsOf } from '../../formats/blocks.ts';
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject } from '../../formats/shape.ts';
import { type Log, modelField, sourceAt, tokenSum } from './log.ts';

/** Items that Codex keeps for itself and never sends. */
const PRIVATE_ITEMS = new Set<unknown>(['ghost_snapshot', 'other']);
/** A provider's summary of the items before it. */
const SUMMARY_ITEMS = new Set<unknown>(['compaction', 'compaction_summary', 'context_compaction']);
/** How the user-role messages that Codex writes itself begin. They do not start a turn. */
const CONTEXT_OPENING =
  /^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|user_shell_command|turn_aborted|skill|subagent_notification)>)/;

const payloadOf = (row: Json): Json => fieldsOf(row.payload);
const isWrapped = (row: Json): boolean => isObject(row.payload) && /^(session_meta|response_item)$/.test(`${row.type}`);
const isEarlyHeader = (row: Json): boolean => 'id' in row && 'timestamp' in row && !('type' in row || 'role' in row);
const startsTurn = (item: Json): boolean =>
  item.role === 'user' && !textsOf(item.content).some((text) => CONTEXT_OPENING.test(text));

export const isCodexLog = (rows: readonly Json[]): boolean =>
  rows.some(isWrapped) || (isEarlyHeader(rows[0]) && rows.some((row) => row.type === 'message'));

/** The whole of the session, less the turns that were rolled back, as a Responses request. It holds no tools. */
export function readCodexLog(rows: readonly Json[]): Log {
  const isEarly = !rows.some(isWrapped);
  const entries: { item: Json; row: Json }[] = [];
  let model: unknown;
  let instructions: unknown;
  let firstBilledTokens: number | undefined;
  let rolledBack = 0;
  let compactions = 0;

  for (const row of rows) {
    const payload = isEarly ? row : payloadOf(row);
    if (isEarly ? row.type : row.type === 'response_item') {
      const isUndone = SUMMARY_ITEMS.has(payload.type) && entries.length > 0;
      if (!isUndone && !PRIVATE_ITEMS.has(payload.type)) entries.push({ item: payload, row });
    } else if (row.type === 'session_meta') {
      const base = payload.base_instructions;
      instructions ??= isObject(base) ? base.text : base;
    } else if (row.type === 'turn_context') {
      model = payload.model ?? model;
    } else if (row.type === 'compacted') {
      // What a compaction left is needed only when the log does not hold what came before it.
      const left = Array.isArray(payload.replacement_history) ? payload.replacement_history.filter(isObject) : [];
      if (entries.length > 0) compactions++;
      else for (const item of left) entries.push({ item, row });
    } else if (payload.type === 'token_count') {
      firstBilledTokens ??= tokenSum(fieldsOf(fieldsOf(payload.info).last_token_usage).input_tokens);
    } else if (payload.type === 'thread_rolled_back') {
      for (let turns = Number(payload.num_turns); turns > 0; turns--, rolledBack++) {
        const start = entries.findLastIndex(({ item }) => startsTurn(item));
        if (start < 0) break;
        entries.length = start;
      }
    }
  }

  return {
    body: {
      ...modelField(model),
      ...(typeof instructions === 'string' && { instructions }),
      input: entries.map(({ item }) => item),
    },
    sources: entries.map(({ row }) => sourceAt(row, row.timestamp)),
    firstBilledTokens,
    counts: { 'Rolled-back turns left out': rolledBack, "Codex's own compactions undone": compactions },
  };
}
