// Reads the makers' own models out of Pydantic's genai-prices catalogue, as it was packed: nothing is fetched.
import { type MatchLogic, type ModelInfo, type ModelPrice, waitForUpdate } from '@pydantic/genai-prices';
import type { Listing, ListPrice } from '../../src/models/listing.ts';

export interface Entry {
  /** Other names for the model, as the catalogue spells them. */
  readonly aliases: readonly string[];
  readonly listing: Listing;
  readonly price: ListPrice;
}

/** A reseller's prices and windows differ from host to host, so only the makers are read. */
const MAKERS = ['anthropic', 'openai', 'google', 'x-ai', 'deepseek', 'moonshotai', 'zai', 'minimax', 'mistral', 'meta'];
/** Models that hold no conversation, models that are mostly run on other hosts, and variants of a listed model. */
const LEFT_OUT =
  /embed|tts|image|audio|realtime|transcribe|voice|live|ocr|voxtral|moderation|instruct|search|oss|gemma|:|\.ft|\d{4}-\d\d-\d\d/;

/** The prices that hold from now on: the last that has a start date, or the dearest hours where they vary by the hour. */
function currentPrices({ prices }: ModelInfo): ModelPrice {
  if (!Array.isArray(prices)) return prices;
  const hourly = prices.filter(({ constraint }) => constraint?.type === 'time_of_date');
  return (hourly.at(-1) ?? prices[prices.length - 1]).prices;
}

function namesIn(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(namesIn);
  return 'equals' in match ? [match.equals] : 'starts_with' in match ? [match.starts_with] : [];
}

const base = (price: ModelPrice[string]): number | undefined => (typeof price === 'object' ? price.base : price);
const firstTier = (price: ModelPrice[string]) => (typeof price === 'object' ? price.tiers[0] : undefined);

function entryOf(provider: string, model: ModelInfo): Entry[] {
  const prices = currentPrices(model);
  const [input, output] = [base(prices.input_mtok), base(prices.output_mtok)];
  // The catalogue leaves out the window of some Gemini models. All have had a million tokens since 1.5.
  const window = model.context_window ?? (/^gemini-[2-9].*-pro/.test(model.id) ? 1_048_576 : undefined);
  const isResold = provider === 'google' && !model.id.startsWith('gemini');
  if (!input || !output || !window || isResold || LEFT_OUT.test(model.id)) return [];

  const multiple = (price = input): number => Number((price / input).toPrecision(3));
  const write = multiple(base(prices.cache_write_mtok));
  const hourWrite = base(prices.cache_write_1h_mtok);
  // OpenAI's twelve-hour write, which the catalogue lacks, costs twice its ordinary one.
  const longWrite = hourWrite ? multiple(hourWrite) : provider === 'openai' && write > 1 ? 2 * write : write;
  const tier = firstTier(prices.input_mtok);
  const listing = {
    window,
    cache: { read: multiple(base(prices.cache_read_mtok)), write, longWrite },
    surcharge: tier && { above: tier.start, factor: multiple(tier.price) },
  };
  const surchargedOutput = firstTier(prices.output_mtok)?.price ?? output;
  return [
    { aliases: namesIn(model.match), listing, price: { name: model.id, provider, input, output, surchargedOutput } },
  ];
}

export async function readCatalogue(): Promise<Entry[]> {
  const providers = (await waitForUpdate()) ?? [];
  return MAKERS.flatMap((maker) => {
    const provider = providers.find(({ id }) => id === maker);
    if (!provider) throw new Error(`the catalogue no longer has the provider "${maker}"`);
    return provider.models.flatMap((model) => entryOf(maker, model));
  });
}
