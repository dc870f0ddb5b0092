// What kind of thing a step did, which decides how much its entry is worth.
import { wordsOf } from '../history/describe-call.ts';
import type { Effect } from '../history/shell.ts';
import { IN_BACKGROUND, type Output, SHORT_OUTPUT } from './output.ts';
import type { Step } from './record.ts';

const CHANGES =
  /\b(send|post|reply|create|add|update|set|delete|remove|cancel|book|pay|refund|transfer|order|submit|publish|deploy|write|save|upload|move|rename|merge|close|start|stop|kill|schedule|assign|invite|present|enter|exchange|return|modify)\b/;
const LOOKS =
  /\b(get|list|search|read|find|fetch|query|lookup|view|show|grep|glob|ls|describe|retrieve|check|parse|calculat\w+|think)\b/;

export function effectOfStep({ actions, call }: Step, { text }: Output): Effect {
  // A job that was started is still running, whatever started it.
  if (text.length <= 2 * SHORT_OUTPUT && IN_BACKGROUND.test(text)) return 'change';
  const effects = actions.map(({ tool, command, access }): Effect => {
    if (command) return command.effect;
    if (access) return access.kind === 'read' ? 'look' : 'run';
    const words = wordsOf(tool.slice(tool.lastIndexOf('__') + 1)).trim();
    // The verb comes first, as in `add_to_list` and `get_order`.
    if (LOOKS.test(words) && !CHANGES.test(words.split(' ')[0])) return 'look';
    // A call whose name does not say has changed something if it had more to tell than to hear.
    return CHANGES.test(words) || (call?.part.text.length ?? 0) > 2 * text.length + 100 ? 'change' : 'run';
  });
  return effects.includes('change') ? 'change' : effects.includes('run') ? 'run' : 'look';
}

/** What a step ran, and where. A later step with the same program tells how that work went on. */
export function programAt({ actions: [{ command, subject, directory }], entered }: Step): string {
  return command ? `in ${directory ?? command.enters ?? entered} ${command.program}` : subject;
}

/** Whether a step is told by the entry of a file or by the task list, and needs none of its own. */
export function isToldElsewhere({ keepsTasks, actions, role }: Step): boolean {
  if (actions.length === 1 && actions[0].access) return !role;
  return Boolean(keepsTasks) || actions.every(({ access }) => access && access.kind !== 'read');
}
