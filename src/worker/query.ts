// Options travel as a query string, in the URL or in a header. Their schemas say what type each text stands for.
import type { Context } from 'hono';
import * as v from 'valibot';
import { ContextfoldError } from '../errors.ts';
import { checkOptions } from '../options.ts';
import type { AppEnv } from './env.ts';

export const OPTIONS_HEADER = 'x-contextfold-options';

type Shape = { type: string; wrapped?: Shape; item?: Shape; entries?: Record<string, Shape> };
export type Options<Entries extends v.ObjectEntries> = v.InferOutput<v.StrictObjectSchema<Entries, undefined>>;

const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const BOOLEANS = new Map(Object.entries({ true: true, 1: true, '': true, false: false, 0: false }));

const unwrap = (shape: Shape | undefined): Shape | undefined => (shape?.wrapped ? unwrap(shape.wrapped) : shape);

function shapeAt(entries: Record<string, Shape> | undefined, name: string, path: string): Shape {
  if (entries && Object.hasOwn(entries, name)) return unwrap(entries[name]) as Shape;
  throw new ContextfoldError('invalid_option', `no such option; expected ${Object.keys(entries ?? {}).join(', ')}`, {
    path,
  });
}

function jsonOr<Fallback>(text: string, fallback: Fallback): unknown {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : fallback;
  } catch {
    return fallback;
  }
}

/** A text that does not convert stays a text, for the schema to refuse. */
function convert(shape: Shape, text: string): unknown {
  // The only union is the budget, which is a number or a word.
  if (shape.type === 'number' || shape.type === 'union') return NUMBER.test(text) ? Number(text) : text;
  if (shape.type === 'boolean') return BOOLEANS.get(text) ?? text;
  return shape.entries ? jsonOr(text, text) : text;
}

function convertList(name: string, item: Shape, text: string): unknown[] {
  // A notice is free text, in which a comma is only a comma.
  const texts = name === 'notices' ? [text] : text.split(',').map((entry) => entry.trim());
  const items = texts.filter(Boolean).map((entry) => convert(item, entry));
  return [jsonOr(text, items)].flat();
}

function readQuery(entries: Record<string, Shape>, query: URLSearchParams): Record<string, unknown> {
  const options: Record<string, unknown> = {};
  for (const path of new Set(query.keys())) {
    const [name, field] = path.split(/\.(.*)/s);
    const shape = shapeAt(entries, name, path);
    const texts = query.getAll(path);
    if (shape.item && field === undefined) {
      options[name] = texts.flatMap((text) => convertList(name, shape.item as Shape, text));
    } else if (new Set(texts).size > 1) {
      throw new ContextfoldError('invalid_option', 'given more than once, with different values', { path });
    } else if (field === undefined) {
      options[name] = convert(shape, texts[0]);
    } else {
      options[name] = { ...(options[name] as object), [field]: convert(shapeAt(shape.entries, field, path), texts[0]) };
    }
  }
  return options;
}

export function missingOption(path: string): ContextfoldError {
  return new ContextfoldError('invalid_option', `missing; options go in the URL, as in ?${path}=…`, { path });
}

/** Reads and checks options from query strings. A later one overrides an earlier one. */
export function parseOptions<Entries extends v.ObjectEntries>(
  entries: Entries,
  ...queries: readonly (string | URLSearchParams | undefined)[]
): Options<Entries> {
  const read = queries.map((query) => readQuery(entries as Record<string, Shape>, new URLSearchParams(query)));
  const options = Object.assign({}, ...read);
  const missing = Object.keys(entries).find((name) => !(name in options) && !v.is(entries[name], undefined));
  if (missing) throw missingOption(missing);
  return checkOptions(v.strictObject(entries), options);
}

export function readOptions<Entries extends v.ObjectEntries>(c: Context<AppEnv>, entries: Entries): Options<Entries> {
  return parseOptions(entries, c.req.header(OPTIONS_HEADER), new URL(c.req.url).searchParams);
}

const text = (description: string) => v.optional(v.pipe(v.string(), v.nonEmpty(), v.description(description)));

/** How the recall routes are told what to look for. */
export const wantedQuery = {
  reference: text('A reference from a marker, such as `m12.1`. Give this or `query`.'),
  query: text('Words to search for, or a reference.'),
};

export function wantedBy({ reference, query }: Options<typeof wantedQuery>): string {
  const wanted = reference ?? query;
  if (wanted && !(reference && query)) return wanted;
  throw new ContextfoldError('invalid_option', 'give either `reference` or `query`', { path: 'reference' });
}
