// The routes that keep no state: each is one call of the library.
import { type Context, Hono } from 'hono';
import { dataOptions, recallOptions } from '../described-options.ts';
import { isObject } from '../formats/shape.ts';
import { compact, countRequest, recall, score } from '../index.ts';
import { type ReadOptions, readJson, sendJson } from './body.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { missingOption, readOptions, wantedBy, wantedQuery } from './query.ts';
import { compactReply, countReply, providerRequest, recallReply, scoreReply } from './schemas.ts';

const recallQuery = { ...wantedQuery, ...recallOptions };
const input = { query: dataOptions, body: providerRequest };

const readHistory = (c: Context<AppEnv>, { engine }: ReadOptions): Promise<object> =>
  readJson(c, { isHistory: true, engine }) as Promise<object>;

export const compactionRoutes = new Hono<AppEnv>()
  .post('/compact', describe({ summary: 'Fit a request to a budget', ...input, reply: compactReply }), async (c) => {
    const options = readOptions(c, dataOptions);
    const request = await readHistory(c, options);
    // No provider has this field. Passing it through would look like a compaction that found nothing to do.
    if (options.budget === undefined && isObject(request) && 'budget' in request) throw missingOption('budget');
    const { body, report } = compact(request, options);
    Object.assign(c.var.log, { tokensBefore: report.tokensBefore, tokensAfter: report.tokensAfter, fits: report.fits });
    // The report holds nothing that was parsed, so `JSON.stringify` may write it in one go.
    return sendJson(c, { body, report: { toJSON: () => report } });
  })
  .post('/count', describe({ summary: "Count a request's tokens", ...input, reply: countReply }), async (c) => {
    const options = readOptions(c, dataOptions);
    return c.json(countRequest(await readHistory(c, options), options));
  })
  .post('/score', describe({ summary: 'Score each message for salience', ...input, reply: scoreReply }), async (c) => {
    const options = readOptions(c, dataOptions);
    return c.json(score(await readHistory(c, options), options));
  })
  .post(
    '/recall',
    describe({ summary: 'Get omitted text from the history', ...input, query: recallQuery, reply: recallReply }),
    async (c) => {
      const { reference, query, ...options } = readOptions(c, recallQuery);
      const wanted = wantedBy({ reference, query });
      return c.json(recall(await readHistory(c, options), wanted, options));
    },
  );
