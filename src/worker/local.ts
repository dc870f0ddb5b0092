// What `npm start` serves in workerd.
import type { ExecutionContext } from 'hono';
import { createApp } from './app.ts';
import { discardBody } from './body.ts';
import type { Env } from './env.ts';
import { authenticateLocally } from './local-access.ts';
import { warmUpIsolate } from './warm-up.ts';

const DRAIN_MS = 1000;

warmUpIsolate();
const app = createApp({ authenticate: authenticateLocally });

export { ConversationObject } from './conversations/index.ts';
export { StatsObject } from './stats/object.ts';
export { SummaryObject } from './summaries.ts';
export default {
  async fetch(request: Request, env: Env, context: ExecutionContext): Promise<Response> {
    const response = await app.fetch(request, env, context);
    // With no edge in front of it, workerd closes a connection whose request was refused unread. The client then loses
    // the refusal, or the next request that it sends on that connection.
    if (!response.ok) await discardBody(request, DRAIN_MS);
    // Miniflare would compress the reply and drop its length, which is how a client sees that a download broke off.
    const { headers } = response;
    if (headers.has('content-length') && !headers.has('content-encoding')) headers.set('content-encoding', 'identity');
    return response;
  },
};
