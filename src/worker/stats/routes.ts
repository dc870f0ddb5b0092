import { type Context, Hono } from 'hono';
import * as v from 'valibot';
import { ContextfoldError } from '../../errors.ts';
import { described } from '../../options.ts';
import { describe } from '../describe.ts';
import type { AppEnv } from '../env.ts';
import { errorBody } from '../errors.ts';
import { callersOf } from '../keys.ts';
import { parseOptions } from '../query.ts';
import {
  dayOf,
  FIGURE_NAMES,
  FIGURES,
  type Figures,
  KEPT_DAYS,
  type Stats,
  type StatsStore,
  sumOf,
} from './figures.ts';

/** The store for a request, if stats are kept at all. */
export type StatsOf = (c: Context<AppEnv>) => StatsStore | undefined;

const DEFAULT_DAYS = 30;

const query = {
  days: described(
    v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(KEPT_DAYS)),
    `How many days to cover, ending today in UTC. ${DEFAULT_DAYS} by default.`,
  ),
  all: described(v.boolean(), 'For an operator: the rows of all callers, each with its `caller`.'),
};

const figures = Object.fromEntries(
  FIGURE_NAMES.map((name): [string, v.GenericSchema] => [name, v.pipe(v.number(), v.description(FIGURES[name]))]),
) as Record<keyof Figures, v.GenericSchema<number>>;

const reply = v.object({
  from: v.string(),
  to: v.string(),
  operator: v.boolean(),
  rows: v.array(
    v.object({ caller: v.optional(v.string()), day: v.string(), model: v.string(), observed: v.boolean(), ...figures }),
  ),
  compacted: v.object(figures),
  observed: v.object(figures),
}) satisfies v.GenericSchema<Stats>;

async function rowsOfAll(c: Context<AppEnv>, store: StatsStore, from: string): Promise<Stats['rows']> {
  if (!c.var.isOperator) {
    throw new ContextfoldError(
      'unauthorized',
      "only a key that CONTEXTFOLD_OPERATORS names may see all callers' stats",
    );
  }
  const reads = [...(await callersOf(c.env))].map(async ([id, caller]) =>
    (await store.read(id, from)).map((row) => ({ caller, ...row })),
  );
  return (await Promise.all(reads)).flat();
}

export function statsRoutes(statsOf: StatsOf): Hono<AppEnv> {
  const wrongMethod = errorBody(new ContextfoldError('invalid_request', 'this route takes GET'));
  return new Hono<AppEnv>()
    .get(
      '/',
      describe({ summary: "The caller's requests, cuts and bill through the proxy", query, reply }),
      async (c) => {
        // The options header is left unread, as a client may send the proxy's options with every request.
        const { days = DEFAULT_DAYS, all } = parseOptions(query, new URL(c.req.url).searchParams);
        const store = statsOf(c);
        if (!store) throw new ContextfoldError('not_configured', 'bind the Durable Object class StatsObject as STATS');
        const to = dayOf(Date.now());
        const from = dayOf(to, 1 - days);
        const stored = await (all ? rowsOfAll(c, store, from) : store.read(c.var.caller, from));
        // A row from an earlier release lacks the figures that came later.
        const rows = stored.map((row) => ({ ...row, ...sumOf([row]) }));
        rows.sort((a, b) => a.day.localeCompare(b.day) || a.model.localeCompare(b.model));
        const compacted = sumOf(rows.filter((row) => !row.observed));
        const observed = sumOf(rows.filter((row) => row.observed));
        const stats: Stats = { from, to, operator: Boolean(c.var.isOperator), rows, compacted, observed };
        return c.json(stats, 200, { 'cache-control': 'no-store' });
      },
    )
    .all('/', (c) => c.json(wrongMethod, 405, { allow: 'GET' }));
}
