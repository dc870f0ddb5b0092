import type { ServerCommand } from './command.ts';
import { type Flags, leadingFlags, parseFlags, usageError } from './flags.ts';
import { PROXY_FLAGS, STATE_FLAG } from './server/flags.ts';

const flags: Flags = {
  ...PROXY_FLAGS,
  noSummarise: { help: 'Spend no tokens on summaries.' },
  ...STATE_FLAG,
  log: { value: 'FILE', help: "Append the proxy's line of JSON for each request to this file." },
};

export const wrapCommand: ServerCommand = {
  usage: 'wrap [FLAG…] CLIENT [ARGUMENT…]',
  summary: 'Run a coding agent behind the proxy: claude, codex, opencode, pi, gemini or qwen.',
  flags,
  notes: `Flags go before CLIENT. All that follows it is the client's, and so is the exit code.
Summaries are on by default. No file of the client's is changed.`,
  ownArguments: (args) => leadingFlags(args, flags),
  async start(args) {
    const own = leadingFlags(args, flags);
    const { values } = parseFlags(own, flags);
    const [command, ...rest] = args.slice(own.length);
    if (!command) throw usageError('name the client to run, as in: contextfold wrap claude');
    // Loaded only now, so that the commands that need no server start quickly.
    const { wrap } = await import('./wrap/wrap.ts');
    return wrap(command, rest[0] === '--' ? rest.slice(1) : rest, values);
  },
};
