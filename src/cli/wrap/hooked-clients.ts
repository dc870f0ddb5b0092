// These clients are written in JavaScript, and can load one of the modules in hooks/ for a run. The module reroutes
// each request for a reply as it leaves. The client has by then chosen the provider from its own settings, so none of
// them need be read here, and what it does for a particular provider it still does.
import { pathToFileURL } from 'node:url';
import { type ParseError, parse } from 'jsonc-parser';
import { packageFile } from '../package-file.ts';
import { type Client, parseSettings, type Wrapping, withFlags } from './client.ts';
import { ORIGIN_HEADER } from './hooks/reroute.ts';

const hookFile = (name: string): string => packageFile(`dist/cli/wrap/hooks/${name}.js`);

/** The route's name is random, so only the client and its children can choose an origin. */
const hookSettings = ({ route }: Wrapping): NodeJS.ProcessEnv => ({
  CONTEXTFOLD_WRAP_URL: route((headers) => headers.get(ORIGIN_HEADER) ?? ''),
});

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new SyntaxError();
  return value;
}

export const opencode: Client = {
  title: 'opencode',
  bypass: 'With --pure, or attached to a server that was started elsewhere, opencode does not use the proxy.',
  launch(wrapping) {
    const name = 'OPENCODE_CONFIG_CONTENT';
    const config = parseSettings<{ plugin: unknown[] }>(name, () => wrapping.env[name] ?? '', parseJsonc);
    const plugin = [...(config.plugin ?? []), pathToFileURL(hookFile('plugin')).href];
    return { args: wrapping.args, env: { ...hookSettings(wrapping), [name]: JSON.stringify({ ...config, plugin }) } };
  },
};

export const pi: Client = {
  title: 'pi',
  bypass: 'Over a WebSocket, pi does not use the proxy; set its "transport" to "sse".',
  launch: (wrapping) => ({
    args: withFlags(wrapping.args, '--extension', hookFile('plugin')),
    env: hookSettings(wrapping),
  }),
};

function preloaded(wrapping: Wrapping): ReturnType<Client['launch']> {
  // A sandbox inherits NODE_OPTIONS but may not see the file, and Node refuses to start if a module is missing.
  const loader = `await import(${JSON.stringify(pathToFileURL(hookFile('preload')).href)}).catch(() => {})`;
  const option = `--import=data:text/javascript;base64,${Buffer.from(loader).toString('base64')}`;
  const NODE_OPTIONS = [wrapping.env.NODE_OPTIONS, option].filter(Boolean).join(' ');
  return { args: wrapping.args, env: { ...hookSettings(wrapping), NODE_OPTIONS, CONTEXTFOLD_WRAP_FOLDER: '' } };
}

export const geminiCli: Client = {
  title: 'Gemini CLI',
  bypass: 'Signed in with Google, or in a container sandbox, Gemini CLI does not use the proxy.',
  launch: preloaded,
};

export const qwenCode: Client = {
  title: 'Qwen Code',
  bypass: 'In a container sandbox, Qwen Code does not use the proxy.',
  launch: preloaded,
};
