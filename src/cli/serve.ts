import type { ServerCommand } from './command.ts';
import { type Flags, parseFlags, usageError } from './flags.ts';
import { PROXY_FLAGS, STATE_FLAG } from './server/flags.ts';

const DEFAULT_PORT = 8787;

function portNumber(text = ''): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new Error(`expected a number from 0 to 65535, got "${text}"`);
}

const flags: Flags = {
  port: {
    value: 'N',
    help: `The port. ${DEFAULT_PORT} by default; 0 takes any free one.`,
    read: (uses) => portNumber(uses.at(-1)),
  },
  host: {
    value: 'ADDRESS',
    help: 'The address to listen on, such as 0.0.0.0. 127.0.0.1 by default. Any but loopback needs keys to be set.',
  },
  modelAlias: {
    value: 'ALIAS=MODEL',
    help: "The model that a gateway's name stands for, or its window in tokens. Repeatable.",
    read: (uses) => uses.join(' '),
  },
  upstream: {
    value: 'NAME=URL',
    help: 'Forward /upstreams/NAME/ to this server. Repeatable.',
    read: (uses) => uses.join(' '),
  },
  ...STATE_FLAG,
  ...PROXY_FLAGS,
};

export const serveCommand: ServerCommand = {
  usage: 'serve [--port N] [--host ADDRESS]',
  summary: 'Run the HTTP API, the proxy, the playground and the stats page, for yourself or a team.',
  flags,
  notes: "The Worker's other settings are read from CONTEXTFOLD_* environment variables.",
  async start(args) {
    const { files, values } = parseFlags(args, flags);
    if (files.length > 0) throw usageError(`serve takes only flags, got "${files[0]}"`);
    // Loaded only now, so that the commands that need no server start quickly.
    const { serve } = await import('./server/serve.ts');
    return serve((values.port as number | undefined) ?? DEFAULT_PORT, values);
  },
};
