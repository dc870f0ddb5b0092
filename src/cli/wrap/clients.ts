import { parse } from 'node:path';
import { usageError } from '../flags.ts';
import { claudeCode } from './claude-code/index.ts';
import type { Client } from './client.ts';
import { codex } from './codex/index.ts';
import { geminiCli, opencode, pi, qwenCode } from './hooked-clients.ts';

/** By the name of the program. */
const CLIENTS = new Map<string, Client>(
  Object.entries({ claude: claudeCode, codex, opencode, pi, gemini: geminiCli, qwen: qwenCode }),
);

/** `command` is a client's name, or the path of its program. */
export function clientFor(command: string): Client {
  const client = CLIENTS.get(parse(command).name);
  if (client) return client;
  throw usageError(`"${command}" is not a client that can be wrapped; use ${[...CLIENTS.keys()].join(', ')}`);
}
