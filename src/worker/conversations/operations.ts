// Each route of a stored conversation. The Worker describes and forwards it, and the Durable Object runs it.
import type { Context } from 'hono';
import * as v from 'valibot';
import type { Conversation } from '../../conversation/index.ts';
import { appendOptions, compactionDataOptions, logOptions } from '../../conversation/options.ts';
import { recallOptions } from '../../described-options.ts';
import { checkOptions } from '../../options.ts';
import { whole } from '../../summaries/options.ts';
import { readJson } from '../body.ts';
import type { Description } from '../describe.ts';
import type { AppEnv } from '../env.ts';
import { errorBody } from '../errors.ts';
import { type Options, readOptions, wantedBy, wantedQuery } from '../query.ts';
import { providerRequest, recallReply } from '../schemas.ts';
import { appendReply, compactReply, logReply, prepareReply, statusReply, viewReply } from './replies.ts';
import { configuredSummariser } from './settings.ts';

const REVISION_HEADER = 'x-contextfold-revision';
const VIEW_HEADER = 'x-contextfold-view';

type Run<Query> = (conversation: Conversation, query: Query, c: Context<AppEnv>) => Promise<unknown>;

export interface Operation extends Description {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly path: string;
  run(conversation: Conversation, c: Context<AppEnv>): Promise<unknown>;
}

function operation<Entries extends v.ObjectEntries>(
  method: Operation['method'],
  path: string,
  description: Description & { readonly query: Entries },
  run: Run<Options<Entries>>,
): Operation {
  return {
    ...description,
    method,
    path,
    run: (conversation, c) => run(conversation, readOptions(c, description.query), c),
  };
}

const position = (description: string) => v.pipe(whole(0), v.description(description));

const { key, ...appendQuery } = appendOptions;
const appendHeaders = { 'idempotency-key': key };
const compaction = { ...compactionDataOptions, budget: compactionDataOptions.budget.wrapped };
const { threshold: _, ...manualCompaction } = compaction;
const message = { index: position('The index of the message in the history.') };
const recallQuery = { ...wantedQuery, maxTokens: recallOptions.maxTokens };

export const OPERATIONS: readonly Operation[] = [
  operation(
    'POST',
    '/messages',
    {
      summary: 'Append messages, and create the conversation if need be',
      query: appendQuery,
      headers: appendHeaders,
      body: providerRequest,
      reply: appendReply,
    },
    async (conversation, query, c) => {
      const { 'idempotency-key': key } = checkOptions(v.object(appendHeaders), c.req.header());
      const input = await readJson(c);
      return conversation.append(input as object, { ...query, key });
    },
  ),
  operation(
    'GET',
    '',
    { summary: 'Get the view, as a request body', query: {}, reply: viewReply },
    async (conversation, _, c) => {
      const { body, revision, id } = await conversation.view();
      c.header(VIEW_HEADER, id);
      c.header(REVISION_HEADER, revision);
      return body;
    },
  ),
  operation(
    'POST',
    '/prepare',
    { summary: 'Get the view, compacted first if it is near the budget', query: compaction, reply: prepareReply },
    async (conversation, query, c) => {
      const { error, ...prepared } = await conversation.prepare({ ...query, summariser: configuredSummariser(c.env) });
      Object.assign(c.var.log, { tokensAfter: prepared.tokens, fits: prepared.fits, code: error?.code });
      return { ...prepared, ...(error && errorBody(error)) };
    },
  ),
  operation(
    'POST',
    '/compact',
    { summary: 'Replace the head of the view with a summary', query: manualCompaction, reply: compactReply },
    async (conversation, query, c) => {
      const result = await conversation.compact({ ...query, summariser: configuredSummariser(c.env) });
      Object.assign(c.var.log, {
        tokensBefore: result.tokensBefore,
        tokensAfter: result.tokensAfter,
        fits: result.fits,
      });
      return result;
    },
  ),
  operation(
    'POST',
    '/undo',
    { summary: 'Take back the latest compaction', query: {}, reply: statusReply },
    (conversation) => conversation.undo(),
  ),
  operation(
    'POST',
    '/rewind',
    {
      summary: 'Go back to an earlier message',
      query: { length: position('How many messages to keep.') },
      reply: statusReply,
    },
    (conversation, { length }) => conversation.rewind(length),
  ),
  operation(
    'POST',
    '/pin',
    { summary: 'Keep a message word for word', query: message, reply: statusReply },
    (conversation, { index }) => conversation.pin(index),
  ),
  operation(
    'POST',
    '/unpin',
    { summary: 'Let a pinned message go', query: message, reply: statusReply },
    (conversation, { index }) => conversation.unpin(index),
  ),
  operation(
    'GET',
    '/recall',
    { summary: 'Get original text, summarised or not', query: recallQuery, reply: recallReply },
    (conversation, { maxTokens, ...query }) => conversation.recall(wantedBy(query), { maxTokens }),
  ),
  operation(
    'GET',
    '/log',
    { summary: 'Get a page of events', query: logOptions, reply: logReply },
    (conversation, query) => conversation.log(query),
  ),
  operation(
    'GET',
    '/status',
    { summary: 'Check for a running compaction', query: {}, reply: statusReply },
    (conversation) => conversation.status(),
  ),
  operation(
    'DELETE',
    '',
    { summary: 'Delete the conversation for good', query: {}, reply: statusReply },
    async (conversation) => {
      await conversation.delete();
      return conversation.status();
    },
  ),
];
