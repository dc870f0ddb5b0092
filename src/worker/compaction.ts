// The routes that keep no state: each is one call of the library.
import { Hono } from 'hono';
import { isObject } from '../formats/shape.ts';
import { compact, countRequest, recall, score } from '../index.ts';
import { dataOptions, recallOptions } from '../options.ts';
import { readJson, sendJson } from './body.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { missingOption, readOptions, wantedBy, wantedQuery } from './query.ts';
import { compactReply, countReply, providerRequest, recallReply, scoreReply } from './schemas.ts';

const recallQuery = { ...wantedQuery, ...recallOptions };
const input = { query: dataOptions, body: providerRequest };

export const compactionRoutes = new Hono<AppEnv>()
  .post('/compact', describe({ summary: 'Fit a request to a budget', ...input, reply: compactReply }), async (c) => {
    const options = readOptions(c, dataOptions);
    const request = await readJson(c);
    // No provider has this field. Passing it through would look like a compaction that found nothing to do.
    if (options.budget === undefined && isObject(request) && 'budget' in request) throw missingOption('budget');
    const { body, report } = compact(request as object, options);
    Object.assign(c.var.log, { tokensBefore: report.tokensBefore, tokensAfter: report.tokensAfter, fits: report.fits });
    return sendJson(c, { body, report });
  })
  .post('/count', describe({ summary: "Count a request's tokens", ...input, reply: countReply }), async (c) => {
    const options = readOptions(c, dataOptions);
    return c.json(countRequest((await readJson(c)) as object, options));
  })
  .post('/score', describe({ summary: 'Score each message for salience', ...input, reply: scoreReply }), async (c) => {
    const options = readOptions(c, dataOptions);
    return c.json(score((await readJson(c)) as object, options));
  })
  .post(
    '/recall',
    describe({ summary: 'Get omitted text from the history', ...input, query: recallQuery, reply: recallReply }),
    async (c) => {
      const { reference, query, ...options } = readOptions(c, recallQuery);
      const wanted = wantedBy({ reference, query });
      return c.json(recall((await readJson(c)) as object, wanted, options));
    },
  );
