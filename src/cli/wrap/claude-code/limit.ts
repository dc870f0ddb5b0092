// Where Claude Code compacts by itself depends on the model, the plan, the user's settings and flags that Anthropic
// serves. So Claude Code is asked, once for each model.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch, Program, Wrapped } from '../client.ts';
import { askClaude } from './ask.ts';
import { homeOf, limitFlags } from './settings.ts';

interface ContextUsage {
  readonly maxTokens: number;
  /** Absent if the user has turned compaction off. */
  readonly autoCompactThreshold?: number;
}

/** The lowest limit that Claude Code has by default. It stands in when Claude Code does not answer. */
const LOWEST_DEFAULT = 167_000;
/** Claude Code holds this much of the window back for its summary, and takes a percentage of the rest. */
const SUMMARY_TOKENS = 20_000;

async function askLimit(program: Program, session: Launch, model: string): Promise<number> {
  const asking = { ...program, args: [...program.args, ...limitFlags(session), `--model=${model}`] };
  const { answer: usage } = await askClaude<ContextUsage>(asking, { subtype: 'get_context_usage', detail: 'summary' });
  if (!usage?.maxTokens) return LOWEST_DEFAULT;
  const { maxTokens, autoCompactThreshold } = usage;
  if (!autoCompactThreshold) return maxTokens;
  // Claude Code obeys this variable, but leaves it out of its answer.
  const percent = Number.parseFloat(session.env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE ?? '');
  if (!(percent > 0)) return autoCompactThreshold;
  return Math.min(autoCompactThreshold, ((maxTokens - SUMMARY_TOKENS) * percent) / 100);
}

/** `session` is the user's own, and its environment holds what the settings add. */
export function limitOf(program: Program, session: Launch): NonNullable<Wrapped['limit']> {
  const limits = new Map<string, Promise<number>>();
  return (model, headers) => {
    const chosen = headers.get('anthropic-beta')?.includes('context-1m') ? `${model}[1m]` : model;
    // The command /autocompact writes this file in the middle of a session.
    const settings = statSync(join(homeOf(program.env), 'settings.json'), { throwIfNoEntry: false });
    const key = `${chosen} ${settings?.mtimeMs}`;
    if (!limits.has(key))
      limits.set(
        key,
        askLimit(program, session, chosen).catch(() => LOWEST_DEFAULT),
      );
    return limits.get(key);
  };
}
