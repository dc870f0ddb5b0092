// A Claude Code log is a tree. Each row names its parent, a rewind starts a branch beside the old one, and a reply is
// written one block to a row, so that parallel calls and their results also fork it.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject, objectsIn } from '../../formats/shape.ts';
import { type Log, tokenSum } from './log.ts';
import { later, timeFrom } from './times.ts';

const isMessage = (row: Json): boolean => (row.type === 'user' || row.type === 'assistant') && isObject(row.message);
const messageOf = (row: Json): Json => fieldsOf(row.message);
const usageOf = (row: Json): Json => fieldsOf(messageOf(row).usage);
const isBoundary = (row: Json): boolean => row.subtype === 'compact_boundary';
const isSubagent = (row: Json): boolean => Boolean(row.isSidechain || row.parent_tool_use_id);
const replyIdOf = (row: Json): unknown => (row.type === 'assistant' ? messageOf(row).id : undefined);

/** A row that holds a message in a shape that we do not know, which the user must hear of. */
function isStrange(row: Json): boolean {
  const { content } = messageOf(row);
  if (!isMessage(row)) return content !== undefined;
  return typeof content !== 'string' && !(Array.isArray(content) && content.every(isObject));
}

export const isClaudeCodeLog = (rows: readonly Json[]): boolean => rows.some(isMessage);

const asBlocks = (content: unknown): Json[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : objectsIn(content);

/** Newer logs record under `rendered` what an attachment put in the request. Older ones only hold what was typed mid-turn. */
function attachedBlocks({ attachment, rendered }: Json): Json[] {
  if (!isObject(attachment)) return [];
  const blocks = objectsIn(rendered ?? attachment.rendered).flatMap(({ content }) => asBlocks(content));
  return blocks.length === 0 && attachment.type === 'queued_command' ? asBlocks(attachment.prompt) : blocks;
}

/** What the model saw of a row, as content blocks. */
function blocksOf(row: Json): Json[] {
  const message = messageOf(row);
  // Claude Code shows these to the user as replies, but no model wrote them.
  if (row.isApiErrorMessage || message.model === '<synthetic>') return [];
  const blocks = isMessage(row) ? asBlocks(message.content) : attachedBlocks(row);
  return blocks.filter((block) => block.type !== 'text' || String(block.text).trim());
}

/** Resuming or compacting a session can write a row a second time. */
function withoutCopies(rows: readonly Json[]): Json[] {
  const seen = new Set<unknown>();
  return rows.filter((row) => (row.uuid === undefined ? isMessage(row) : !seen.has(row.uuid) && seen.add(row.uuid)));
}

/** The rows from the one at `last` back to the start, through the log's own compactions. */
function ancestry(rows: readonly Json[], last: number): Set<Json> {
  const indexOf = new Map(rows.map((row, index) => [row.uuid, index]));
  indexOf.delete(undefined);
  const chain = new Set<Json>();
  let index = last;
  while (index >= 0 && !chain.has(rows[index])) {
    const row = rows[index];
    chain.add(row);
    if (row.parentUuid === null && !isBoundary(row)) break;
    const parent = indexOf.get(isBoundary(row) ? row.logicalParentUuid : row.parentUuid);
    // Where the link is missing, or points past a boundary to a row that it preserved, the order of the file stands in.
    index = parent === undefined || (isBoundary(row) && parent > index) ? index - 1 : parent;
  }
  return chain;
}

/** How the rows of a `!` or `/` command begin, which Claude Code runs without asking the model. */
const LOCAL_COMMAND = /^\s*<(?:bash-|command-|local-command-)/;
const isLocal = (row: Json): boolean =>
  !isMessage(row) || Boolean(row.isMeta) || LOCAL_COMMAND.test(String(blocksOf(row)[0]?.text));

/**
 * The branch that the session ended on. A local command can hang off any earlier row, as when it is run in a second
 * window, so it extends that branch only if it follows from it.
 */
function liveBranch(rows: readonly Json[]): Set<Json> {
  const toEnd = ancestry(
    rows,
    rows.findLastIndex((row) => blocksOf(row).length > 0),
  );
  const lastSaid = rows.findLastIndex((row) => blocksOf(row).length > 0 && !isLocal(row));
  return lastSaid < 0 || toEnd.has(rows[lastSaid]) ? toEnd : ancestry(rows, lastSaid);
}

interface Draft {
  readonly role: 'user' | 'assistant';
  readonly row: Json;
  time: number | undefined;
  readonly results: Json[];
  readonly blocks: Json[];
}

/** Joins the rows of each reply, and puts each result first in the message after its call, as the API demands. */
function assemble(rows: readonly Json[], chain: ReadonlySet<Json>): { turns: Draft[]; rewound: number } {
  const liveReplies = new Set([...chain].map(replyIdOf).filter(Boolean));
  const turns: Draft[] = [];
  const turnOfReply = new Map<unknown, number>();
  const turnOfCall = new Map<unknown, number>();
  const lastTurn = (role: Draft['role'], row: Json): number => {
    if (turns.at(-1)?.role !== role) turns.push({ role, row, time: undefined, results: [], blocks: [] });
    return turns.length - 1;
  };
  const add = (index: number, block: Json, row: Json): void => {
    const turn = turns[index];
    turn[block.type === 'tool_result' ? 'results' : 'blocks'].push(block);
    turn.time = later(turn.time, timeFrom(row.timestamp));
  };
  let rewound = 0;

  for (const row of rows) {
    const blocks = blocksOf(row);
    // A summary stands for rows that we have in full, unless the log starts with it.
    if (blocks.length === 0 || (row.isCompactSummary && turns.length > 0)) continue;
    const reply = replyIdOf(row);
    if (!chain.has(row) && !liveReplies.has(reply) && !blocks.some((block) => turnOfCall.has(block.tool_use_id))) {
      rewound++;
    } else if (row.type === 'assistant') {
      const index = turnOfReply.get(reply) ?? lastTurn('assistant', row);
      if (reply) turnOfReply.set(reply, index);
      for (const block of blocks) {
        add(index, block, row);
        if (block.type === 'tool_use') turnOfCall.set(block.id, index);
      }
    } else {
      for (const block of blocks) {
        const call = turnOfCall.get(block.tool_use_id);
        turnOfCall.delete(block.tool_use_id);
        const index = call !== undefined && call + 1 < turns.length ? call + 1 : lastTurn('user', row);
        add(index, block, row);
      }
    }
  }
  return { turns, rewound };
}

/** The log leaves cache markers out, but each reply's usage says what was written. Claude Code mostly asks for the hour. */
function cacheLifetimeOf(rows: readonly Json[]): Log['cacheLifetime'] {
  const written = (field: string): number =>
    rows.reduce((sum, row) => sum + (Number(fieldsOf(usageOf(row).cache_creation)[field]) || 0), 0);
  return written('ephemeral_5m_input_tokens') > written('ephemeral_1h_input_tokens') ? 'short' : 'long';
}

/** The whole of the session's live branch, as a Messages request. The log holds no system prompt and no tools. */
export function readClaudeCodeLog(all: readonly Json[]): Log {
  // A subagent's own file holds nothing but such rows.
  const hasMainAgent = all.some((row) => isMessage(row) && !isSubagent(row));
  const rows = withoutCopies(hasMainAgent ? all.filter((row) => !isSubagent(row)) : all);
  const chain = liveBranch(rows);
  const { turns, rewound } = assemble(rows, chain);
  const lastReply = rows.findLast((row) => row.type === 'assistant' && chain.has(row) && blocksOf(row).length > 0);
  const summaries = rows.filter((row) => row.isCompactSummary && chain.has(row) && row !== turns[0]?.row);
  const first = usageOf(turns.find(({ role }) => role === 'assistant')?.row ?? {});
  return {
    body: {
      ...(lastReply && { model: messageOf(lastReply).model }),
      messages: turns.map(({ role, results, blocks }) => ({ role, content: [...results, ...blocks] })),
    },
    sources: turns,
    cacheLifetime: cacheLifetimeOf(rows),
    firstBilledTokens: tokenSum(first.input_tokens, first.cache_read_input_tokens, first.cache_creation_input_tokens),
    counts: {
      'Subagent rows left out': hasMainAgent ? all.filter((row) => isMessage(row) && isSubagent(row)).length : 0,
      'Messages of an unknown shape left out': rows.filter(isStrange).length,
      'Rows of abandoned branches left out': rewound,
      "Claude Code's own compactions undone": summaries.length,
    },
  };
}
