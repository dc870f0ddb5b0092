// Claude Code shows the person what a hook prints as its `systemMessage`, and does not send that to the model. A notice
// waits in a file that is named after its session, until that session's next hook prints it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from './settings.ts';

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The settings' hooks, and after them the one that prints notices. It needs a POSIX shell, which Windows may lack. */
export function withNoticeHooks({ hooks }: Partial<Settings>, folder: string): Settings['hooks'] | undefined {
  if (process.platform === 'win32') return hooks;
  const file = `${quoted(folder)}/"$CLAUDE_CODE_SESSION_ID".notice`;
  const ours = { hooks: [{ type: 'command', command: `{ cat ${file} && rm ${file}; } 2>/dev/null || true` }] };
  return { ...hooks, PostToolUse: [...(hooks?.PostToolUse ?? []), ours], Stop: [...(hooks?.Stop ?? []), ours] };
}

export function leaveNotice(folder: string, line: string, headers: Headers): void {
  const session = headers.get('x-claude-code-session-id') ?? '';
  if (!/^[\w-]+$/.test(session)) return;
  try {
    writeFileSync(join(folder, `${session}.notice`), JSON.stringify({ systemMessage: line }));
  } catch {
    // A notice is not worth the reply that it comes with.
  }
}
