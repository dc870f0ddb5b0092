// Writes the model table to src/models/generated/: a catalogue's windows and prices, with the additions below.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import type { CachePrices, Listing, ListPrice } from '../src/models/listing.ts';
import { canonicalName } from '../src/models/names.ts';
import { readCatalogue } from './models/catalogue.ts';

interface Addition {
  readonly name: string;
  /** The listed model whose window and cache prices it has. */
  readonly like: string;
  readonly cache?: Partial<CachePrices>;
  /** Its prices as a multiple of that model's. Without it, it has no price. */
  readonly priceFactor?: number;
}

/** Models that the catalogue does not have yet. Each is passed over once it does. */
const ADDITIONS: readonly Addition[] = [
  { name: 'claude-opus-5-6', like: 'claude-opus-5-5', priceFactor: 1 },
  { name: 'claude-sonnet-5-6', like: 'claude-sonnet-5-5', priceFactor: 1 },
  // $8 and $40, as a reseller quotes Anthropic's list: https://docs.laozhang.ai/en/announcements/claude-fable-5-2-2026-11
  { name: 'claude-fable-5-2', like: 'claude-fable-5-1', priceFactor: 0.8 },
  { name: 'claude-mythos-5-1', like: 'claude-fable-5-1' },
  // $2 and $10: https://developers.openai.com/api/docs/models/gpt-6.2-sol
  { name: 'gpt-6.2-sol', like: 'gpt-6-1-sol', priceFactor: 1 },
  // $8 and $40, as before it for 6.2: https://developers.openai.com/api/docs/models/gpt-6.3-astra
  { name: 'gpt-6.2-astra', like: 'gpt-6-astra', cache: { read: 0.05 }, priceFactor: 0.8 },
  { name: 'gpt-6.3-astra', like: 'gpt-6-2-astra', priceFactor: 1 },
];
/** The catalogue lists OpenAI's chat variants under the main model, whose window is larger. */
const CHAT_VARIANT = { name: /^gpt-.*-chat$/, window: 128_000 };

const OUT = new URL('../src/models/generated/', import.meta.url);

const listings = new Map<string, Listing>();
const prices = new Map<string, ListPrice>();

const entries = await readCatalogue();
const named = [
  ...entries.map((entry) => ({ ...entry, name: canonicalName(entry.price.name) })),
  // A model's own name comes before another model's alias.
  ...entries.flatMap((entry) => entry.aliases.map((alias) => ({ ...entry, name: canonicalName(alias) }))),
];
for (const { name, listing, price } of named) {
  if (listings.has(name)) continue;
  listings.set(name, CHAT_VARIANT.name.test(name) ? { ...listing, window: CHAT_VARIANT.window } : listing);
  prices.set(name, price);
}

for (const { name, like, cache, priceFactor } of ADDITIONS) {
  const [key, listing, price] = [canonicalName(name), listings.get(like), prices.get(like)];
  if (listings.has(key)) continue;
  if (!listing || !price) throw new Error(`${name} is said to be like ${like}, which the catalogue no longer has`);
  listings.set(key, { ...listing, cache: { ...listing.cache, ...cache } });
  if (!priceFactor) continue;
  const [input, output, surchargedOutput] = [price.input, price.output, price.surchargedOutput].map(
    (dollars) => dollars * priceFactor,
  );
  prices.set(key, { ...price, name, input, output, surchargedOutput });
}

/** Names with equal values share a row. An unchanged file is left alone, as writing it would wake a watching build. */
async function writeTable(file: string, type: string, table: Map<string, unknown>): Promise<void> {
  const rows = new Map<string, string[]>();
  for (const [name, value] of table) {
    const json = JSON.stringify(value);
    rows.set(json, [...(rows.get(json) ?? []), name]);
  }
  const source = [
    '// Written by scripts/build-models.ts from @pydantic/genai-prices (MIT, © Pydantic Services Inc.).',
    `import type { ${type} } from '../listing.ts';`,
    'export default [',
    ...[...rows].map(([json, names]) => `  [${JSON.stringify(names.join(' '))}, ${json}],`),
    `] as [string, ${type}][];\n`,
  ].join('\n');
  const path = new URL(file, OUT);
  if (source !== (await readFile(path, 'utf8').catch(() => ''))) await writeFile(path, source);
}

await mkdir(OUT, { recursive: true });
await writeTable('listings.ts', 'Listing', listings);
await writeTable('list-prices.ts', 'ListPrice', prices);
