#!/usr/bin/env node
import { createRequire } from 'node:module';
import { ContextfoldError } from '../errors.ts';
import { type Command, EXIT, type ServerCommand } from './command.ts';
import { compactCommand } from './compact.ts';
import { countCommand } from './count.ts';
import { flagHelp, inTermsOfFlags, libraryOptions, parseFlags, usageError } from './flags.ts';
import { print, tell } from './io.ts';
import { replayCommand } from './replay.ts';
import { serveCommand } from './serve.ts';
import { wrapCommand } from './wrap.ts';

const COMMANDS = new Map<string, Command | ServerCommand>([
  ['wrap', wrapCommand],
  ['serve', serveCommand],
  ['compact', compactCommand],
  ['count', countCommand],
  ['replay', replayCommand],
]);

const ABOUT_FILES = `FILE may be gzipped, and holds one of these:
  a request body, an array of messages, or JSON Lines of either
  a log of Claude Code, Codex, Gemini CLI, opencode, pi, Qwen Code, SWE-agent or mini-swe-agent
  a data export of ChatGPT or Claude (the ZIP archive or its conversations.json), or ShareGPT
With no FILE, or with -, standard input is read.

Exit codes: 0 done, 1 an input could not be read, 2 wrong usage, 3 written but over budget.`;

const OVERVIEW = `Contextfold fits a request to a language model into a token budget.

${[...COMMANDS.values()].map(({ usage, summary }) => `  contextfold ${usage}\n      ${summary}`).join('\n')}

Each command has --help for its options, and those that read files have --json. --version prints the version.

${ABOUT_FILES}`;

const helpFor = (command: Command | ServerCommand): string =>
  [
    `Usage: contextfold ${command.usage}`,
    command.summary,
    flagHelp(command.flags),
    'notes' in command ? command.notes : ABOUT_FILES,
  ].join('\n\n');

async function main([name, ...args]: string[]): Promise<number> {
  const command = COMMANDS.get(name === 'help' ? args[0] : name);
  if (name === undefined) {
    tell(OVERVIEW);
    return EXIT.badUsage;
  }
  const own = (command && 'start' in command && command.ownArguments?.(args)) || args;
  if (name === 'help' || [name, ...own].some((arg) => arg === '--help' || arg === '-h')) {
    print(command ? helpFor(command) : OVERVIEW);
    return EXIT.ok;
  }
  if (name === '--version' || name === '-v') {
    print(createRequire(import.meta.url)('contextfold/package.json').version);
    return EXIT.ok;
  }
  if (!command) throw usageError(`"${name}" is not a command; use ${[...COMMANDS.keys()].join(', ')}`);
  if ('start' in command) return command.start(args);

  const { files, values } = parseFlags(args, command.flags);
  if (files.length === 0 && process.stdin.isTTY) throw usageError('name a file, or pipe one to standard input');
  if (files.filter((file) => file === '-').length > 1) throw usageError('standard input can be read only once');
  return command.run({ files: files.length > 0 ? files : ['-'], values, options: libraryOptions(values) });
}

// A reader that has seen enough, such as `head`, closes the pipe. That is no failure. A full disk is one.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit();
  tell(`contextfold: cannot write the output: ${error.message}`);
  process.exit(EXIT.badInput);
});
// The result still matters when nobody is left to read the report.
process.stderr.on('error', () => {});

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  if (ContextfoldError.is(error) && error.code === 'invalid_option') {
    tell(`contextfold: ${inTermsOfFlags(error)}\nSee contextfold --help.`);
    process.exitCode = EXIT.badUsage;
  } else {
    // A setting, a port or a file that cannot be used is the user's to mend, and needs no stack trace.
    if (!ContextfoldError.is(error) && !(error as NodeJS.ErrnoException).syscall) throw error;
    tell(`contextfold: ${(error as Error).message}`);
    process.exitCode = EXIT.badInput;
  }
}
