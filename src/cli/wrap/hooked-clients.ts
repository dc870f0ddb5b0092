// These clients are written in JavaScript, and can load one of the modules in hooks/ for a run. The module reroutes
// each request for a reply as it leaves. The client has by then chosen the provider from its own settings, so none of
// them need be read here, and what it does for a particular provider it still does.
import { pathToFileURL } from 'node:url';
import { packageFile } from '../package-file.ts';
import {
  type Client,
  type Launch,
  parseJsonc,
  parseSettings,
  type Wrapped,
  type Wrapping,
  withFlags,
} from './client.ts';
import { geminiLimit, qwenLimit } from './gemini-limits.ts';
import { LIMITS_HEADER, NOTICE_HEADER, ORIGIN_HEADER } from './hooks/reroute.ts';

const hookFile = (name: string): string => packageFile(`dist/cli/wrap/hooks/${name}.js`);

/** The route's name is random, so only the client and its children can choose an origin. */
const hookSettings = ({ route }: Wrapping): NodeJS.ProcessEnv => ({
  CONTEXTFOLD_WRAP_URL: route(({ headers }) => ({ baseUrl: headers.get(ORIGIN_HEADER) ?? '' })),
});

/** A plugin states its client's limits with each request, and shows the notice that comes with a reply. */
const THROUGH_PLUGIN: Pick<Wrapped, 'limit' | 'notify'> = {
  limit: (model, headers) => Number(new URLSearchParams(headers.get(LIMITS_HEADER) ?? '').get(model)),
  notify: (line, _, response) => response.set(NOTICE_HEADER, line),
};

export const opencode: Client = {
  title: 'opencode',
  bypass: 'With --pure, or attached to a server that was started elsewhere, opencode does not use the proxy.',
  launch(wrapping) {
    const name = 'OPENCODE_CONFIG_CONTENT';
    const config = parseSettings<{ plugin: unknown[] }>(name, () => wrapping.env[name] ?? '', parseJsonc);
    const plugin = [...(config.plugin ?? []), pathToFileURL(hookFile('opencode')).href];
    const env = { ...hookSettings(wrapping), [name]: JSON.stringify({ ...config, plugin }) };
    return { args: wrapping.args, env, ...THROUGH_PLUGIN };
  },
};

export const pi: Client = {
  title: 'pi',
  bypass: 'Over a WebSocket, pi does not use the proxy; set its "transport" to "sse".',
  launch: (wrapping) => ({
    args: withFlags(wrapping.args, '--extension', hookFile('pi')),
    env: hookSettings(wrapping),
    ...THROUGH_PLUGIN,
  }),
};

function preloaded(wrapping: Wrapping): Launch {
  // A sandbox inherits NODE_OPTIONS but may not see the file, and Node refuses to start if a module is missing.
  const loader = `await import(${JSON.stringify(pathToFileURL(hookFile('preload')).href)}).catch(() => {})`;
  const option = `--import=data:text/javascript;base64,${Buffer.from(loader).toString('base64')}`;
  const NODE_OPTIONS = [wrapping.env.NODE_OPTIONS, option].filter(Boolean).join(' ');
  return { args: wrapping.args, env: { ...hookSettings(wrapping), NODE_OPTIONS, CONTEXTFOLD_WRAP_FOLDER: '' } };
}

export const geminiCli: Client = {
  title: 'Gemini CLI',
  bypass: 'Signed in with Google, or in a container sandbox, Gemini CLI does not use the proxy.',
  launch: (wrapping) => ({ ...preloaded(wrapping), limit: geminiLimit(wrapping.env) }),
};

export const qwenCode: Client = {
  title: 'Qwen Code',
  bypass: 'In a container sandbox, Qwen Code does not use the proxy.',
  launch: (wrapping) => ({ ...preloaded(wrapping), limit: qwenLimit(wrapping.env) }),
};
