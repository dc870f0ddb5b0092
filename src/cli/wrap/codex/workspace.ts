// A ChatGPT workspace may be held to a region. Codex then sends requests to that region's server, with a header that
// names it, but only if its base URL is ChatGPT's own. Behind the proxy it is not, so the proxy does the same.
import { ContextfoldError } from '../../../errors.ts';
import type { Program, Upstream } from '../client.ts';
import { askCodex, type Config } from './config.ts';

interface Routing {
  readonly chatgptAccountId: string;
  readonly backendOrigin: string;
  readonly accountRoutingOverride: string;
}

const CODEX_PATH = '/backend-api/codex';
export const CHATGPT_URL = `https://chatgpt.com${CODEX_PATH}`;
export const ACCOUNT_HEADER = 'chatgpt-account-id';

/** Gives nothing for a version of Codex that has no regions. */
async function askRouting(program: Program, account: string): Promise<Routing | undefined> {
  const answer = await askCodex<{ workspaceRouting?: Routing | null }>(program, 'account/read', {});
  if (answer && answer.workspaceRouting === undefined) return undefined;
  if (answer?.workspaceRouting?.chatgptAccountId === account) return answer.workspaceRouting;
  throw new ContextfoldError('upstream', "Codex could not find its workspace's region, so the request was not sent");
}

/** Returns a function that gives the upstream for a request which Codex meant for `baseUrl`. */
export function workspaceRouter(
  program: Program,
  config: Config,
): (baseUrl: string, request: Request) => Promise<Upstream> {
  // The user can sign in to another account while Codex runs. A failure is not kept, since Codex tries again.
  const routings = new Map<string, Promise<Routing | undefined>>();
  function routingOf(account: string): Promise<Routing | undefined> {
    const routing = routings.get(account) ?? askRouting(program, account);
    routings.set(account, routing);
    routing.catch(() => routings.delete(account));
    return routing;
  }

  return async (baseUrl, { headers, url }) => {
    const account = headers.get(ACCOUNT_HEADER);
    const base = new URL(baseUrl);
    const isForModel = !new URL(url).pathname.endsWith('/models');
    if (!account || !isForModel || base.pathname.replace(/\/$/, '') !== CODEX_PATH) return { baseUrl };
    const routing = await routingOf(account);
    if (!routing) return { baseUrl };
    const { backendOrigin, accountRoutingOverride: region } = routing;
    const own = [CHATGPT_URL, config.chatgpt_base_url ?? CHATGPT_URL, backendOrigin];
    if (!own.some((address) => new URL(address).origin === base.origin)) return { baseUrl };
    return {
      baseUrl: new URL(CODEX_PATH, backendOrigin).href,
      headers: region === 'NO_CONSTRAINT' ? undefined : { 'x-openai-account-routing-override': region },
    };
  };
}
