import { type Context, Hono } from 'hono';
import { ContextfoldError } from '../../errors.ts';
import { declaredLength } from '../body.ts';
import { describe } from '../describe.ts';
import type { AppEnv } from '../env.ts';
import { errorBody } from '../errors.ts';
import { OPTIONS_HEADER } from '../query.ts';
import { CALLER_HEADER, LOG_HEADER } from './object.ts';
import { OPERATIONS, type Operation } from './operations.ts';

const LONGEST_ID = 200;

/** Hands a request to the conversation's object. It gets the headers that its route reads, and so never a key. */
async function forward(c: Context<AppEnv>, { method, path, headers = {}, body }: Operation): Promise<Response> {
  const id = c.req.param('id') ?? '';
  if (id.length > LONGEST_ID) {
    throw new ContextfoldError('invalid_option', `expected at most ${LONGEST_ID} characters`, { path: 'id' });
  }
  if (!c.env.CONVERSATIONS) {
    throw new ContextfoldError('not_configured', 'bind the Durable Object class ConversationObject as CONVERSATIONS');
  }
  declaredLength(c);
  const names = [OPTIONS_HEADER, 'content-length', ...Object.keys(headers)];
  const passed = Object.entries(c.req.header()).filter(([name]) => names.includes(name));
  const init = {
    method,
    headers: { ...Object.fromEntries(passed), [CALLER_HEADER]: c.var.caller },
    body: body && c.req.raw.body,
    duplex: 'half',
  };
  // The caller is part of the name, so one key cannot name another's conversation.
  const object = c.env.CONVERSATIONS.getByName(JSON.stringify([c.var.caller, id]));
  const reply = await object.fetch(`https://conversation${path}${new URL(c.req.url).search}`, init).catch((cause) => {
    const message = 'the conversation could not be reached; an append with an idempotency key is safe to send again';
    throw new ContextfoldError('persistence', message, { cause });
  });
  const response = new Response(reply.body, reply);
  Object.assign(c.var.log, JSON.parse(decodeURIComponent(reply.headers.get(LOG_HEADER) ?? '{}')));
  response.headers.delete(LOG_HEADER);
  response.headers.set('cache-control', 'no-store');
  return response;
}

export const conversationRoutes = new Hono<AppEnv>();

for (const operation of OPERATIONS) {
  conversationRoutes.on(operation.method, `/:id${operation.path}`, describe(operation), (c) => forward(c, operation));
}
for (const path of new Set(OPERATIONS.map((operation) => operation.path))) {
  const allow = OPERATIONS.flatMap((operation) => (operation.path === path ? operation.method : [])).join(', ');
  const wrongMethod = errorBody(new ContextfoldError('invalid_request', `this route takes ${allow}`));
  conversationRoutes.all(`/:id${path}`, (c) => c.json(wrongMethod, 405, { allow }));
}
